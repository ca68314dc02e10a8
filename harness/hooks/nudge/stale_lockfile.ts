/** Speaks when a manifest's dependencies have changed and its lockfile has not. */
import { nudgeOnce } from "#kit/engine/nudges.ts";
import { exists, peek, statOf } from "#kit/fs/files.ts";
import { findUp } from "#kit/fs/real_path.ts";
import { nudge, runIfMain } from "#kit/hook.ts";
import { basename, dirname, join } from "#kit/util/path.ts";
import { changesFor } from "../../lib/nudges/call_changes.ts";
import { isSample } from "../../lib/nudges/edit_diff.ts";
import { didSince } from "../../lib/nudges/work_notes.ts";

const CAUSE = "stale lockfile";
const LOCKS = new Map<string, Record<string, string>>([
  ["package.json", {
    "pnpm-lock.yaml": "pnpm install",
    "yarn.lock": "yarn install",
    "bun.lock": "bun install",
    "package-lock.json": "npm install",
  }],
  ["pyproject.toml", { "uv.lock": "uv lock", "poetry.lock": "poetry lock", "pdm.lock": "pdm lock" }],
  ["Cargo.toml", { "Cargo.lock": "cargo check" }],
  ["go.mod", { "go.sum": "go mod tidy" }],
  ["Gemfile", { "Gemfile.lock": "bundle install" }],
]);

export const hook = nudge({
  purpose: "Says so when a manifest's dependencies change without its lockfile.",
  on: { Stop: ["*"] },
  async judge(call) {
    const changes = await changesFor(call, CAUSE);
    for (const change of changes) {
      const { path, name, note, before } = change;
      const locks = LOCKS.get(basename(name));
      if (!locks || before === undefined || isSample(name) || didSince(call, "install", note)) continue;
      if (!(await import("../../lib/nudges/manifest_diff.ts")).dependenciesOf(change)?.differs) continue;
      const lockIn = (folder: string): string | undefined =>
        Object.keys(locks).find((file) => exists(join(folder, file)));
      const folder = findUp(dirname(path), (each) => !!lockIn(each) || exists(join(each, ".git")));
      const file = folder && lockIn(folder);
      if (!file) continue;
      const lock = join(folder, file);
      // A lockfile above a package is its own only if it lists that package.
      if (folder !== dirname(path) && !peek(lock, 2 ** 25)?.includes(basename(dirname(path)))) continue;
      const updated = statOf(lock)!.mtimeMs > statOf(path)!.mtimeMs || changes.some((each) => each.path === lock);
      if (updated) continue;
      return nudgeOnce(
        call,
        CAUSE,
        `The dependencies in ${call.show(path)} have changed, but ${call.show(lock)} has not. Run \`${locks[file]}\`.`,
      );
    }
  },
});

runIfMain(import.meta, hook);
