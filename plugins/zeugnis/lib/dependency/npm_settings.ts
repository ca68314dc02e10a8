/** The registry settings of npm, pnpm, Yarn and Bun, all in the keys of .npmrc. */
import { parse as parseToml } from "smol-toml";
import { parseYaml } from "#kit/formats/yaml.ts";
import { peek } from "#kit/fs/files.ts";
import type { Environment } from "#kit/fs/real_path.ts";
import { join } from "#kit/util/path.ts";
import { inFolder, type ManifestContents, parsed, stringOf, tableOf } from "./ecosystem.ts";

export type Setting = [key: string, value: string];

function npmrc(text = ""): [string, string][] {
  return [...text.matchAll(/^[ \t]*["']?([^\s#;="']+)["']?[ \t]*[= ][ \t]*["']?([^\s"']*)/gm)].map((
    match,
  ) => [match[1], match[2]]);
}

const urlOf = (value: unknown): unknown => stringOf(value) ?? tableOf(value).url ?? tableOf(value).npmRegistryServer;
const ofScopes = (scopes: unknown): unknown[][] =>
  Object.entries(tableOf(scopes)).map((
    [scope, value],
  ) => [scope === "default" ? "registry" : `@${scope.replace(/^@/, "")}:registry`, urlOf(value)]);

function fromYaml(text: string): unknown[][] {
  const { npmRegistryServer, registry, npmScopes, registries, httpsProxy } = tableOf(parseYaml(text, "it"));
  return [["registry", npmRegistryServer ?? registry], ...ofScopes(npmScopes), ...ofScopes(registries), [
    "https-proxy",
    httpsProxy,
  ]];
}

function fromBunfig(text: string): unknown[][] {
  const { registry, scopes } = tableOf(parseToml(text), "install");
  return [["registry", urlOf(registry)], ...ofScopes(scopes)];
}

const readerOf = (file: string): (text: string) => unknown[][] =>
  /\.ya?ml$/.test(file) ? fromYaml : file.endsWith(".toml") ? fromBunfig : npmrc;
const filled = (entries: unknown[][]): Setting[] =>
  entries.filter((entry): entry is Setting => typeof entry[1] === "string" && entry[1] !== "");

/** Variables are filled in only here, or a checkout could send any of them out. Throws for a file that does not parse. */
export function usersSettings(env: Environment): Setting[] {
  const inHome = (name: string): string | undefined => env.HOME && join(env.HOME, name);
  const config = env.XDG_CONFIG_HOME ?? inHome(".config");
  const pnpm = [config && join(config, "pnpm"), inHome("Library/Preferences/pnpm")].flatMap((folder) =>
    folder ? [join(folder, "rc"), join(folder, "config.yaml")] : []
  );
  const files = [
    ...pnpm,
    inHome(".yarnrc"),
    env.npm_config_userconfig ?? env.NPM_CONFIG_USERCONFIG ?? inHome(".npmrc"),
    inHome(".yarnrc.yml"),
    inHome(".bunfig.toml"),
  ];
  return files.flatMap((file) => {
    const text = file &&
      peek(file)?.replace(/\$\{(\w+)(?:\?|:?-([^}]*))?\}/g, (all, name, otherwise) => env[name] ?? otherwise ?? all);
    try {
      return text ? filled(readerOf(file)(text)) : [];
    } catch {
      throw new Error(`${file} does not parse`);
    }
  });
}

/** A checkout names no proxy, which would be sent the user's token. */
export function settingsIn({ repo }: ManifestContents, folder: string): Setting[] {
  return [".yarnrc", ".npmrc", "pnpm-workspace.yaml", ".yarnrc.yml", "bunfig.toml"]
    .flatMap((name) => filled(parsed(repo, inFolder(folder, name), readerOf(name)) ?? [])).filter(([key]) =>
      !key.endsWith("proxy")
    );
}

/** These outrank every file. */
export function settingsOfEnvironment(env: Environment): Setting[] {
  const named = Object.entries(env).flatMap(([name, value]) => {
    const key = /^p?npm_config_(.+)/i.exec(name)?.[1];
    return key ? [[key.startsWith("//") ? key : key.toLowerCase().replaceAll("_", "-"), value]] : [];
  });
  return filled([["registry", env.YARN_NPM_REGISTRY_SERVER ?? env.YARN_REGISTRY ?? env.BUN_CONFIG_REGISTRY], ...named]);
}

export function authorizationFor(url: string, settings: Map<string, string>): string | undefined {
  const address = `${url.replace(/^https?:|\/+$/g, "")}/`;
  for (const [key, value] of [...settings].sort(([a], [b]) => b.length - a.length)) {
    const [, prefix, kind] = /^(\/\/.+?)\/?:(_authToken|_auth)$/.exec(key) ?? [];
    if (prefix && address.startsWith(`${prefix}/`) && !value.includes("${")) {
      return `${kind === "_auth" ? "Basic" : "Bearer"} ${value}`;
    }
  }
}
