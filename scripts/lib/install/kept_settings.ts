/** Carries a project's `harness/data/` into the next install. */
import { Buffer } from "node:buffer";
import { setJson } from "#kit/formats/json_edit.ts";
import { decode, readBytes, statOf } from "#kit/fs/files.ts";
import { isUserFile, type Manifest } from "#kit/install/manifest.ts";
import { installedFiles } from "#kit/install/tree_hashes.ts";
import { LAYOUT } from "#kit/project/layout.ts";
import { type Profile, projectSettings } from "#kit/project/project_settings.ts";
import { readSettings } from "#kit/project/settings.ts";
import { Refusal } from "#kit/util/errors.ts";
import { contentHash } from "#kit/util/hash.ts";
import { join } from "#kit/util/path.ts";
import type { InstallTree } from "./tree.ts";

const PROFILE_FILE = `${LAYOUT.settings}/${projectSettings.name}`;

/** The settings come along as they are, deletions too, and keep their old hashes: an upgrade must not bless an edit. */
export function keepSettings(root: string, next: InstallTree, old: Manifest | undefined, profile?: Profile): void {
  const { tree, manifest } = next;
  const defaults = tree.get(PROFILE_FILE)!;
  for (const path of Object.keys(old?.files ?? {}).filter(isUserFile)) {
    tree.delete(path);
    manifest.files[path] = old!.files[path];
  }
  for (const path of installedFiles(root).filter((each) => isUserFile(`${each}/`))) {
    if (!statOf(join(root, path), false)?.isFile()) {
      throw new Refusal(`${join(root, path)} is a link or a special file; settings must be plain files`);
    }
    tree.set(path, readBytes(join(root, path))!);
  }
  if (profile === undefined || profile === (readSettings(root, projectSettings).value.profile ?? "solo")) return;
  const before = tree.get(PROFILE_FILE);
  const after = Buffer.from(setJson(decode(before ?? defaults), ["profile"], profile));
  tree.set(PROFILE_FILE, after);
  if (before && manifest.files[PROFILE_FILE] === contentHash(before)) manifest.files[PROFILE_FILE] = contentHash(after);
}
