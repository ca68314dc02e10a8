import assert from "node:assert/strict";
import { statOf } from "#kit/fs/files.ts";
import { scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { join } from "#kit/util/path.ts";
import { script } from "./explain.ts";

async function verdictOn(args: string[], files = {}): Promise<string> {
  return JSON.parse((await scratchProject(files).run(script, "--json", ...args)).out).verdict;
}

selftest(import.meta, {
  async "shows what runs, what is written and who objects, and records nothing"() {
    const scratch = scratchProject();
    const { code, out } = await scratch.run(script, "echo hi > out.txt && sudo git reset --hard");
    assert.equal(code, 0);
    assert.match(out, /git reset --hard[^]*writes out\.txt[^]*destructive_guard +deny[^]*Verdict: deny\n$/);
    assert.equal(statOf(join(scratch.root, "state")), undefined);
  },
  async "passes text that only mentions a command"() {
    assert.equal(await verdictOn(["echo 'git reset --hard'"]), "pass");
  },
  async "says what cannot be known"() {
    assert.match((await scratchProject().run(script, '"$TOOL" run')).out, /Cannot be known/);
  },
  async "judges a write, a read and a payload"() {
    assert.equal(await verdictOn(["--write", "harness/riegel"]), "deny");
    assert.equal(await verdictOn(["--write", "src/app.ts", "--content", "x"]), "pass");
    assert.equal(await verdictOn(["--read", ".env"], { ".env": "A=1\n" }), "deny");
    const payload = JSON.stringify({ tool_name: "Bash", tool_input: { command: "git reset --hard" } });
    assert.equal(await verdictOn(["--payload", "call.json"], { "call.json": payload }), "deny");
  },
  async "follows the project's settings"() {
    const modes = { "harness/data/harness-hooks.jsonc": '{"hooks": {"destructive_guard": {"mode": "ask"}}}' };
    assert.equal(await verdictOn(["git reset --hard"], modes), "ask");
    const lanes = { "harness/data/agent-lanes.jsonc": '{"lanes": {"reviewer": []}}' };
    assert.equal(await verdictOn(["--agent", "reviewer", "--write", "src/app.ts"], lanes), "deny");
  },
  async "names a payload that is missing or broken"() {
    const scratch = scratchProject({ "bad.json": "{" });
    assert.match((await scratch.run(script, "--payload", "none.json")).err, /none\.json: it is missing/);
    assert.match((await scratch.run(script, "--payload", "bad.json")).err, /bad\.json: /);
  },
  async "wants exactly one call"() {
    const scratch = scratchProject();
    for (const args of [[], ["ls", "--read", "a"], ["git", "status"], ["--write", ""], ["ls", "--content", "x"]]) {
      assert.equal((await scratch.run(script, ...args)).code, 2, args.join(" "));
    }
  },
});
