import assert from "node:assert/strict";
import { exists, readText } from "#kit/fs/files.ts";
import { projectAt } from "#kit/project/project.ts";
import { scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { receipts } from "../lib/gate/artifacts.ts";
import { contentAt, hashOf } from "../lib/gate/content_hash.ts";
import { checksFile, teamProject } from "../lib/testing/gate_samples.ts";
import { script } from "./verify.ts";

const RECEIPT = "plans/p/artifacts/verification.json";

async function verify(...checks: object[]) {
  const project = teamProject(checksFile(...checks.map((check, index) => ({ name: `c${index}`, ...check }))));
  const result = await project.run(script);
  const stored = readText(`${project.root}/${RECEIPT}`);
  return { ...result, project, stored, receipt: JSON.parse(stored ?? "null") };
}

const statuses = ({ checks }: { checks: { status: string }[] }): string[] => checks.map(({ status }) => status);

selftest(import.meta, {
  async "binds a pass to the content, which committing the receipt leaves as it is"() {
    const { code, project, receipt } = await verify({ run: "test -f src/app.ts" }, {
      run: "exit 1",
      skip: "no database",
    });
    project.commit();
    assert.deepEqual([code, receipt.verdict, statuses(receipt)], [0, "PASS", ["PASS", "SKIP"]]);
    assert.ok(receipts.read(projectAt(project.root), hashOf(contentAt(project.root, "HEAD")!)));
  },
  async "runs every check, and tells a failure from no answer"() {
    const { code, receipt } = await verify({ run: "exit 3" }, { run: "/no/such/program" }, {
      run: "/bin/sleep 30",
      timeout_s: 0.1,
    }, { run: "true" });
    assert.deepEqual([code, receipt.verdict, statuses(receipt)], [1, "BLOCKED", ["FAIL", "ERROR", "TIMEOUT", "PASS"]]);
  },
  async "does not pass when every check is skipped"() {
    const { code, out } = await verify({ run: "exit 77" });
    assert.deepEqual([code, /every check was skipped/.test(out)], [1, true]);
  },
  async "shows a failure's output, and keeps a secret out of both it and the receipt"() {
    const token = `ghp_${"a1B2c3D4e".repeat(4)}`;
    const { err, stored } = await verify({ run: `echo broken ${token} >&2; exit 1` });
    assert.match(err, /^ {2}broken /m);
    assert.ok(!(err + stored).includes(token));
  },
  async "writes no receipt when the content changes under the checks"() {
    const { code, err, stored } = await verify({ run: "echo x >> src/app.ts" });
    assert.deepEqual([code, stored, /src\/app.ts changed/.test(err)], [1, undefined, true]);
  },
  async "names what the checks leave behind"() {
    const { code, err } = await verify({ run: "echo x > coverage.txt" });
    assert.deepEqual([code, /made coverage.txt/.test(err)], [0, true]);
  },
  async "runs a check again only when its paths or its command have changed"() {
    const counted = (name: string, paths?: string[], run = "true"): object => ({
      name,
      paths,
      run: `echo ${name} >> ../ran; ${run}`,
    });
    const others = [counted("typo", ["scr"]), counted("always"), counted("failing", ["src"], "false")];
    const project = teamProject(checksFile(counted("app", ["src"]), ...others));
    const appRuns = async (files: Record<string, string>, ...args: string[]): Promise<boolean> => {
      project.write({ ...files, "../ran": "" });
      assert.match((await project.run(script, ...args)).err, /no file that git sees matches scr, so typo runs/);
      const ran = readText(`${project.root}/../ran`)!;
      assert.match(ran, /typo\nalways\nfailing\n$/);
      return ran.startsWith("app");
    };
    assert.deepEqual([
      await appRuns({}),
      await appRuns({ "README.md": "x" }),
      await appRuns({}, "--all"),
      await appRuns({ "src/new.ts": "" }),
      await appRuns(checksFile(counted("app", ["src"], ":"), ...others)),
    ], [true, false, true, true, true]);
  },
  async "leaves nothing to commit only where the policy says so"() {
    for (const ignore_receipts of [true, false]) {
      const policy = { "harness/data/stage-policy.jsonc": JSON.stringify({ ignore_receipts }) };
      const project = teamProject({ ...checksFile({ name: "t", run: "true" }), ...policy });
      const { out } = await project.run(script);
      assert.ok(exists(`${project.root}/${RECEIPT}`));
      assert.deepEqual([project.git("status", "-s") === "", !out.includes("Commit")], [
        ignore_receipts,
        ignore_receipts,
      ]);
    }
  },
  async "refuses when there is nothing to run, or the settings are broken"() {
    assert.match((await verify()).err, /nothing to run/);
    assert.match((await verify({ rnu: "true" })).err, /harness\/data\/checks.jsonc: /);
  },
  async "finds the usual test command, and needs no plan"() {
    const project = scratchProject({ "go.mod": "module x\n" });
    project.env.PATH = "/nowhere";
    assert.match((await project.run(script)).err, /go test \.\/\.\.\. \.\.\. ERROR/);
    assert.ok(exists(`${project.root}/plans/unplanned-main/artifacts/verification.json`));
  },
});
