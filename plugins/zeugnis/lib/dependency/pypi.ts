/** Requirements files, pyproject.toml (PEP 621, dependency groups, Poetry, uv, PDM), Pipfile, setup.cfg and setup.py. */
import { entriesOf } from "#kit/fs/files.ts";
import { basename, dirname, isAbsolute, join } from "#kit/util/path.ts";
import type { Repo } from "../languages/repo.ts";
import {
  type Dependency,
  type Ecosystem,
  jsonOf,
  lineFinder,
  listOf,
  type ManifestContents,
  perRepo,
  stringOf,
  type Table,
  tableOf,
} from "./ecosystem.ts";
import { POPULAR_PYPI } from "./popular.ts";
import { readToml } from "./toml.ts";
import { foldersAround } from "../modules/resolution.ts";
import { isIn } from "../languages/language.ts";
import { indexesOf } from "./python_settings.ts";
import { pypiVersions } from "./versions.ts";

const PUBLIC = "https://pypi.org/simple";
const IS_PUBLIC = /^https?:\/\/pypi\.(?:python\.)?org(?:\/|$)/;
const REQUIREMENTS = /(?:^|\/)(?:(?:[^/]*[-_.])?requirements(?:[-_.][^/]*)?|requirements\/[^/]+)\.(?:txt|in)$/i;
const OTHERS = /^(?:pyproject\.toml|Pipfile|setup\.(?:py|cfg)|environment[^/]*\.ya?ml|tox\.ini)$/;

export const normal = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, "-");

export interface PyManifest {
  file: string;
  /** The distribution that it describes. */
  own?: string;
  /** `from` is absent for a package of the default index. */
  entries: { name: string; line: number; range?: string; from?: "elsewhere" | "private" }[];
  index?: string;
  hasExtraIndex?: boolean;
  includes: string[];
  isBroken?: boolean;
}

function add({ entries }: PyManifest, requirement: string, line: number): void {
  const [, name, rest] = /^\s*([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\]\s*)?($|[<>=!~;(@,].*|--.*)/s.exec(requirement) ?? [];
  if (name && !/\.(?:whl|zip|gz|tgz|bz2)$/.test(name)) {
    entries.push({
      name,
      line,
      range: /^\(?([<>=!~][^;)]*?)\s*(?:[;)]|--|$)/.exec(rest)?.[1],
      from: rest[0] === "@" ? "elsewhere" : undefined,
    });
  } else {
    const hint = /[#&]egg=([\w.-]+)/.exec(requirement) ??
      /\/([\w-]+?)(?:\.git|-\d[^/]*)?(?:@[^/]*|\[.*)?\/?$/.exec(requirement);
    if (hint) entries.push({ name: hint[1], line, from: "elsewhere" });
  }
}

function readRequirements(manifest: PyManifest, text: string): void {
  text.split("\n").forEach((written, index, lines) => {
    if (/^[^#]*\\$/.test(lines[index - 1] ?? "")) return;
    const joined = written.endsWith("\\") ? written.slice(0, -1) + (lines[index + 1] ?? "") : written;
    const line = joined.replace(/(?:^|\s)#.*|\\$/, "").trim();
    const [, option, value] = /^(--[\w-]+|-\w)[\s=]*["']?([^\s"']*)/.exec(line) ?? [];
    if (option === "-r" || option === "--requirement") manifest.includes.push(join(dirname(manifest.file), value));
    else if (option === "-i" || option === "--index-url") manifest.index = value;
    else if (option === "--no-index") manifest.index = "";
    else if (["--extra-index-url", "-f", "--find-links"].includes(option)) manifest.hasExtraIndex = true;
    else if (!option || option === "-e" || option === "--editable") add(manifest, line, index + 1);
  });
}

function readProject(manifest: PyManifest, repo: Repo): void {
  const toml = readToml(repo, manifest.file);
  if (!toml) return void (manifest.isBroken = true);
  const at = (...path: string[]): Table => tableOf(toml.data, ...path);
  const below = (...path: string[]): string[][] => Object.keys(at(...path)).map((key) => [...path, key]);
  manifest.own = stringOf(at("project").name ?? at("tool", "poetry").name);
  const lists = [
    ["project", "dependencies"],
    ["build-system", "requires"],
    ["tool", "uv", "dev-dependencies"],
    ["tool", "rye", "dev-dependencies"],
    ...below("project", "optional-dependencies"),
    ...below("dependency-groups"),
    ...below("tool", "pdm", "dev-dependencies"),
    ...below("tool", "hatch", "envs").flatMap((path) => [[...path, "dependencies"], [...path, "extra-dependencies"]]),
    ...below("tool", "hatch", "metadata", "hooks").flatMap((
      path,
    ) => [[...path, "dependencies"], ...below(...path, "optional-dependencies")]),
  ];
  for (const path of lists) {
    for (const item of listOf(at(...path.slice(0, -1))[path.at(-1)!])) {
      if (typeof item === "string") add(manifest, item, toml.lineOf(path, item));
    }
  }
  const fromOf = (spec: unknown): "elsewhere" | "private" | undefined => {
    const all = [spec].flat().map((each) => tableOf(each));
    if (all.some((each) => each.path || each.git || each.url || each.file || each.workspace)) return "elsewhere";
    if (all.some((each) => !/^pypi$/i.test(String(each.source ?? each.index ?? "pypi")))) return "private";
  };
  const maps = [
    ["tool", "poetry", "dependencies"],
    ["tool", "poetry", "dev-dependencies"],
    ...below("tool", "poetry", "group").map((path) => [...path, "dependencies"]),
    ["packages"],
    ["dev-packages"],
  ];
  for (const path of maps) {
    for (const [name, spec] of Object.entries(at(...path))) {
      if (name !== "python") {
        manifest.entries.push({
          name,
          line: toml.lineOf(path, name),
          range: stringOf(tableOf(spec).version ?? spec),
          from: fromOf(spec),
        });
      }
    }
  }
  for (const [name, spec] of Object.entries(at("tool", "uv", "sources"))) {
    if (fromOf(spec)) manifest.entries.push({ name, line: 1, from: fromOf(spec) });
  }
  const uv = at("tool", "uv");
  manifest.index = stringOf(uv["index-url"]);
  manifest.hasExtraIndex = Boolean(uv["extra-index-url"] ?? uv["find-links"]);
  const sources = [uv.index, at("tool", "poetry").source, at("tool", "pdm").source, toml.data.source].flatMap(listOf)
    .map((each) => tableOf(each));
  for (const source of sources) {
    const url = stringOf(source.url);
    if (!url || IS_PUBLIC.test(url) || source.explicit || source.priority === "explicit") continue;
    const isPrimary = !uv.index && !source.secondary && !/supplemental|secondary/.test(String(source.priority));
    if (source.default || (isPrimary && sources.length === 1)) manifest.index = url;
    else manifest.hasExtraIndex = true;
  }
}

/** These are programs, or mix in other things. Every word may declare an import; only plain lists are looked up. */
function readLoosely(manifest: PyManifest, text: string): void {
  const lineAt = lineFinder(text);
  const code = text.replace(/(?<=^|\s)#.*/g, (comment) => " ".repeat(comment.length));
  const isProgram = isIn("py", manifest.file);
  manifest.own = (isProgram ? /\bname\s*=\s*["']([\w.-]+)/ : /^name\s*=\s*([\w.-]+)/m).exec(code)?.[1];
  manifest.hasExtraIndex = code.includes("dependency_links");
  const list = isProgram
    ? /(\binstall_requires\s*=\s*\[)((?:\s*(?:"[^"\n]*"|'[^'\n]*')\s*,)*(?:\s*(?:"[^"\n]*"|'[^'\n]*'))?)\s*\]/.exec(
      code,
    )
    : /(^install_requires\s*=)(.*(?:\n[ \t].*)*)/m.exec(code);
  for (const item of list?.[2].matchAll(isProgram ? /"(.*?)"|'(.*?)'/g : /(.+)/g) ?? []) {
    add(manifest, item[1] ?? item[2], lineAt(list!.index + list![1].length + item.index));
  }
}

export const isLoose = (file: string): boolean => OTHERS.test(basename(file)) && !/(?:toml|Pipfile)$/.test(file);

export const pyManifestsOf = perRepo((repo) => {
  const manifests = new Map<string, PyManifest>();
  const files = new Set(repo.files.filter((file) => REQUIREMENTS.test(file) || OTHERS.test(basename(file))));
  for (const file of files) {
    const manifest: PyManifest = { file, entries: [], includes: [] };
    const text = repo.text(file);
    if (text === undefined) continue;
    if (file.endsWith("setup.py") && !/setuptools|distutils/.test(text)) continue;
    if (isLoose(file)) readLoosely(manifest, text);
    else if (OTHERS.test(basename(file))) readProject(manifest, repo);
    else readRequirements(manifest, text);
    for (const included of manifest.includes) if (!included.startsWith("..")) files.add(included);
    manifests.set(file, manifest);
  }
  return manifests;
});

/** An index named in one requirements file holds for all that are installed with it. */
function groupOf(manifest: PyManifest, all: Map<string, PyManifest>): PyManifest[] {
  const group = new Set([manifest]);
  for (const { file, includes } of group) {
    for (const other of all.values()) {
      if (other.includes.includes(file) || includes.includes(other.file)) group.add(other);
    }
  }
  const projects = foldersAround(manifest.file).flatMap((folder) => all.get(join(folder, "pyproject.toml")) ?? []);
  return [...new Set([...group, ...projects])];
}

function read(reading: ManifestContents): Dependency[] {
  const { repo, given } = reading;
  const all = pyManifestsOf(repo);
  const own = new Set([...all.values()].map((manifest) => normal(manifest.own ?? "")));
  const { main, extras, proxy, unread } = indexesOf(reading);
  // A bare host after --registry is a registry, and not yet its index.
  const usual = given?.replace(/^https?:\/\/[^/]+$/, "$&/simple") ?? main ?? PUBLIC;
  // The machine's extra indexes give way to --registry, and one that is PyPI or the main index adds nothing.
  const hasExtra = !given && extras.some((url) => /https?:/.test(url) && !IS_PUBLIC.test(url) && url !== usual);
  const wheels = new Set(
    extras.map((place) => place.replace(/^file:\/\//, "")).filter(isAbsolute).flatMap((folder) => entriesOf(folder))
      .map(({ name }) => normal(name.replace(/-\d.*/, ""))),
  );
  const targets = new Set(repo.targets);
  return [...all.values()].filter(({ file }) => targets.has(file)).flatMap((manifest) => {
    const group = groupOf(manifest, all);
    const index = group.find((each) => each.index !== undefined && !IS_PUBLIC.test(each.index))?.index ?? usual;
    const redirected = new Map(
      group.flatMap(({ entries }) => entries.filter(({ from }) => from).map(({ name, from }) => [normal(name), from])),
    );
    const mayBePrivate = hasExtra || group.some(({ hasExtraIndex }) => hasExtraIndex);
    const registry = { url: IS_PUBLIC.test(index) ? PUBLIC : index, proxy };
    return manifest.entries.flatMap(({ name, line, range }): Dependency[] => {
      const from = redirected.get(normal(name));
      if (own.has(normal(name)) || from === "elsewhere") return [];
      const { file } = manifest;
      if (from || index === "" || wheels.has(normal(name))) return [{ name, file, line }];
      if (unread && !given) return [{ name, file, line, doubt: `${unread} does not parse, so its name was not sent` }];
      // With a second index any name may be private, so only those that are known to be public go out.
      if (mayBePrivate && !POPULAR_PYPI.includes(normal(name))) {
        return [{ name, file, line, doubt: "it may come from the extra index, so its name was not sent" }];
      }
      return [{ name, file, line, range: mayBePrivate ? undefined : range, registry }];
    });
  });
}

export const pypi: Ecosystem = {
  id: "pypi",
  publicUrl: PUBLIC,
  control: "requests",
  validName: /^[A-Za-z0-9][\w.-]*$/,
  read,
  addresses: (
    base,
    name,
  ) => [`${base}/${normal(name)}/`, `${base.replace(/\/simple$/, "")}/pypi/${normal(name)}/json`],
  accept: "application/vnd.pypi.simple.v1+json, application/json;q=0.5, text/html;q=0.1",
  releases(body): number | undefined {
    const { name, files, versions, info, releases } = jsonOf(body);
    if (name || files || info) return listOf(versions).length || Object.keys(tableOf(releases)).length || 1;
    const links = body.match(/\.(?:tar\.gz|whl|zip|egg)\s*<\/a>/g)?.length;
    return links ? Math.ceil(links / 2) : /Links for |pypi:repository-version/i.test(body) ? 1 : undefined;
  },
  versions: pypiVersions,
  normal,
  popular: () => POPULAR_PYPI,
};
