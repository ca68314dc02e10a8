import assert from "node:assert/strict";
import { scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { script } from "./replay.ts";

const TOKEN = `ghp_${"a1B2c3D4e".repeat(4)}`;
const RULE = {
  id: "no-make",
  action: "deny",
  program: "make",
  message: "Use just.",
  must_match: ["make"],
  must_not_match: ["ls"],
};

function replay(calls: [command: string, more?: object][], files: Record<string, string> = {}, ...args: string[]) {
  const project = scratchProject(files);
  const lines = calls.map(([command, more]) =>
    JSON.stringify({
      type: "assistant",
      cwd: project.root,
      message: { content: [{ type: "tool_use", id: command, name: "Bash", input: { command } }] },
      ...more,
    })
  );
  project.write({ "t/s.jsonl": `${lines.join("\n")}\n{"type":"assistant","mess\n` });
  return project.run(script, "--transcripts", "t", ...args);
}

selftest(import.meta, {
  async "groups denials, counts a repeated line once, masks secrets, and says what it could not do"() {
    const { out } = await replay([["git reset --hard"], ["git reset --hard"], [`X=${TOKEN} git clean -fd`], ["ls"]]);
    assert.match(
      out,
      /^Of 3 calls in 1 session, 2 would have been denied[^]*^destructive_guard: 2 deny$[^]*stage_gate: [^]*1 lines could not be read/m,
    );
    assert.ok(!out.includes(TOKEN));
  },
  async "masks a secret that only its place in the command gives away"() {
    const { out } = await replay([["zip -P swordfish a.zip a; git reset --hard"]]);
    assert.match(out, /1 {2}zip -P \[masked\] a\.zip/);
  },
  async "shows what a new rule or a setting would alter"() {
    const files = {
      "new.jsonc": JSON.stringify({ rules: [RULE] }),
      "harness-hooks.jsonc": '{ "hooks": { "destructive_guard": { "mode": "ask" } } }',
    };
    const { out } = await replay(
      [["make all"], ["git reset --hard"], ["cat .env"]],
      files,
      "--config",
      "new.jsonc",
      "--config",
      "harness-hooks.jsonc",
    );
    assert.deepEqual(out.match(/^\w+: 1 .*|on 2 of 3/gm), [
      "on 2 of 3",
      "rule_guard: 1 pass -> deny",
      "destructive_guard: 1 deny -> ask",
    ]);
  },
  async "goes by the branch of that moment"() {
    const calls: [string, object][] = [["git commit -m a", { gitBranch: "topic" }], ["git commit -m b", {
      gitBranch: "release/1",
    }]];
    assert.match(
      (await replay(calls, { "harness/data/project.jsonc": '{ "profile": "team" }' })).out,
      /protected_ref_guard: 1 deny\n +1 {2}git commit -m b/,
    );
  },
  async "names what is wrong with a proposal, and never passes for want of transcripts"() {
    assert.match(
      (await replay([], { "x.jsonc": '{ "rules": [{ "id": "a" }] }' }, "--config", "x.jsonc")).err,
      /x.jsonc: rules.0/,
    );
    assert.match((await scratchProject().run(script)).err, /there is no transcript/);
  },
});
