/** Finds the secret file whose line a recursive search would print. */
import { type Access, isKnown } from "#kit/activity.ts";
import { entriesOf, peek } from "#kit/fs/files.ts";
import { git } from "#kit/git/process.ts";
import type { Call } from "#kit/hook.ts";
import { hasEnvName } from "./env_files.ts";
import { secretAt } from "./secret_files.ts";
import { isSecretLine } from "./variables.ts";

/** A search is an everyday call, so only the places where such files usually are get a look. */
const MAX_DEPTH = 3;
const MAX_FOLDERS = 150;
const NOT_ENTERED = /^(?:\.(?!aws$|config$|codex$|claude$|docker$).*|node_modules|vendor|venv|dist|build|target)$/;
const MAY_BE_SECRET =
  /^\.(?:npmrc|envrc|netrc|pypirc|git-credentials|mcp\.json)$|^(?:credentials|auth\.json|settings\.local\.json)$|\.tfvars$/;

export function secretFoundBy({ path: root, search, tree }: Access, call: Call): string | undefined {
  if (!search || !tree || !isKnown(root) || (search.skipsIgnored && !search.opens(".env"))) return undefined;
  const folders = [""];
  for (const folder of folders) {
    for (const entry of entriesOf(`${root}/${folder}`)) {
      const { name } = entry;
      if (entry.isDirectory()) {
        const isNear = folders.length < MAX_FOLDERS && folder.split("/").length <= MAX_DEPTH;
        if (isNear && !NOT_ENTERED.test(name)) folders.push(`${folder}${name}/`);
      } else if ((hasEnvName(name) || MAY_BE_SECRET.test(name)) && search.opens(folder + name)) {
        const path = `${root}/${folder}${name}`;
        const lines = (peek(path) ?? "").split("\n");
        const found = lines.filter(search.matches);
        const shows = found.length > 0 && (search.hasContext ? lines : found).some(isSecretLine) &&
          secretAt(path, false, call).length > 0;
        if (shows && !(search.skipsIgnored && git(root, ["check-ignore", "-q", path]) !== undefined)) return path;
      }
    }
  }
}
