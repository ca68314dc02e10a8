/** Gemfiles and gemspecs. They are Ruby, so only calls with a written-out name are read. */
import { basename } from "#kit/util/path.ts";
import { type Dependency, type Ecosystem, inFolder, jsonOf, type ManifestContents, named } from "./ecosystem.ts";
import { POPULAR_GEMS } from "./popular.ts";
import { foldersAround } from "../modules/resolution.ts";

const PUBLIC = "https://rubygems.org";
const IS_PUBLIC = /^https?:\/\/(?:www\.)?rubygems\.org\/?$/;
const MANIFEST = /^(?:Gemfile|gems\.rb|.+\.gem(?:spec|file))$/;
const GEM = /(?:^|[\s.;{])(?:gem|add_(?:runtime_|development_)?dependency)[\s(]+(?:["']|%q<)([\w.-]+)["'>]/;

interface Gemfile {
  /** Empty for one that is computed. */
  sources: string[];
  gems: { name: string; line: number; from?: string }[];
}

function parseGemfile(text = ""): Gemfile {
  const found: Gemfile = { sources: [], gems: [] };
  const blocks: (string | undefined)[] = [];
  const lines = text.replace(/^=begin[^]*?^=end/gm, (comment) => comment.replace(/.+/g, "")).split("\n")
    .map((line) => line.replace(/("[^"]*"|'[^']*')|#.*/g, "$1").trim());
  for (let index = 0; index < lines.length; index++) {
    const line = index + 1;
    let code = lines[index];
    while (/[,(\\]$/.test(lines[index]) && index + 1 < lines.length) code += ` ${lines[++index]}`;
    const [, kind, url = ""] = /^(source|path|git|github)\b[\s(]*(?:["']([^"']*))?/.exec(code) ?? [];
    const name = GEM.exec(code)?.[1];
    const [, option, other = ""] =
      /(?:\b(path|git|github|gitlab|gist|bitbucket|source)["']?(?::|\s*=>))\s*(?:["']([^"']*))?/.exec(code) ?? [];
    const fromOf = (how?: string, where = ""): string | undefined =>
      how === "source" && IS_PUBLIC.test(where) ? undefined : how;
    if (name) found.gems.push({ name, line, from: fromOf(option, other) ?? blocks.findLast(Boolean) });
    if (/^end\b/.test(code)) blocks.pop();
    else if (/\bdo(?:\s*\|[^|]*\|)?$|^(?:\w+\s*=\s*)?(?:if|unless|case|begin|def|while)\b(?!.*\bend$)/.test(code)) {
      blocks.push(fromOf(kind, url));
    } else if (kind === "source") {
      found.sources.push(/^source\s+:rubygems/.test(code) ? PUBLIC : url.includes("#{") ? "" : url);
    }
  }
  return found;
}

function read({ repo, given }: ManifestContents): Dependency[] {
  const own = new Set(named(repo.files, /\.gemspec$/).map((file) => basename(file, ".gemspec")));
  return named(repo.targets, MANIFEST).flatMap((file) => {
    const gemfile = parseGemfile(repo.text(file));
    const main = gemfile.sources.length
      ? gemfile
      : parseGemfile(foldersAround(file).map((folder) => repo.text(inFolder(folder, "Gemfile"))).find(Boolean));
    const origins = new Map(
      [...main.gems, ...gemfile.gems].filter(({ from }) => from).map(({ name, from }) => [name, from]),
    );
    const isPrivate = main.sources.some((url) => !IS_PUBLIC.test(url));
    const url = !isPrivate ? given ?? PUBLIC : main.sources.length === 1 && main.sources[0];
    return gemfile.gems.flatMap(({ name, line }): Dependency[] => {
      if (own.has(name) || (origins.get(name) ?? "source") !== "source") return [];
      if (origins.has(name)) return [{ name, file, line }];
      return [
        url
          ? { name, file, line, registry: { url } }
          : { name, file, line, doubt: "its source may be private, so its name was not sent" },
      ];
    });
  });
}

export const rubygems: Ecosystem = {
  id: "rubygems",
  publicUrl: PUBLIC,
  control: "rake",
  validName: /^\w[\w.-]*$/,
  read,
  addresses: (base, name) => [`${base}/info/${name}`, `${base}/api/v1/gems/${name}.json`],
  accept: "*/*",
  releases: (body) => body.startsWith("---") ? body.trim().split("\n").length - 1 : jsonOf(body).name ? 1 : undefined,
  normal: (name) => name.toLowerCase(),
  popular: () => POPULAR_GEMS,
};
