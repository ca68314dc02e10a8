// Installs Riegel once into a template project, which tests copy.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { commit, newRepository, riegel } from "./projects.ts";

export default function setup() {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "riegel-test-")));
  process.env.RIEGEL_TEST_SCRATCH = scratch;
  const root = newRepository(join(scratch, "template"));
  const { status, stdout, stderr } = riegel(["install", root]);
  if (status !== 0) throw new Error(`the template install failed:\n${stdout}${stderr}`);
  commit(root);
  rmSync(join(root, "state/trace"), { recursive: true });
  rmSync(join(root, "state/baselines"), { recursive: true });
  return () => rmSync(scratch, { recursive: true, force: true });
}
