/** package.json, and the registry settings of npm, pnpm, Yarn and Bun. */
import { visit } from "jsonc-parser";
import { parseYaml } from "#kit/formats/yaml.ts";
import { dirname } from "#kit/util/path.ts";
import {
  type Dependency,
  type Ecosystem,
  inFolder,
  jsonOf,
  type ManifestContents,
  named,
  parsed,
  perRepo,
  stringOf,
  tableOf,
} from "./ecosystem.ts";
import { HOUSEHOLD_NPM } from "./popular.ts";
import { authorizationFor, type Setting, settingsIn, settingsOfEnvironment, usersSettings } from "./npm_settings.ts";
import { npmVersions } from "./versions.ts";
import { messageOf } from "#kit/util/errors.ts";
import { foldersAround } from "../modules/resolution.ts";

const PUBLIC = "https://registry.npmjs.org";
const IS_PUBLIC = /^https?:\/\/registry\.(?:npmjs\.(?:org|com)|yarnpkg\.com)\/?$/;
const MAPS = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];

export interface Package {
  file: string;
  name?: string;
  entries: { key: string; spec: string; line: number }[];
}

export const scopeOf = (name = ""): string | undefined => /^@[^/]+/.exec(name)?.[0];

function parsePackage(file: string, text: string): Package {
  const found: Package = { file, entries: [] };
  let line = 0;
  visit(text, {
    onObjectProperty: (_name, _offset, _length, at) => void (line = at + 1),
    onLiteralValue(value, _offset, _length, _line, _column, pathOf): void {
      const [map, key, ...deeper] = pathOf();
      if (map === "name" && key === undefined) found.name = stringOf(value);
      if (MAPS.includes(String(map)) && typeof key === "string" && !deeper.length) {
        found.entries.push({ key, spec: String(value).trim(), line });
      }
    },
    onError(_code, _offset, _length, at): never {
      throw new Error(`line ${at + 1}: not JSON`);
    },
  }, { allowTrailingComma: true });
  return found;
}

/** By folder; undefined for one that cannot be read. */
export const packagesOf = perRepo((repo) =>
  new Map(
    named(repo.files, /^package\.json$/).map((file) => [
      dirname(file),
      parsed(repo, file, (text) => parsePackage(file, text)),
    ]),
  )
);

/** The name that a registry is asked for, if any is. */
function registryName(key: string, spec: string): string | undefined {
  const alias = /^npm:(@?[^@]+)(?:@|$)/.exec(spec)?.[1];
  if (alias) return /^[\d^~<>=*]/.test(alias) && !/^\d+[a-z-]/i.test(alias) ? key : alias;
  const patched = /^patch:(@?[^@]+)@([^#]*)/.exec(spec);
  if (patched) return registryName(patched[1], patched[2].replace(/%3A/gi, ":"));
  return /[:/\\]|^\.|\.(?:tgz|tar(?:\.gz)?)$/.test(spec) ? undefined : key;
}

function read(reading: ManifestContents): Dependency[] {
  const { repo, given, env } = reading;
  let [users, unread]: [Setting[], string?] = [[]];
  try {
    users = usersSettings(env);
  } catch (error) {
    unread = `${messageOf(error)}, so no name was sent`;
  }
  const packages = packagesOf(repo);
  const members = new Set([...packages.values()].map((each) => each?.name));
  const ownScopes = new Set([...members].map(scopeOf));
  const folders = new Map<string, { settings: Setting[]; workspace: unknown }>();
  const about = (folder: string): { settings: Setting[]; workspace: unknown } =>
    folders.get(folder) ?? folders.set(folder, {
      settings: settingsIn(reading, folder),
      workspace: parsed(
        repo,
        inFolder(folder, "pnpm-workspace.yaml"),
        (text) => parseYaml(text, "pnpm-workspace.yaml"),
      ),
    }).get(folder)!;
  return named(repo.targets, /^package\.json$/).flatMap((file) => {
    const around = foldersAround(file).map(about);
    const settings = new Map([
      ...users,
      ...around.toReversed().flatMap((each) => each.settings),
      ...settingsOfEnvironment(env),
    ]);
    const set = settings.get("registry");
    const url = given ?? (set === undefined || IS_PUBLIC.test(set) ? PUBLIC : set);
    const registry = {
      url,
      authorization: url === PUBLIC ? undefined : authorizationFor(url, settings),
      proxy: settings.get("https-proxy") ?? settings.get("proxy"),
    };
    const workspace = around.find((each) => each.workspace)?.workspace;
    const manifests = foldersAround(file).map((folder) =>
      jsonOf(packages.has(folder) && repo.text(inFolder(folder, "package.json")) || "{}")
    );
    const overrides = Object.assign(
      {},
      tableOf(workspace, "overrides"),
      ...manifests.flatMap((
        each,
      ) => [tableOf(each.overrides), tableOf(each.resolutions), tableOf(each, "pnpm", "overrides")]),
    );
    return (packages.get(dirname(file))?.entries ?? []).flatMap(({ key, spec, line }): Dependency[] => {
      const catalog = /^catalog:(.*)/.exec(spec)?.[1];
      const listed = catalog === undefined ? spec : [workspace, ...manifests.flatMap((each) => [each, each.workspaces])]
        .map((each) => tableOf(each, "catalogs", catalog || "default")[key] ?? tableOf(each, "catalog")[key])
        .find((each) => each !== undefined) ?? "*";
      const wanted = stringOf(overrides[key]) ?? String(listed);
      const name = registryName(key, wanted);
      if (name === undefined || members.has(name) || spec.startsWith("workspace:")) return [];
      const scope = scopeOf(name);
      const scoped = settings.get(`${scope}:registry`);
      if (scope && (scoped === undefined ? ownScopes.has(scope) : !IS_PUBLIC.test(scoped))) {
        return [{ name, file, line }];
      }
      if (unread) return [{ name, file, line, doubt: unread }];
      const range = wanted.replace(/^npm:(?:@?[^@]+@)?/, "");
      return [{ name, file, line, range, registry, doubt: scope && "a private scoped package gets the same answer" }];
    });
  });
}

export const npm: Ecosystem = {
  id: "npm",
  publicUrl: PUBLIC,
  control: "lodash",
  validName: /^(?:@[\w.~-]+\/)?[\w~-][\w.~-]*$/,
  read,
  addresses: (base, name) => [`${base}/${name.replace("/", "%2f")}`, `${base}/${name.replace("/", "%2f")}/latest`],
  accept: "application/vnd.npm.install-v1+json, application/json;q=0.8",
  releases(body): number | undefined {
    const { name, versions, time, "dist-tags": tags } = jsonOf(body);
    if (tableOf(time).unpublished && !versions) return 0;
    if (/^0\.0\.\d-security/.test(String(tableOf(tags).latest))) return 1;
    return name || versions ? Object.keys(tableOf(versions)).length || 1 : undefined;
  },
  versions: npmVersions,
  normal: (name) => name,
  popular: async () => [...new Set([...HOUSEHOLD_NPM, ...(await import("npm-high-impact")).npmHighImpact])],
};
