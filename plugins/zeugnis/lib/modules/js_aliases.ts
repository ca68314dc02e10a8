/** The `paths` of the nearest tsconfig.json or jsconfig.json. */
import { parse } from "#kit/formats/jsonc.ts";
import { dirname, join } from "#kit/util/path.ts";
import type { Repo } from "../languages/repo.ts";

interface Config {
  compilerOptions?: { baseUrl?: string; paths?: Record<string, string[]> };
}

/** Gives the paths that a specifier may stand for, as seen from a file. */
export function aliasesOf(repo: Repo): (from: string, specifier: string) => string[] {
  const tableOf: (folder: string) => [string, string[]][] = repo.memo((folder) => {
    const file = ["tsconfig.json", "jsconfig.json"].map((name) => join(folder, name)).find((each) => repo.has(each));
    if (!file) return folder === "." ? [] : tableOf(dirname(folder));
    try {
      const { baseUrl = ".", paths = {} } = (parse(repo.text(file) ?? "{}") as Config).compilerOptions ?? {};
      return Object.entries(paths)
        .map(([key, targets]): [string, string[]] => [key, targets.map((target) => join(folder, baseUrl, target))])
        .sort(([a], [b]) => b.length - a.length);
    } catch {
      return repo.unchecked(file, "its paths cannot be read, so calls through them were not followed") ?? [];
    }
  });
  return (from, specifier) => {
    const [key, targets = []] =
      tableOf(dirname(from)).find(([key]) =>
        key.endsWith("*") ? specifier.startsWith(key.slice(0, -1)) : key === specifier
      ) ?? [];
    return targets.map((target) => target.replace("*", () => specifier.slice(key!.length - 1)));
  };
}
