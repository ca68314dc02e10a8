// Installs Riegel once into a template project, which tests copy, and builds the plugins as they are used alone.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { commit, git, newRepository, REPO, riegel, run } from "./projects.ts";

export default function setup() {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "riegel-test-")));
  process.env.RIEGEL_TEST_SCRATCH = scratch;
  const root = newRepository(join(scratch, "template"));
  const { status, stdout, stderr } = riegel(["install", root]);
  if (status !== 0) throw new Error(`the template install failed:\n${stdout}${stderr}`);
  commit(root);
  // Each copy then has one pack to write, in place of 400 objects.
  git(root, "repack", "-adq");
  rmSync(join(root, "state/trace"), { recursive: true });
  const built = run(process.execPath, [
    "node_modules/tsx/dist/cli.mjs",
    "scripts/build.ts",
    "--out",
    join(scratch, "dist"),
  ], { cwd: REPO });
  if (built.status !== 0) throw new Error(`the build failed:\n${built.stderr}`);
  return () => rmSync(scratch, { recursive: true, force: true });
}
