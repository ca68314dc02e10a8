/** The files under `plans/`, from a folder or from a git tree. */
import { decode, entriesOf, readText } from "#kit/fs/files.ts";
import { committedFiles, git } from "#kit/git/process.ts";
import { messageOf, Refusal } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import type { Content } from "./content_hash.ts";

const MAX_FILE_BYTES = 2 ** 22;

/** Paths are relative to the project's root. */
export interface PlanFiles {
  namesIn(folder: string): string[];
  /** Undefined when absent. */
  read(path: string): string | undefined;
}

export function filesOnDisk(root: string): PlanFiles {
  return {
    namesIn: (folder) => entriesOf(join(root, folder)).map(({ name }) => name).sort(),
    read(path): string | undefined {
      try {
        return readText(join(root, path), MAX_FILE_BYTES);
      } catch (error) {
        throw new Refusal(messageOf(error).replace(`${root}/`, ""));
      }
    },
  };
}

export function filesInTree(root: string, { tree, env, label }: Content): PlanFiles {
  const listed = git(root, ["ls-tree", "-r", "-z", "--name-only", tree, "--", "plans"], undefined, env);
  if (listed === undefined) throw new Refusal(`git cannot list plans/ in ${label}`);
  const paths = listed.split("\0").filter((path) => /\.(?:md|json|ya?ml)$/i.test(path));
  const files = committedFiles(root, paths, tree, env);
  return {
    namesIn: (folder) =>
      [
        ...new Set(
          paths.filter((path) => path.startsWith(`${folder}/`)).map((path) =>
            path.slice(folder.length + 1).split("/")[0]
          ),
        ),
      ].sort(),
    read(path): string | undefined {
      const bytes = files.get(path);
      if (bytes && bytes.length > MAX_FILE_BYTES) {
        throw new Refusal(`${path} is larger than the limit of ${MAX_FILE_BYTES} bytes`);
      }
      return bytes && decode(bytes);
    },
  };
}
