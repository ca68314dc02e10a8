/** Replaces a project's `harness/` so that an interruption leaves either the old install or the new one. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import process from "node:process";
import { writeLike } from "#kit/formats/json_edit.ts";
import { entriesOf, statOf } from "#kit/fs/files.ts";
import { isAliveProcess } from "#kit/fs/locks.ts";
import { realPath } from "#kit/fs/real_path.ts";
import { STAGING } from "#kit/install/manifest.ts";
import { LAYOUT, layoutAt } from "#kit/project/layout.ts";
import { Refusal } from "#kit/util/errors.ts";
import { dirname, join } from "#kit/util/path.ts";
import { writeTree } from "../build/dist.ts";
import type { Plan } from "./plan.ts";

/**
 * The renames run in a process group of their own, so that killing the installer cannot come between them.
 * The settings files go with them, as the registration has to name the dispatcher that is there.
 */
const SWAP = 'trap "" HUP INT TERM; if [ -e "$1" ]; then mv "$1" "$2/old" || exit 1; fi; ' +
  `mv "$2/${LAYOUT.code}" "$1" || { mv "$2/old" "$1"; exit 1; }; shift 2; ` +
  'while [ $# -gt 0 ]; do mv -f "$1" "$2" || exit 3; shift 2; done';

/** Clears up after installers that were killed, and brings back an install that a power cut caught between the renames. */
export function recover(root: string): void {
  for (const { name } of entriesOf(root).filter((entry) => entry.name.startsWith(STAGING))) {
    const pid = Number(name.slice(STAGING.length));
    if (pid !== process.pid && isAliveProcess(pid)) {
      throw new Refusal(`another installer is at work here; if not, delete ${join(root, name)}`);
    }
    if (!statOf(layoutAt(root).code) && statOf(join(root, name, "old"))) {
      renameSync(join(root, name, "old"), layoutAt(root).code);
    }
    rmSync(join(root, name), { recursive: true, force: true });
  }
}

export async function swapIn(root: string, { tree, packages, edits }: Plan): Promise<void> {
  const staging = join(root, STAGING + process.pid);
  try {
    mkdirSync(staging);
    writeFileSync(join(staging, ".gitignore"), "*\n");
    writeTree(staging, tree);
    for (const [name, folder] of packages) {
      cpSync(folder, join(staging, `${LAYOUT.code}/node_modules`, name), {
        recursive: true,
        filter: (path) => path !== join(folder, "node_modules"),
      });
    }
    const moves = [...edits].flatMap(([path, text], index) => {
      const [staged, destination] = [join(staging, `edit-${index}`), realPath(path)];
      writeLike(path, staged, text);
      mkdirSync(dirname(destination), { recursive: true });
      return [staged, destination];
    });
    const [code] = await once(
      spawn("sh", ["-c", SWAP, "sh", layoutAt(root).code, staging, ...moves], { detached: true, stdio: "ignore" }),
      "exit",
    );
    if (code === 3) {
      throw new Refusal(`${LAYOUT.code}/ is in place, but a settings file could not be replaced; install again`);
    }
    if (code !== 0) throw new Refusal(`${layoutAt(root).code} could not be replaced; it is as it was`);
  } finally {
    recover(root);
  }
}
