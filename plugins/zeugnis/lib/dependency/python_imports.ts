/** Python imports that no manifest of the repository declares. */
import { entriesOf, peek } from "#kit/fs/files.ts";
import { once } from "#kit/util/lazy.ts";
import { basename, dirname, join } from "#kit/util/path.ts";
import { fieldOf, nodesIn, parentsOf } from "../languages/python.ts";
import type { Repo } from "../languages/repo.ts";
import { inFolder } from "./ecosystem.ts";
import { isShown, listWithoutManifest, type Stray, type Undeclared } from "./imports.ts";
import { POPULAR_PYPI } from "./popular.ts";
import { isLoose, normal, type PyManifest, pyManifestsOf } from "./pypi.ts";
import { PROVIDERS } from "./python_names.ts";
import { STANDARD } from "../languages/python_standard.ts";
import { foldersAround } from "../modules/resolution.ts";
import { isIn, isTestCode } from "../languages/language.ts";

const IMPORT = /^[ \t]*(?:from[ \t]+(\w+)[\w.]*[ \t]+import\b|import[ \t]+([\w., \t]+))/gm;
const EXPECTS_ABSENCE = /ImportError|ModuleNotFoundError|find_spec|importorskip|_available\(|pip3? install|check_pkg/;

const importsIn = (text: string): string[] =>
  [...text.matchAll(IMPORT)].flatMap((match) =>
    match[1] ?? match[2].split(",").map((part) => /\w*/.exec(part.trim())![0])
  ).filter(Boolean);

/** The import names that a distribution's name suggests, without separators: each run of its words, with or without "py". */
function guesses(distribution: string): string[] {
  const parts = normal(distribution).split("-").slice(0, 8);
  const isPlugin = parts.length > 1 &&
    /^(?:pytest|types|flake8|mypy|opentelemetry|langchain|llama|sphinx|mkdocs)$/.test(parts[0]);
  return parts.flatMap((_, from) =>
    from && isPlugin ? [] : parts.slice(from).map((_, to) => parts.slice(from, from + to + 1).join(""))
  )
    .flatMap((
      name,
    ) => [
      name,
      name.replace(/^py(?:thon)?|(?:py|python|lib)$/, ""),
      name.replace(/\d+$/, ""),
      name.replace(/(?<=.{3})(?:ai|io|sdk|api|client)$/, ""),
      `py${name}`,
    ]);
}

const squeezed = (name: string): string => normal(name).replaceAll("-", "");

/** The top-level names of the declared distributions, where a virtual environment has them installed. */
function installedNames(root: string, folders: string[], declared: Set<string>): string[] {
  const sites = folders.flatMap((folder) => [".venv", "venv"].map((name) => join(root, folder, name, "lib")))
    .flatMap((lib) => entriesOf(lib).map(({ name }) => join(lib, name, "site-packages")));
  return sites.flatMap((site) =>
    entriesOf(site).filter(({ name }) => name.endsWith(".dist-info") && declared.has(normal(name.split("-")[0])))
      .flatMap(({ name }) => [...new Set(peek(join(site, name, "RECORD"))?.match(/^\w+/gm))])
  );
}

const folderOf = ({ file }: PyManifest): string => dirname(file).replace(/(?:^|\/)requirements$/, "") || ".";

/** Of a folder's manifests, the heaviest is named as the place to declare a package. */
const weightOf = ({ file, entries }: PyManifest): number =>
  entries.length ? ["requirements.txt", "requirements.in", "pyproject.toml"].indexOf(basename(file)) + 2 : 0;

export async function undeclaredInPython(repo: Repo): Promise<Undeclared[]> {
  const files = repo.sources("py");
  if (!files.length) return [];
  const manifests = [...pyManifestsOf(repo).values()];
  // A pyproject.toml that only configures tools says nothing about what is installed.
  const governing = new Map(
    manifests.filter(({ entries, own, isBroken, file }) =>
      entries.length || own || isBroken || /\.(?:txt|in)$/.test(file)
    )
      .sort((a, b) => weightOf(a) - weightOf(b)).map((manifest) => [folderOf(manifest), manifest]),
  );
  const declared = new Set(
    manifests.flatMap(({ file, own, entries }) =>
      [
        own ?? "",
        ...entries.map(({ name }) => name),
        ...isLoose(file) && repo.text(file)!.match(/[A-Za-z][\w.-]*/g) || [],
      ].map(normal)
    ),
  );
  const provided = new Set([
    ...[...declared].flatMap(guesses),
    ...installedNames(repo.root, [...governing.keys()], declared).map(squeezed),
  ]);
  const sources = repo.files.filter((file) => /\.(?:pyi?|pyx|so|pyd|proto)$/.test(file));
  const paths = new Set(sources.flatMap((file) => [file.replace(/\.[^/]*$/, ""), ...foldersAround(file)]));
  const topLevel = new Set(
    [...paths].filter((path) => !paths.has(`${dirname(path)}/__init__`)).map((path) => basename(path)),
  );
  const anyLevel = new Set([...paths].map((path) => basename(path)));
  const isAmong = (names: Set<string>, name: string): boolean =>
    [name, ...PROVIDERS.get(name) ?? []].some((each) => names.has(squeezed(each)));
  const lockedIn = repo.memo((folder) =>
    new Set(
      ["uv.lock", "poetry.lock", "pdm.lock"].flatMap((lock) =>
        peek(join(repo.root, folder, lock), 2 ** 23)?.match(/(?<=^name = ")[\w.-]+/gm) ?? []
      ).flatMap(guesses),
    )
  );

  /** The declared distributions that are imported under no name that we can guess. */
  const unexplained = once(() => {
    const imported = new Set(
      sources.filter((file) => isIn("py", file)).flatMap((file) => importsIn(repo.text(file) ?? "")).map(squeezed),
    );
    const known = new Set([...POPULAR_PYPI, ...[...PROVIDERS.values()].flat()]);
    return manifests.flatMap(({ entries }) => entries.map(({ name }) => name)).filter((name) =>
      !known.has(normal(name)) && !/^(?:pytest|types|flake8|sphinx|mkdocs)/i.test(name) &&
      !guesses(name).some((guess) => imported.has(guess))
    ).map(squeezed);
  });
  /** A short import name may be any of them in brief, and a longer one has a part of its distribution's name. */
  const maySupply = (name: string): boolean =>
    unexplained().some((each) =>
      name.length < 7 ||
      [...squeezed(name)].some((_, at, all) => at + 4 <= all.length && each.includes(all.slice(at, at + 4).join("")))
    );

  const strays: Stray[] = [];
  const undeclared = await repo.each(files, async (file, text) => {
    const around = foldersAround(file).flatMap((folder) => governing.get(folder) ?? []);
    const home = around.length ? folderOf(around[0]) : ".";
    if (around.some(({ isBroken }) => isBroken) || isShown(file, home)) return [];
    // A plugin or an image has its needs in a file of its own, and its host may supply more.
    const hasOwnList = foldersAround(file).filter((folder) => folder.length > home.length).some((
      folder,
    ) => ["manifest.json", "manifest.py", "plugin.yaml", "Dockerfile"].some((name) => repo.has(join(folder, name))));
    if (hasOwnList) return [];
    // A script may list its own needs, in PEP 723's block or in words.
    const ownNeeds = new Set(
      (text.match(/^# \/\/\/ script\n(?:#.*\n)+|(?:pip3? install|uv add|--with |importorskip\().*/gm)?.join(" ").match(
        /[\w.-]+/g,
      ) ?? []).flatMap(guesses),
    );
    const movesPath = text.includes("sys.path");
    const missing = new Set(
      importsIn(text).filter((name) =>
        !STANDARD.has(name) && name[0] !== "_" && !/_pb2(?:_grpc)?$/.test(name) && !isAmong(provided, name) &&
        !(movesPath ? anyLevel : topLevel).has(name) &&
        !isAmong(ownNeeds, name) &&
        !foldersAround(file).some((folder) =>
          paths.has(inFolder(folder, name)) && `${inFolder(folder, name)}.py` !== file ||
          repo.has(inFolder(folder, `src/${name}/__init__.py`))
        )
      ),
    );
    const tree = missing.size ? await repo.py(file) : undefined;
    if (!tree) return [];
    const imports = nodesIn(tree, ["import_statement", "import_from_statement"]).flatMap((node) => {
      const modules = node.type === "import_statement"
        ? node.children.map((child) => fieldOf(child, "name") ?? child)
        : [fieldOf(node, "module_name")!];
      const isGuarded = parentsOf(node).some(({ type }) =>
        /^(?:try|if|with|match)_statement$/.test(type) || (type === "function_definition" && EXPECTS_ABSENCE.test(text))
      );
      return modules.map(({ text: dotted, line }) => ({ name: dotted.split(".")[0], line, isGuarded }));
    });
    const optional = new Set(imports.filter(({ isGuarded }) => isGuarded).map(({ name }) => name));
    return imports.filter(({ name }) => missing.has(name) && !optional.has(name)).flatMap(
      ({ name, line }): Undeclared[] => {
        const isKnown = PROVIDERS.has(name) || POPULAR_PYPI.includes(normal(name));
        // Tests write modules, and then import them.
        if (!isKnown && (movesPath || new RegExp(`["'/]${name}(?:\\.py)?["'/]`).test(text))) return [];
        if (!around.length) return (strays.push({ name, file }), []);
        const names = [name, ...PROVIDERS.get(name)?.slice(0, 1) ?? []].map((each) =>
          normal(each).replaceAll("-", "[-_.]")
        ).join("|");
        const worksByLuck = around.some((manifest) => isAmong(lockedIn(folderOf(manifest)), name));
        const recheck = (): boolean | undefined => {
          const requirement = new RegExp(`^[^#\\n]*["'](?:${names})\\s*[<>=~[]|^(?:${names})\\s*(?:[<>=~[]|$)`, "im");
          if (
            !text.split("\n")[line - 1].includes(name) ||
            manifests.some((each) => requirement.test(repo.text(each.file)!))
          ) return false;
          // Tests may put a stand-in in its place.
          const standIn = new RegExp(`^(?=[^]*sys\\.modules)[^]*["']${name}["']`);
          if (isTestCode(file) && repo.search(isTestCode, standIn).length) return false;
          return isKnown || worksByLuck || !maySupply(name) ? true : undefined;
        };
        return [{ name, file, line, manifest: around[0].file, worksByLuck, recheck }];
      },
    );
  });
  listWithoutManifest(repo, strays, "a manifest that declares some, at or above the file");
  return undeclared;
}
