// The same work under the release and after the upgrade: the exit codes are the same, and no JSON field is lost.
import { once } from "node:events";
import { createServer } from "node:http";
import { beforeAll, expect, test } from "vitest";
import { succeeds } from "../install/support.ts";
import { withPackages } from "../support/hardening.ts";
import { commit, REPO, tempFolder, write } from "../support/projects.ts";
import { flagsIn, verbsIn } from "./help.ts";
import { bin, describeReleases, launch, lost, releasedProject, sourceOf, upgradedProject } from "./releases.ts";
import { beginWork, fieldsIn, readRecords, terminal } from "./work.ts";

const ISSUE = { number: 7, title: "Retry", state: "open", body: "", labels: ["bug"], user: { login: "octo" } };

/** Stands in for GitHub, on loopback. */
async function serveIssues() {
  const issue = { ...ISSUE, html_url: "https://github.invalid/7" };
  const server = createServer(({ url }, response) => {
    const answers = { user: issue.user, issues: [issue], 7: issue, comments: { id: 1, html_url: issue.html_url } };
    const answer = answers[url.split("?")[0].split("/").at(-1)];
    response.writeHead(answer ? 200 : 404).end(JSON.stringify(answer ?? { message: "Not Found" }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}

async function finishWork({ riegel }) {
  await riegel("arbeitsplan next");
  await riegel("arbeitsplan land");
  await riegel("claims acquire T-43 --paths src --json", { status: 1 });
  await riegel("claims renew T-42 --json");
  await riegel("claims release T-42 --json");
  await riegel("plan complete --json");
  await riegel("cycle_engine plan-next-pass .");
  await riegel("remediation_scope open-tests . --finding-id lane --test-root test --source src --budget 1");
  await riegel("remediation_scope close .");
}

async function askTheRest({ root, riegel }) {
  const content = [{ type: "tool_use", id: "1", name: "Bash", input: { command: "git reset --hard" } }];
  const graders = [{ regex: "2" }];
  write(root, {
    "past/s.jsonl": `${JSON.stringify({ type: "assistant", cwd: root, message: { content } })}\n`,
    "matrix.json": JSON.stringify({
      version: 1,
      repeats: 2,
      arms: [{ id: "a" }, { id: "b", systemPrompt: "Be brief." }],
      cases: [{ id: "sum", prompt: "1 + 1?", graders }],
    }),
    "empty.json": "{}",
  });
  await riegel(["explain", "git reset --hard; cat .env > copy; $UNKNOWN", "--json"]);
  await riegel("explain --write harness/riegel --content x --json");
  await riegel("hooks --json");
  await riegel("replay --transcripts past --json");
  await riegel("ablation_matrix matrix.json --dry-run --json");
  await riegel("ablation_matrix matrix.json --report --json", { status: 1 });
  await riegel("compile_spec spec.json --json");
  await riegel("compile_spec empty.json --json", { status: 1 });
  write(root, { "template.json": JSON.stringify(await riegel("compile_spec --template")) });
  await riegel("emit_beats template.json --json");
  await riegel("validate_beats --json");
  await riegel("adept lint --json");
  await riegel("plugin_lag harness/plugins/takt harness/plugins/takt --json");
  await riegel("code_change . --file src/upload.js --json");
  await riegel("symbol_index . --json");
  await riegel("symbol_index . --find upload --json");
  await riegel("assertion_audit . --sarif --fail-on Low", { status: 1 });
  await riegel("zeugnis_preflight . --offline --json");
  await riegel("zirkel decompose -", { json: {}, status: 2 });
  await riegel("zirkel decompose missing.json", { status: 3 });
  withPackages(root);
  await riegel("mutation_harden prepare src/upload.js --json");
  await riegel("mutation_harden clean --json");
  write(root, { "harness/scripts/log.js": "" });
  await riegel("verify_install --strict --json", { status: 1 });
  await riegel("repair --json");
}

async function useTaskStore({ root, riegel }, { port }) {
  const github = { repo: "o/r", base_url: `http://127.0.0.1:${port}` };
  write(root, { "harness/data/task-store.jsonc": JSON.stringify({ provider: "github", github }) });
  commit(root);
  const env = { GITHUB_TOKEN: "dummy" };
  for (const line of ["whoami", "list_tasks", "get_task 7", "add_comment 7 Done"]) {
    await riegel(`task_store ${line} --json`, { env });
  }
  await riegel("task_store get_task 8 --json", { env, status: 1 });
}

async function lintPlugin({ answers }, source) {
  const plugin = tempFolder();
  write(plugin, { ".claude-plugin/plugin.json": '{"name": "sample"}', "hooks/hooks.json": "{" });
  const { status, stdout, stderr } = await bin(source, ["lint_plugins", plugin, "--json"]);
  expect(status, stdout + stderr).toBe(1);
  answers.set("lint_plugins --json", JSON.parse(stdout));
}

describeReleases((release) => {
  let released, now;

  beforeAll(async () => {
    const server = await serveIssues();
    const sides = [[releasedProject, await sourceOf(release)], [upgradedProject, REPO]];
    [released, now] = await Promise.all(sides.map(async ([project, source]) => {
      const session = terminal(await project(release));
      await beginWork(session);
      await readRecords(session);
      await finishWork(session);
      await useTaskStore(session, server.address());
      await askTheRest(session);
      await lintPlugin(session, source);
      return session;
    })).finally(() => server.close());
  });

  test("every field is still there, with its type", () => {
    expect(fieldsIn(released)).toContain("claims acquire T-42 --paths src/auth --json $.claim.claim_id: string");
    expect(lost(fieldsIn(released), fieldsIn(now))).toEqual([]);
  });

  test("that work has had an answer from each of the release's verbs that takes --json", async () => {
    const answered = [...released.answers].filter(([, answer]) => answer).map(([line]) => line.split(" ")[0]);
    const others = lost(verbsIn(succeeds(await launch(released.root, ["--help"]))), answered);
    const helps = await Promise.all(
      others.map(async (verb) => succeeds(await launch(released.root, [verb, "--help"]))),
    );
    expect(others).toContain("uninstall");
    expect(others.filter((_, n) => flagsIn(helps[n]).includes("--json"))).toEqual([]);
  });
});
