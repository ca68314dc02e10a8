import assert from "node:assert/strict";
import { scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { script } from "./task_store.ts";

// No case has a token, so none sends a request.
const withGithub = (github: object) =>
  scratchProject({ "harness/data/task-store.jsonc": JSON.stringify({ provider: "github", github }) });

selftest(import.meta, {
  async "says how to set a store up"() {
    const { code, out, err } = await scratchProject().run(script, "whoami", "--json");
    assert.deepEqual([code, JSON.parse(out).error], [1, "ConfigError"]);
    assert.match(err, /harness\/data\/task-store\.jsonc/);
  },
  async "names the variable that lacks the token"() {
    const project = withGithub({ repo: "a/b", token_env: "TASKS", base_url: "http://127.0.0.1:1" });
    assert.match((await project.run(script, "list_tasks")).err, /TASKS is not set/);
  },
  async "refuses settings that would expose the token"() {
    const pasted = `ghp_${"aB3dE6".repeat(6)}`;
    for (const github of [{ token_env: pasted }, { token: pasted }, { base_url: "http://github.invalid" }]) {
      const { code, err } = await withGithub({ repo: "a/b", ...github }).run(script, "whoami");
      assert.equal(code, 1);
      assert.match(err, new RegExp(`task-store\\.jsonc: .*${Object.keys(github)[0]}`));
      assert.ok(!err.includes(pasted));
    }
  },
  async "refuses bad usage"() {
    const lines = ["get", "get_task", "get_task ../1", "add_comment 1", "whoami 1", "list_tasks --state=new"];
    const project = scratchProject();
    for (const line of [...lines, "list_tasks --limit=0"]) {
      assert.equal((await project.run(script, ...line.split(" "))).code, 2, line);
    }
  },
});
