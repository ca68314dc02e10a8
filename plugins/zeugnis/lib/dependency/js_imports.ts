/** Imports of JavaScript and TypeScript that no package.json around the file declares. */
import { builtinModules } from "node:module";
import { parse } from "jsonc-parser";
import { ancestorsOf, chainOf, findAll, isCall, JS_FILE, lineOf, type t } from "#kit/formats/js_ast.ts";
import { peek } from "#kit/fs/files.ts";
import { starSource } from "#kit/globs/star_patterns.ts";
import { dirname, join } from "#kit/util/path.ts";
import { escapeRegExp } from "#kit/util/text.ts";
import type { Repo } from "../languages/repo.ts";
import { inFolder, jsonOf, named, perRepo, stringOf, type Table, tableOf, words } from "./ecosystem.ts";
import { isShown, listWithoutManifest, type Stray, type Undeclared } from "./imports.ts";
import { packagesOf } from "./npm.ts";
import { foldersAround } from "../modules/resolution.ts";

const SPECIFIER = /\b(?:from|import|require)\s*(?:\(\s*(?:\/\*.*?\*\/\s*)?)?["']([@\w][^"'\n]*)["']/g;
const PACKAGE = /^(?:@[a-z\d][\w.-]*\/)?[a-z\d][\w.-]*(?=\/|$)/;
const CONFIG =
  /^(?:\.?(?:vite|vitest|webpack|rollup|rolldown|rspack|rsbuild|esbuild|jest|babel|metro|next|nuxt|svelte|astro|craco|tsup|tsdown|electron|karma)[\w.-]*\.(?:[cm]?[jt]s|json)|\.babelrc|package\.json)$/;

const NOT_SHIPPED = /(?:^|\/)(?:_*tests?_*|scripts|e2e)\/|[.\/-](?:test|spec|config|stories|bench)[.-]/;

/** What a runtime or its host supplies. */
const SUPPLIED = new Set([...builtinModules, ...words("bun vscode atom k6 meteor pnpapi node_modules")]);
/** Names that a declared framework resolves by itself. */
const FRAMEWORKS: [framework: RegExp, supplies: RegExp][] = [
  [/^@docusaurus\//, /^(?:@(?:docusaurus|theme(?:-\w+)?|site|generated)\/|react-router-dom$)/],
  [/^next$/, /^(?:server-only|client-only|styled-jsx)$/],
  [/^(?:nuxt|@nuxt\/kit)$/, /^(?:vue|vue-router|h3|ofetch|nitropack)$/],
  [/^vitepress$/, /^(?:vue$|@theme\/)/],
  [/^ember-(?:source|cli)$/, /^(?:@ember\/|@glimmer\/|ember$|rsvp$)/],
  [/^(?:unocss|@unocss\/.*|vite-plugin-windicss)$/, /^(?:uno|windi)\.css$/],
  [/^expo$/, /^@expo\/vector-icons$/],
  [/^(?:jest|react-scripts)$/, /^@jest\/globals$/],
  [/^@types\/bun$/, /^bun-types$/],
  [/^contentlayer/, /^contentlayer$/],
];

const packageOf = (specifier: string): string | undefined => PACKAGE.exec(specifier)?.[0];
const typesOf = (name: string): string => `@types/${name.replace(/^@(.*)\//, "$1__")}`;

/** Every name that the repository gives a meaning itself. An alias may be inherited from anywhere, so all count everywhere. */
const localNames = perRepo((repo) => {
  const patterns: string[] = [];
  const bases = new Set<string>();
  const star = (key: string): string => starSource(key.replace(/\/$/, ""));
  for (const file of named(repo.files, /^(?:[tj]sconfig.*|deno|import[-_]?map|base)\.jsonc?$/)) {
    const config = tableOf(parse(repo.text(file) ?? ""));
    const { paths, baseUrl } = tableOf(config.compilerOptions);
    const base = join(dirname(file), stringOf(baseUrl) ?? ".");
    if (baseUrl) bases.add(base);
    for (const target of [tableOf(paths)["*"] ?? []].flat()) {
      bases.add(join(base, String(target).replace(/\/?\*.*/, "")));
    }
    patterns.push(
      ...Object.keys({ ...tableOf(paths), ...tableOf(config.imports) }).filter((key) => key !== "*").map(star),
    );
  }
  for (const file of named(repo.files, CONFIG)) {
    for (
      const [block] of (repo.text(file) ?? "").matchAll(
        /(?:alias(?:es)?|moduleNameMapper|externals?)["']?\s*[:=]\s*(?:\{[^]{0,4000}?\}\s*[,;\n]|\[[^\]]{0,4000}\])|alias[.[][^=\n]{1,80}/gi,
      )
    ) {
      for (const [, quoted, bare] of block.matchAll(/["'/]\^?(@?\w[\w./-]*)|([\w-]+)\s*:/g)) {
        patterns.push(star(quoted ?? bare));
      }
    }
  }
  for (const file of named(repo.files, /\.d\.[cm]?ts$/)) {
    const text = repo.text(file) ?? "";
    // In a module it only adds to a package that must still be there.
    if (/^(?:import|export)\b/m.test(text)) continue;
    for (const [, name] of text.matchAll(/declare module ["']([^"']+)["']/g)) {
      if (name !== "*") patterns.push(star(name));
    }
  }
  const paths = new Set(
    repo.files.flatMap((file) => [file, file.replace(/(?:\.d)?\.\w+$/, ""), ...foldersAround(file)]),
  );
  const alias = new RegExp(`^(?:${[...new Set(patterns)].join("|") || "$."})(?:/|$)`);
  return { alias, bases: [...bases], paths };
});

function isLocal(repo: Repo, file: string, specifier: string): boolean {
  const { alias, bases, paths } = localNames(repo);
  const roots = foldersAround(file).filter((folder) => packagesOf(repo).has(folder)).flatMap((
    folder,
  ) => [folder, inFolder(folder, "src")]);
  return alias.test(specifier) ||
    [...bases, ...roots].some((folder) =>
      [specifier, specifier.replace(/\.js$/, "")].some((path) =>
        paths.has(inFolder(folder, path)) && inFolder(folder, path) !== file.replace(/\.\w+$/, "")
      )
    );
}

const locksOf = perRepo(() => new Map<string, Set<string>>());

/** It only grades a finding, so a lock file that is too large to read is no gap. */
function lockedIn(repo: Repo, lock: string): Set<string> {
  const locks = locksOf(repo);
  if (!locks.has(lock)) {
    const entries = (peek(join(repo.root, lock), 2 ** 24) ?? "").matchAll(
      /node_modules\/((?:@[\w.-]+\/)?[\w.-]+)"|^ {0,2}["'/]?(@?[\w./-]+)@/gm,
    );
    locks.set(lock, new Set([...entries].map((match) => match[1] ?? match[2])));
  }
  return locks.get(lock)!;
}

function specifierOf(node: t.Node): t.Node | null | undefined {
  if (/^(?:Import(?:Declaration|Expression)|Export(?:Named|All)Declaration)$/.test(node.type)) {
    return (node as t.ImportDeclaration).source;
  }
  if (node.type === "TSExternalModuleReference") return node.expression;
  const isLoad = isCall(node) &&
    (node.callee.type === "Import" || (node.callee.type === "Identifier" && node.callee.name === "require"));
  return isLoad ? node.arguments[0] : undefined;
}

/** The code is ready for the package to be absent. */
function isOptional(node: t.Node): boolean {
  return ancestorsOf(node).some((each) =>
    each.type === "TryStatement" && each.handler || (isCall(each) && chainOf(each.callee).at(-1) === "catch")
  ) ||
    [node, ...ancestorsOf(node)].some((each) =>
      each.leadingComments?.some(({ value }) =>
        /@ts-(?:ignore|expect-error)|no-unresolved|no-extraneous|@vite-ignore|webpackIgnore/.test(value)
      )
    );
}

interface Import {
  specifier: string;
  line: number;
  isType: boolean;
}

/** Those that a file cannot do without. */
function importsIn(repo: Repo, file: string): Import[] {
  const tree = repo.js(file);
  return (tree ? findAll(tree, specifierOf) : []).flatMap((node) => {
    const source = specifierOf(node);
    if (source?.type !== "StringLiteral" || isOptional(node)) return [];
    const { importKind, exportKind, specifiers } = node as t.ImportDeclaration & { exportKind?: string };
    const isType = importKind === "type" || exportKind === "type" ||
      (/\.[cm]?tsx?$/.test(file) && !!specifiers?.length &&
        !specifiers.some(({ type }) => type === "ImportDefaultSpecifier"));
    return [{ specifier: source.value, line: lineOf(source), isType }];
  });
}

export async function undeclaredInJs(repo: Repo): Promise<Undeclared[]> {
  const packages = packagesOf(repo);
  const members = new Set([...packages.values()].map((each) => each?.name));
  const anywhere = new Set([...packages.values()].flatMap((each) => each?.entries.map(({ key }) => key) ?? []));
  const declaredIn = new Map<string, Set<string>>();
  const raw = new Map<string, Table>();
  const rawOf = (folder: string): Table =>
    raw.get(folder) ?? raw.set(folder, jsonOf(repo.text(inFolder(folder, "package.json"))!)).get(folder)!;
  const files = repo.targets.filter((file) => JS_FILE.test(file) && !/\.d\.[cm]?ts$/.test(file));
  const strays: Stray[] = [];
  const undeclared = await repo.each(files, async (file, text) => {
    const folders = foldersAround(file).filter((folder) => packages.has(folder));
    const manifests = folders.map((folder) => packages.get(folder));
    if (manifests.includes(undefined) || isShown(file, folders[0] ?? ".")) return [];
    if (!declaredIn.has(folders[0])) {
      declaredIn.set(
        folders[0],
        new Set(manifests.flatMap((each) => each!.entries.map(({ key }) => key))),
      );
    }
    const declared = declaredIn.get(folders[0])!;
    const [own, ...outer] = folders.map((folder) => rawOf(folder));
    const inWorkspace = [own, ...outer].some((each) => each?.workspaces);
    // A workspace installs its members' packages for all of them. Only what is published has to stand alone.
    const sharesPackages = inWorkspace && (own.private || own.workspaces || !own.version || NOT_SHIPPED.test(file));
    const isMissing = (specifier: string): boolean => {
      const name = packageOf(specifier);
      if (name && sharesPackages && (anywhere.has(name) || anywhere.has(typesOf(name)))) return false;
      return name !== undefined && !SUPPLIED.has(name) && !declared.has(name) && !members.has(name) &&
        !/[:!]/.test(specifier) &&
        !FRAMEWORKS.some(([framework, supplies]) =>
          supplies.test(name) && [...declared].some((each) => framework.test(each))
        ) &&
        !isLocal(repo, file, specifier);
    };
    const missing = new Set([...new Set([...text.matchAll(SPECIFIER)].map((match) => match[1]))].filter(isMissing));
    const found: Undeclared[] = [];
    if (!missing.size) return found;
    (await repo.keep(`imports\0${file}`, () => importsIn(repo, file))).forEach(({ specifier, line, isType }) => {
      if (!missing.has(specifier)) return;
      const name = packageOf(specifier)!;
      if (!folders.length) return void strays.push({ name, file });
      if (isType && declared.has(typesOf(name))) return;
      if (new RegExp(`mock\\(\\s*["']${escapeRegExp(specifier)}["'][^]*virtual`).test(text)) return;
      const locks = folders.flatMap((folder) =>
        ["package-lock.json", "pnpm-lock.yaml", "yarn.lock"].map((lock) => inFolder(folder, lock))
      );
      found.push({
        name,
        file,
        line,
        manifest: (manifests.find((each) => each!.name || each!.entries.length) ?? manifests[0])!.file,
        worksByLuck: (anywhere.has(name) || anywhere.has(typesOf(name))) && folders.length > 1 ||
          locks.some((lock) => lockedIn(repo, lock).has(name)),
        recheck: () =>
          text.split("\n")[line - 1].includes(name) &&
          !manifests.some((each) =>
            Object.entries(jsonOf(repo.text(each!.file)!)).some(([key, map]) =>
              /dependencies|^browser$|^_moduleAliases$/i.test(key) && name in tableOf(map)
            )
          ),
      });
    });
    return found;
  });
  listWithoutManifest(repo, strays, "a package.json at or above the file");
  return undeclared;
}
