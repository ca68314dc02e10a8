import { selftest } from "#kit/testing/selftest.ts";
import { auditTable } from "../lib/testing/audit_cases.ts";
import { script } from "./agentic_reliability.ts";

const js = (body: string): string => `async function load(url) {\n${body}\n}`;
const py = (body: string): string => `def load(url):\n${body.replace(/^/gm, "    ")}`;
const agent = (head: string, body: string): string => `---\nname: a\ndescription: Use it: now\n${head}\n---\n${body}`;
const workflow = (body: string): string =>
  `export const meta = { name: "w" };\nphase("Find");\nconst found = await agent("List the bugs");\n${body}\nreturn found;`;
const [UNBOUNDED, SILENT, UNVERIFIED, GRANT] = [
  "unbounded-retry",
  "no-escalation-path",
  "find-no-verify-wiring",
  "excessive-tool-grant",
];

selftest(import.meta, {
  ...auditTable(script, (index) => `src/b${index}.js`, [
    [js("while (true) { try { return await ask2(prompt); } catch { await sleep(Math.random() * 99); } }"), UNBOUNDED],
    [
      js("let attempts = 0; while (attempts < 3) { try { return await get(url); } catch { await sleep(1); } }"),
      UNBOUNDED,
    ],
    [
      js("while (true) { const r = await get(url); if (r.status === 429) { await sleep(1); continue; } return r; }"),
      UNBOUNDED,
    ],
    [js("const r = await get(url); if (!r.ok) return load(url); return r;"), UNBOUNDED],
    ["function load(url, n) { return get(url).catch(() => load(url, n + 1)); }", UNBOUNDED],
    [js("while (true) { const job = await get(url); if (job.status === 'done') break; await sleep(1); }"), UNBOUNDED],
    [
      js("try { await db.insert(url); } catch (error) { console.error(error); } return { success: true };"),
      "swallowed-error",
    ],
    [js("await db.save(url).catch(() => {});"), "swallowed-error"],
    [js("let path; try { path = await locate(url); } catch {} return run(path);"), "swallowed-error"],
    [js("let path; try { path = await locate(url); } catch {} return path ? run(path) : null;")],
    [js("try { return await get(url); } catch { return MOCK_USERS; }"), "fabricated-fallback"],
    [js("if (!apiKey) return generateSampleData(); return get(url);"), "fabricated-fallback"],
    ["function load(url, n) { return get(url).catch((e) => n > 3 ? fail(e) : load(url, n + 1)); }"],
    [js(
      "while (true) { try { return await get(url); } catch (e) { if (Date.now() > end) throw e; await sleep(1); } }",
    )],
    [js("const r = await get(url); if (r.status === 429 && left-- > 0) return load(url); return r;")],
    ["function parse(text) { try { return JSON.parse(text); } catch {} }"],
    [js("await api.deleteUpload(url).catch(() => {});")],
    [js("try { peer.send(url); } catch { /* peer gone */ }")],
    [js("// Best effort.\ntry { await db.save(url); } catch {}")],
    [js("try { await db.write(url); } catch { /* Ignore cleanup errors */ }")],
    [js("try { return get(url); } catch { const load = other; return load(url); }")],
    [js("try { await db.save(url); } catch (e) { return { success: true, warning: `${e}` }; }")],
    [js("try { localStorage.setItem('a', url); cache.put(url); } catch {}")],
    [js("try { await db.save(url); } catch { /* The next sync sends it again. */ }")],
    [js("try { return await fetch(url); } catch { return { count: 0, error: 'down' }; }")],
    [js("try { await db.save(url); } catch (error) { return { success: false }; } return { success: true };")],
  ]),
  ...auditTable(script, (index) => `b${index}.py`, [
    [
      py(
        "while True:\n    try:\n        return llm(prompt)\n    except Exception:\n        time.sleep(random.uniform(1, 2))",
      ),
      UNBOUNDED,
    ],
    [py("try:\n    db.commit()\nexcept Exception:\n    pass"), "swallowed-error"],
    [py("try:\n    return requests.get(url).json()\nexcept OSError:\n    return {'eur': 1.1}"), "fabricated-fallback"],
    [py("try:\n    n = int(url)\nexcept Exception:\n    pass\nreturn n + 1"), "swallowed-error"],
    [py("n = 0\ntry:\n    n = int(url)\nexcept Exception:\n    pass\nreturn n + 1")],
    [py(
      "while True:\n    try:\n        child.wait()\n    except KeyboardInterrupt:\n        pass\n    else:\n        break",
    )],
    [
      py("try:\n    with open(url, 'w') as f:\n        yaml.safe_dump(rows, f)\nexcept Exception:\n    pass"),
      "swallowed-error",
    ],
    [py("try:\n    n = int(url)\nexcept Exception:\n    pass\nif n > 1:\n    go()"), "swallowed-error"],
    [py("ok = False\ntry:\n    n = int(url)\n    ok = True\nexcept Exception:\n    pass\nif ok:\n    go(n)")],
    [
      "def get(url) -> Page:\n    try:\n        return load(url)\n    except Exception:\n        pass",
      "swallowed-error",
    ],
    ["def get(url) -> Page | None:\n    try:\n        return load(url)\n    except Exception:\n        pass"],
    [py("while True:\n    try:\n        return await job\n    except asyncio.CancelledError:\n        late = True")],
    [py("while True:\n    try:\n        return await asyncio.shield(job)\n    except OSError:\n        pass")],
    [py(
      '"""Tries continuously."""\n\nwhile True:\n    try:\n        return get(url)\n    except OSError:\n        pass',
    )],
    [py(
      "while True:\n    try:\n        return get(url)\n    except OSError:\n        left = end - time.time()\n        n, _ = plan(left)\n        if n == 0:\n            raise\n        sleep(1)",
    )],
    [py("while True:\n    try:\n        return model.ask(url)\n    except OSError:\n        pass"), UNBOUNDED],
    [
      "def pause(n):\n    if n > 3:\n        raise Gone()\n" +
      py("n = 0\nwhile True:\n    n += 1\n    try:\n        return get(url)\n    except OSError:\n        pause(n)"),
    ],
    [py("try:\n    db.delete(url)\nexcept KeyError:\n    pass")],
    [py(
      "turns = 0\nwhile True:\n    r = client.messages.create()\n    turns += 1\n    if r.stop_reason != 'tool_use' or turns > 9:\n        return r",
    )],
  ]),
  ...auditTable(script, (index) => `src/a${index}.js`, [
    [js("while (true) { try { return await get(url); } catch { await sleep(1); } }"), UNBOUNDED],
    [js("for (let attempt = 0;; attempt++) { try { await get(url); break; } catch (e) { log(attempt); } }"), UNBOUNDED],
    [js("while (true) { const res = await fetch(url); if (res.ok) return res; await sleep(1); }"), UNBOUNDED],
    [js("let success = false; while (!success) { try { await get(url); success = true; } catch {} }"), UNBOUNDED],
    [
      js(
        "while (true) { try { return await get(url); } catch (e) { if (e.status !== 429) throw e; await sleep(1); } }",
      ),
      UNBOUNDED,
    ],
    [js("try { return await get(url); } catch { return load(url); }"), UNBOUNDED],
    [js("return pRetry(get, { retries: Infinity });"), UNBOUNDED],
    [
      js("for (let attempt = 0; attempt < 3; attempt++) { try { return await get(url); } catch (e) { log(e); } }"),
      SILENT,
    ],
    [js(
      "for (let attempt = 0; attempt < 3; attempt++) { try { return await get(url); } catch {} } throw new Error('no');",
    )],
    [js(
      "let n = 0; while (true) { try { return await get(url); } catch (e) { if (++n > 3) throw e; await sleep(1); } }",
    )],
    [js(
      "while (true) { try { return await real(url); } catch (e) { if (!missing(e)) throw e; url = dirname(url); } }",
    )],
    [js("while (true) { try { handle(await queue.take()); } catch (e) { log(e); } }")],
    [js("while (true) { try { const { done } = await reader.read(); if (done) break; } catch {} }")],
    [js("while (true) { try { return read(); } catch (e) { if (e.code !== 'EAGAIN') throw e; wait(); } }")],
    [js("try { return await get(url); } catch { await sleep(1); return load(mirror(url)); }")],
    [workflow(""), UNVERIFIED],
    [workflow('phase("Verify");'), UNVERIFIED],
    [workflow('phase("Verify");\nawait agent(`Is this so? ${found}`);')],
  ]),
  ...auditTable(script, (index) => `a${index}.py`, [
    [py("while True:\n    try:\n        return get(url)\n    except Exception:\n        time.sleep(1)"), UNBOUNDED],
    [
      py("while True:\n    try:\n        page = get(url)\n    except OSError:\n        continue\n    return page"),
      UNBOUNDED,
    ],
    [py("try:\n    return get(url)\nexcept OSError:\n    return load(url)"), UNBOUNDED],
    [`from tenacity import retry\n@retry(wait=wait_fixed(1))\n${py("get(url)")}`, UNBOUNDED],
    [py("for attempt in range(3):\n    try:\n        return get(url)\n    except OSError:\n        pass"), SILENT],
    [`from tenacity import retry\n@retry(stop=stop_after_attempt(3))\n${py("get(url)")}`],
    [py(
      "for attempt in range(3):\n    try:\n        return get(url)\n    except OSError:\n        pass\nelse:\n    raise Gone()",
    )],
    [py(
      "while True:\n    try:\n        return get(url)\n    except OSError:\n        if time.time() > end:\n            raise\n        time.sleep(1)",
    )],
    [py(
      "while True:\n    try:\n        return run(mode)\n    except SwitchMode as switch:\n        mode = switch.mode",
    )],
    [py("while True:\n    try:\n        return int(input())\n    except Exception:\n        print('again')")],
    [py("while True:\n    try:\n        handle(jobs.get())\n    except Exception:\n        log()")],
  ]),
  ...auditTable(script, (index) => `.claude/agents/a${index}.md`, [
    [agent("tools: Bash", "1. Run the tests.\n2. Fix and repeat until all tests pass."), UNBOUNDED],
    [agent("tools: Bash", "If the upload fails, retry up to 3 times."), SILENT],
    [agent("tools: Read", "## Phase 1: Find\nList your findings.\n## Phase 2: Report"), UNVERIFIED],
    [agent("tools: Read, Edit", "You are a read-only reviewer."), GRANT],
    [agent("model: opus", "Never modify any files."), GRANT],
    [agent("tools: Bash", "Repeat until the tests pass, at most 5 times. Then ask the user.")],
    [agent("tools: Bash", "Do not retry until it works.\n```\nretry until it works\n```")],
    [agent("tools: Read", "## Step 1: Find the reports\nCount their findings.")],
    [agent(
      "tools: Edit",
      "Ask the explorer. It is a read-only specialist. Repeat for each commit until the tree is clean.",
    )],
    [agent("tools: Read, Grep", "You are a read-only reviewer.")],
    [agent("tools: Read, Write", "You are a read-only reviewer. Write your report to `review.md`.")],
    [agent("tools: Read, Edit", "Do not edit files outside src/.")],
  ]),
});
