/** The indexes that pip and uv are set to use on this machine, in this project. */
import { parse as parseToml } from "smol-toml";
import { peek } from "#kit/fs/files.ts";
import { type Environment, isInside } from "#kit/fs/real_path.ts";
import { join, resolve } from "#kit/util/path.ts";
import { listOf, type ManifestContents, stringOf, tableOf } from "./ecosystem.ts";

export interface Indexes {
  main?: string;
  /** Further indexes, and folders of wheels. */
  extras: string[];
  proxy?: string;
  /** A settings file that does not parse. */
  unread?: string;
}

const placesIn = (value: unknown): string[] => [value].flat().flatMap((each) => stringOf(each)?.match(/\S+/g) ?? []);

function fromPip(text: string): Indexes {
  // What [install] says outranks [global].
  const sections = text.replaceAll("\r", "").split(/^(?=\[)/m);
  const own = ["[global]", "[install]"].flatMap((head) => sections.filter((each) => each.startsWith(head))).join("\n");
  const values = (key: string): string[] =>
    [...own.matchAll(new RegExp(`^${key.replaceAll("-", "[-_]")}[ \\t]*[=:](.*(?:\\n[ \\t].*)*)`, "gim"))].flatMap((
      [, value],
    ) => placesIn(value));
  return {
    main: values("index-url").at(-1),
    extras: [...values("extra-index-url"), ...values("find-links")],
    proxy: values("proxy").at(-1),
  };
}

function fromUv(text: string): Indexes {
  const top = tableOf(parseToml(text));
  const tables = [top, tableOf(top.pip)];
  const named = listOf(top.index).map((each) => tableOf(each)).filter(({ explicit }) => !explicit);
  return {
    main: stringOf(named.find((each) => each.default)?.url ?? tables.map((each) => each["index-url"]).find(Boolean)),
    extras: [
      ...named.filter((each) => !each.default).map(({ url }) => url),
      ...tables.flatMap((each) => [each["extra-index-url"], each["find-links"]]),
    ].flatMap(placesIn),
  };
}

/** The weakest first. */
function filesOf(root: string, env: Environment): string[] {
  const within = (folder: string | undefined, ...names: string[]): string[] =>
    folder ? names.map((name) => resolve(root, folder, name)) : [];
  const config = env.XDG_CONFIG_HOME ?? (env.HOME && join(env.HOME, ".config"));
  const pip = [
    ...["/etc/xdg/pip/pip.conf", "/etc/pip.conf", "/Library/Application Support/pip/pip.conf"],
    ...within(env.HOME, ".pip/pip.conf", "Library/Application Support/pip/pip.conf"),
    ...within(config, "pip/pip.conf"),
    ...within(root, "pip.conf", "venv/pip.conf", ".venv/pip.conf"),
    ...within(env.VIRTUAL_ENV, "pip.conf"),
    ...within(env.PIP_CONFIG_FILE, "."),
  ];
  const uv = env.UV_CONFIG_FILE
    ? within(env.UV_CONFIG_FILE, ".")
    : ["/etc/uv/uv.toml", ...within(config, "uv/uv.toml"), ...within(root, "uv.toml")];
  return [...env.PIP_CONFIG_FILE === "/dev/null" ? [] : pip, ...uv];
}

export function indexesOf({ repo, env }: ManifestContents): Indexes {
  const all = filesOf(repo.root, env).map((file): Indexes => {
    try {
      const found = (file.endsWith(".toml") ? fromUv : fromPip)(peek(file) ?? "");
      // A checkout names no proxy, which would be sent the user's login.
      return isInside(file, repo.root) && repo.root !== env.HOME ? { ...found, proxy: undefined } : found;
    } catch {
      return { extras: [], unread: file };
    }
  });
  const last = (key: "main" | "proxy" | "unread"): string | undefined => all.findLast((each) => each[key])?.[key];
  const extras = [env.PIP_EXTRA_INDEX_URL, env.PIP_FIND_LINKS, env.UV_EXTRA_INDEX_URL, env.UV_INDEX].flatMap(placesIn);
  return {
    main: (env.UV_DEFAULT_INDEX || env.UV_INDEX_URL || env.PIP_INDEX_URL || last("main"))?.replace(
      /^[\w-]+=(?=https?:)/,
      "",
    ),
    extras: [...extras, ...all.flatMap((each) => each.extras)],
    proxy: env.PIP_PROXY || last("proxy"),
    unread: last("unread"),
  };
}
