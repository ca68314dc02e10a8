import assert from "node:assert/strict";
import { selftest } from "#kit/testing/selftest.ts";
import { loopCandidates } from "../lib/agentic/retries.ts";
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
  "the second method refutes a loop whose text counts its attempts"() {
    const text = "while (true) {\n if (tries + 1 === 3) stop(); }";
    const exits = [{ inHandler: false, conditions: [], delivers: true, followsAttempt: true }];
    const [found] = loopCandidates("a.js", text, {
      line: 1,
      start: 0,
      end: text.length,
      owner: "f",
      kind: "endless",
      catches: true,
      exits,
      isLast: true,
    });
    assert.equal(found.recheck(), false);
  },
});
