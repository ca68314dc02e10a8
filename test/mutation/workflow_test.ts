// The matrix workflow's own shell lines, each job in a checkout of its own.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { checking, SMALL, stored, withPackages } from "../support/hardening.ts";
import { git, installedProject, read, run, tempFolder } from "../support/projects.ts";

test("parts from separate machines merge, and a missing one fails the job", { timeout: 180_000 }, () => {
  const origin = installedProject({
    ...SMALL,
    "src/app.ts": "",
    "src/twice.js": "module.exports = (n) => n * 2;\n",
    "test/twice.test.js": checking("twice", "equal(f(3), 6);"),
  });
  const { shard, merge } = parse(read(origin, "harness/plugins/zeugnis/templates/mutation.yml")).jobs;
  const using = (job, action) => job.steps.find(({ uses }) => uses?.includes(action)).with;
  function runJob(job, prepare, env = {}) {
    const [root, temp] = [join(tempFolder(), "checkout"), tempFolder()];
    git(origin, "clone", "-q", ".", root);
    prepare(root, temp);
    const all = { GITHUB_RUN_ID: "7", RUNNER_TEMP: temp, GITHUB_STEP_SUMMARY: join(temp, "summary"), ...env };
    const lines = job.steps.flatMap((step) => step.run ?? []).join("\n");
    return { root, temp, ...run("bash", ["-e", "-c", lines], { cwd: root, env: all }) };
  }

  const parts = [1, 2].map((part) => {
    const PART = shard.steps.find(({ env }) => env).env.PART.replace("${{ matrix.part }}", part)
      .replace("${{ strategy.job-total }}", 2);
    const { root, status, stdout, stderr } = runJob(shard, withPackages, { PART });
    expect(status, stdout + stderr).toBe(0);
    const { name, path } = using(shard, "upload-artifact");
    return { name: name.replace("${{ matrix.part }}", part), folder: join(root, path) };
  });
  const merged = (arrived) =>
    runJob(merge, (_, temp) => {
      const { pattern, path } = using(merge, "download-artifact");
      for (const { name, folder } of arrived.filter(({ name }) => name.startsWith(pattern.replace("*", "")))) {
        cpSync(folder, join(path.replace("${{ runner.temp }}", temp), name), { recursive: true });
      }
    });

  const whole = merged(parts);
  expect(whole.status, whole.stdout + whole.stderr).toBe(0);
  expect(stored(whole.root, "mutation_harden_summary.json")).toMatchObject({ complete: true, before: { survived: 1 } });
  expect(read(whole.temp, "summary")).toMatch(/adult\.js[^]*twice\.js|twice\.js[^]*adult\.js/);
  expect(read(whole.root, "analysis/zeugnis/reports/BURNDOWN.html")).toContain('id="module-src-twice.js"');

  const short = merged(parts.slice(1));
  expect([short.status, stored(short.root, "mutation_harden_summary.json").complete]).toEqual([1, false]);
  expect(read(short.temp, "summary")).toMatch(/INCOMPLETE, stryker\\?-1/);
});
