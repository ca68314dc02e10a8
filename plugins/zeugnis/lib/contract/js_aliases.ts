/** The `paths` of the nearest tsconfig.json or jsconfig.json. */
import { parse } from "#kit/formats/jsonc.ts";
import { dirname, join } from "#kit/util/path.ts";
import type { Repo } from "../languages/repo.ts";
import { cached } from "./drift.ts";

interface Config {
  compilerOptions?: { baseUrl?: string; paths?: Record<string, string[]> };
}

/** Gives the path that a specifier stands for, as seen from a file. */
export function aliasesOf(repo: Repo): (from: string, specifier: string) => string | undefined {
  const configs = new Set(repo.files.filter((file) => /(?:^|\/)[jt]sconfig\.json$/.test(file)));
  const tableOf: (folder: string) => [string, string][] = cached((folder) => {
    const file = ["tsconfig.json", "jsconfig.json"].map((name) => join(folder, name)).find((each) => configs.has(each));
    if (!file) return folder === "." ? [] : tableOf(dirname(folder));
    try {
      const { baseUrl = ".", paths = {} } = (parse(repo.text(file) ?? "{}") as Config).compilerOptions ?? {};
      return Object.entries(paths).map(([key, [target]]): [string, string] => [key, join(folder, baseUrl, target)])
        .sort(([a], [b]) => b.length - a.length);
    } catch {
      return repo.unchecked(file, "its paths cannot be read, so calls through them were not followed") ?? [];
    }
  });
  return (from, specifier) => {
    const [key, target] =
      tableOf(dirname(from)).find(([key]) =>
        key.endsWith("*") ? specifier.startsWith(key.slice(0, -1)) : key === specifier
      ) ?? [];
    return target?.replace("*", () => specifier.slice(key!.length - 1));
  };
}
