import assert from "node:assert/strict";
import { filesBelow } from "#kit/fs/files.ts";
import { type Scratch, scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { join } from "#kit/util/path.ts";
import { script } from "./analyze_telemetry.ts";

const ts = new Date().toISOString();
const lines = (...records: object[]): string =>
  records.map((record) => `${JSON.stringify({ v: 1, ts, actor: "user:a", session: "s", ...record })}\n`).join("");
const skills = (session: string, ...names: string[]): object[] =>
  names.map((skill) => ({ event: "skill_invocation", session, skill, via: "typed" }));

const recorded = (usage: object[], trace: object[] = [], files: Record<string, string> = {}): Scratch =>
  scratchProject({
    "state/.gitignore": "# Riegel\n*\n",
    "state/telemetry/usage-000001.jsonl": lines(...usage),
    "state/trace/trace-20260101.jsonl": lines(...trace),
    ...files,
  });
const through = async (lens: string, project: Scratch, ...args: string[]): Promise<ReturnType<typeof JSON.parse>> =>
  JSON.parse((await project.run(script, "--lens", lens, "--format", "json", ...args)).out);

selftest(import.meta, {
  async "workflow judges hop by hop, and is gated below five sessions"() {
    const few = [...skills("1", "rig:plan", "rig:plan", "rig:cook", "rig:test"), ...skills("2", "ck-plan", "cook")];
    const report = await through("workflow", recorded(few));
    assert.deepEqual(
      [
        report.lens,
        report.sessions_analyzed,
        report.sufficient,
        report.gated,
        report.deviations,
        report.common_chains[1],
      ],
      ["workflow_chains", 2, false, true, [{ chain: "ck-plan → cook", count: 1 }], {
        chain: "plan → cook → test",
        count: 1,
      }],
    );
    assert.equal(
      (await through("workflow", recorded([...few, ...[..."345"].flatMap((id) => skills(id, "plan"))]))).gated,
      false,
    );
  },
  async "usage names the skills that were never used, within the period"() {
    const old = { ...skills("1", "idle")[0], ts: new Date(Date.now() - 40 * 86_400_000).toISOString() };
    const project = recorded(
      [...skills("1", "busy"), old],
      [],
      Object.fromEntries(["busy", "idle"].map((name) => [join(".claude", "skills", name, "SKILL.md"), ""])),
    );
    const unused = async (...args: string[]): Promise<string[]> =>
      (await through("usage", project, ...args)).never_used.filter((name: string) => !name.includes(":"));
    assert.deepEqual([await unused(), await unused("--days", "50")], [["idle"], []]);
  },
  async "session takes each session's last summary"() {
    const summary = (session: string, duration_s: number): object => ({
      event: "session_summary",
      session,
      duration_s,
      tools: { Bash: duration_s },
    });
    const report = await through("session", recorded([summary("a", 1), summary("a", 20), summary("b", 300)]));
    assert.deepEqual([report.sessions, report.duration_s, report.tools], [2, { p50: 20, p90: 300 }, [{
      tool: "Bash",
      count: 320,
    }]]);
  },
  async "health tells slow, failing and unseen hooks apart"() {
    const timed = [1, 2, 90].map((write_guard) => ({
      event: "hook_latency",
      on: "PreToolUse",
      hooks: { write_guard },
    }));
    const report = await through("health", recorded(timed, [{ event: "hook_failure", hook: "rule_guard", note: "x" }]));
    assert.deepEqual([report.latency, report.failures[0].hook], [[{
      hook: "write_guard",
      samples: 3,
      p50_ms: 2,
      p95_ms: 90,
    }], "rule_guard"]);
    assert.deepEqual(["claim_guard", "write_guard", "rule_guard"].map((name) => report.never_fired.includes(name)), [
      true,
      false,
      false,
    ]);
  },
  async "reliability counts an unknown end as neither success nor failure"() {
    const agent = (agent: string, outcome: string): object => ({
      event: "subagent_outcome",
      agent,
      agent_type: "t",
      outcome,
    });
    const { subagents: [{ runs, failed, unknown }] } = await through(
      "reliability",
      recorded([
        agent("a", "started"),
        agent("a", "success"),
        agent("a", "success"),
        agent("b", "started"),
        agent("c", "api_error"),
      ]),
    );
    assert.deepEqual([runs, failed, unknown], [3, 1, 1]);
  },
  async "validate names who overrode what, and leaves the installer's proof out"() {
    const block = { event: "gate_block", hook: "g" };
    const report = await through(
      "validate",
      recorded([], [block, { ...block, session: "riegel-install-proof" }, {
        event: "gate_override",
        hook: "g",
        actor: "user:b",
      }]),
    );
    assert.deepEqual([report.blocked, report.overridden, report.overrides[0].actor], [1, 1, "user:b"]);
  },
  async "memory finds an unloaded file and a stale adept"() {
    const domain = ".workpad/adepts/app";
    const project = recorded([{ event: "instructions_loaded", path: "CLAUDE.md" }], [], {
      "CLAUDE.md": "a",
      "src/CLAUDE.md": "b",
      [`${domain}/CLAUDE.md`]: "---\nsummary: s\ncovers: [src]\n---\n",
      [`${domain}/handoff.md`]: "h",
    });
    project.commit();
    project.write({ "src/b.ts": "" });
    project.commit();
    const report = await through("memory", project);
    assert.deepEqual(
      report.instruction_files.map(({ loads, commits_since }: Record<string, number>) => [loads, commits_since]),
      [[1, 1], [0, 1]],
    );
    if (!report.not_measured.includes("adepts: spire is not installed")) assert.equal(report.adepts[0]?.state, "stale");
  },
  async "product_memory lists decisions, and a finished plan left open"() {
    const plan = { "plans/p/plan.md": "---\nstatus: in_progress\n---\n## Phases\n- [x] a\n" };
    const { decisions, plans } = await through(
      "product_memory",
      recorded([], [{ event: "DEC", note: "Use SQLite" }], plan),
    );
    assert.deepEqual([decisions[0].decision, plans[0].flag], ["Use SQLite", "finished, left open"]);
  },
  async "an older harness's records are read, its .bak first"() {
    const old = (record: object): string => lines({ v: undefined, ts: ts.replace("Z", "000+00:00"), ...record });
    const project = recorded([], [], {
      ".harness/state/telemetry/invocations.jsonl.bak": old({ skill: "hs:cook" }),
      ".harness/state/telemetry/invocations.jsonl": old({ skill: "hs:ship" }),
      ".harness/state/telemetry/hook-telemetry.jsonl": old({ script: "scripts/a.py", exit: null }),
    });
    assert.deepEqual((await through("workflow", project)).deviations, [{ chain: "cook → ship", count: 1 }]);
    assert.equal((await through("reliability", project)).scripts[0].unknown, 1);
  },
  async "every format ends with what is missing, a failed lens is named, and nothing is written"() {
    const project = recorded(skills("1", `ghp_${"a1B2".repeat(9)}`), [], {
      "state/telemetry/usage-000003.jsonl": `${lines({ event: "compaction" })}null\n{"ts":`,
      "harness/data/harness-hooks.jsonc": '{ "hooks": { "test_run": { "enabled": false } } }',
      "harness/data/skill-chains.jsonc": '{ "chains": [["alone"]] }',
    });
    const before = filesBelow(project.root);
    for (const [format, heading] of [["md", "## NOT measured"], ["json", '"not_measured"'], ["html", "NOT measured"]]) {
      const { code, out } = await project.run(script, "--format", format);
      const end = out.slice(out.lastIndexOf(heading));
      const gaps = [
        "semantic correctness",
        "human review",
        "user outcome",
        "off: test_run",
        "2 torn",
        "rotated away",
        "too small",
        "workflow_chains failed: harness/data/skill-chains",
      ];
      assert.deepEqual([code, gaps.filter((gap) => !end.includes(gap)), out.includes("a1B2")], [1, [], false]);
    }
    assert.deepEqual(filesBelow(project.root), before);
  },
  async "bad usage exits 2"() {
    for (const args of [["--lens", "helth"], ["--format", "pdf"], ["--days", "0"], ["--top", "x"]]) {
      assert.equal((await scratchProject().run(script, ...args)).code, 2);
    }
  },
});
