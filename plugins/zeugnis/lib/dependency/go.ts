/** go.mod and go.work, and Go's proxy settings. */
import { peek } from "#kit/fs/files.ts";
import { goModulePattern } from "#kit/globs/star_patterns.ts";
import { join } from "#kit/util/path.ts";
import { type Dependency, type Ecosystem, inFolder, jsonOf, type ManifestContents, named } from "./ecosystem.ts";
import { POPULAR_GO } from "./popular.ts";
import { foldersAround } from "../modules/resolution.ts";
import { goPath, goVersions } from "./versions.ts";

const PUBLIC = "https://proxy.golang.org";

function directives(text = ""): { verb: string; words: string[]; line: number }[] {
  let block: string | undefined;
  return text.split("\n").flatMap((written, index) => {
    const words = written.replace(/\/\/.*/, "").match(/=>|[()]|[^\s"`()]+/g) ?? [];
    if (words[1] === "(") block = words.at(-1) === ")" ? undefined : words[0];
    else if (words[0] === ")") block = undefined;
    else if (words.length) return [{ verb: block ?? words[0]!, words: words.slice(block ? 0 : 1), line: index + 1 }];
    return [];
  });
}

/** A module's owner on a shared host, and otherwise its host. */
const ownerOf = (path: string): string =>
  path.split("/", /^(?:github\.com|gitlab\.com|bitbucket\.org|example\.com)\//.test(path) ? 2 : 1).join("/");

function read({ repo, env, given }: ManifestContents): Dependency[] {
  const targets = named(repo.targets, /^go\.mod$/);
  if (!targets.length) return [];
  const saved = [".config/go/env", "Library/Application Support/go/env"].map((path) =>
    env.HOME && peek(join(env.HOME, path))
  ).join("\n");
  const setting = (name: string): string =>
    env[name] || (new RegExp(`^${name}=(.*)`, "m").exec(saved)?.[1].trim() ?? "");
  const hidden = ["GOPRIVATE", "GONOPROXY"].flatMap((name) => setting(name).split(",")).filter(Boolean).map(
    goModulePattern,
  );
  const proxies = (given ?? (setting("GOPROXY") || PUBLIC)).split(/[,|]/).filter((url) => /^https?:/.test(url));
  const own = new Set(
    named(repo.files, /^go\.mod$/).map((file) =>
      directives(repo.text(file)).find(({ verb }) => verb === "module")?.words[0] ?? ""
    ),
  );
  const owners = new Set([...own].map(ownerOf));
  return targets.flatMap((file) => {
    const all = directives(repo.text(file));
    if (!all.some(({ verb }) => verb === "module")) {
      return repo.unchecked(file, "it does not parse: there is no module line") ?? [];
    }
    const work = foldersAround(file).flatMap((folder) => directives(repo.text(inFolder(folder, "go.work"))));
    const replaced = new Set([...all, ...work].filter(({ verb }) => verb === "replace").map(({ words }) => words[0]));
    return all.flatMap(({ verb, words, line }): Dependency[] => {
      const name = verb === "replace" ? words[words.indexOf("=>") + 1] : words[0];
      const isWanted = verb === "replace" ? !/^[./\\]|^\w:/.test(name) : verb === "require" && !replaced.has(name);
      if (!name || !isWanted || own.has(name)) return [];
      if (!proxies.length || owners.has(ownerOf(name)) || hidden.some((pattern) => pattern.test(name))) {
        return [{ name, file, line }];
      }
      const doubt = repo.text(file.replace(/mod$/, "sum"))?.includes(`${name} v`)
        ? "go.sum shows that it was once downloaded, so it may be private"
        : proxies.length > 1
        ? "a later proxy of GOPROXY may have it"
        : undefined;
      return [{ name, file, line, range: words.at(-1), registry: { url: proxies[0] }, doubt }];
    });
  });
}

export const go: Ecosystem = {
  id: "go",
  publicUrl: PUBLIC,
  control: "golang.org/x/text",
  validName: /^\w[\w.~-]*(?:\/[\w~-][\w.~-]*)*$/,
  read,
  addresses(base, name): [string, string] {
    const path = goPath(name);
    return [`${base}/${path}/@v/list`, `${base}/${path}/@latest`];
  },
  accept: "*/*",
  // A module with only pseudo-versions has an empty list.
  releases: (body) => /^(?:v\d|\s*$)/.test(body) || jsonOf(body).Version ? body.trim().split("\n").length : undefined,
  versions: goVersions,
  normal: (name) => name.toLowerCase().replace(/[/.]v\d+$/, ""),
  popular: () => POPULAR_GO,
};
