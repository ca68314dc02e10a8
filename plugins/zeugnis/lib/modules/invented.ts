/** Files, modules, exports and members that code uses and that do not exist. */
import { git } from "#kit/git/process.ts";
import { findRepository } from "#kit/git/repository.ts";
import { scratchRepository } from "#kit/git/temp_tree.ts";
import { distance } from "#kit/util/did_you_mean.ts";
import { basename, dirname, join } from "#kit/util/path.ts";
import { escapeRegExp } from "#kit/util/text.ts";
import { type Candidate, checkFiles } from "../audit/candidates.ts";
import { isIn, isTestCode, languageOf, SHOWN } from "../languages/language.ts";
import { blanked } from "../languages/plain_code.ts";
import type { Repo } from "../languages/repo.ts";
import { type Absent, Links } from "./links.ts";
import { GLOBALS, INSTANCE, type Use } from "./outline.ts";

/** Names that a later Node or a later standard has than the oldest that Riegel runs on. */
const NEWER = new Set(
  `glob globSync mkdtempDisposable mkdtempDisposableSync Utf8Stream styleText parseEnv getCallSites getCallSite diff
  getSystemErrorMessage setTraceSigInt matchesGlob hash argon2 argon2Sync encapsulate decapsulate loadEnvFile
  getBuiltinModule availableMemory finalization execve threadCpuUsage ref unref send disconnect getuid getgid register
  registerHooks enableCompileCache flushCompileCache getCompileCacheDir findPackageJSON stripTypeScriptTypes
  getSourceMapsSupport setSourceMapsSupport partialDeepStrictEqual Assert crc32 duplexPair getCACertificates
  setDefaultCACertificates setGlobalProxyFromEnv WebSocket CloseEvent MessageEvent postMessageToThread markAsUncloneable
  isInternalThread threadName locks queryObjects isFloat16Array fileURLToPathBuffer URLPattern groupBy fromAsync
  withResolvers try allKeyed rawJSON isRawJSON f16round sumPrecise escape union intersection difference
  symmetricDifference isSubsetOf isSupersetOf isDisjointFrom getOrInsert getOrInsertComputed toTemporalInstant
  getMetadata defineMetadata getOwnMetadata hasMetadata hasOwnMetadata getMetadataKeys getOwnMetadataKeys
  deleteMetadata metadata decorate`.split(/\s+/),
);
/** What a build or a code generator makes, and so may be absent from a checkout. */
const MADE_LATER =
  /(?:^|\/)(?:dist\w*|build|out|target|pkg|\.\w+|\+types|\$types|node_modules|_*generated_*|gen)(?:\/|$)|[._]gen(?:erated)?\b|_pb2?(?:_grpc)?\b|\/_?version$|\.(?:node|wasm)$|local_settings/;

const linksOf = new WeakMap<Repo, Links>();

/** The second method asks git, and the scripts that may write the file. */
function moduleIsAbsent(repo: Repo, { name: path, isForeign }: Absent): boolean {
  if (isForeign) {
    return !repo.search(
      (file) => /\.d\.[cm]?ts$/.test(file),
      new RegExp(`declare module ["']${escapeRegExp(path.replace(/.*node_modules\//, ""))}`),
    ).length;
  }
  const guesses = ["", "/", ".ts", ".js", ".py", ".json"].map((end) => `./${path}${end}`);
  repo.depend(".gitignore");
  const ignored = git(
    repo.root,
    ["check-ignore", "--no-index", "--", ...guesses],
    undefined,
    findRepository(repo.root) ? {} : scratchRepository(repo.root),
  );
  const hasTemplate = [...repo.entries(dirname(path))].some((name) =>
    name.startsWith(basename(path)) && /example|sample|template|\.in$/.test(name)
  );
  return !MADE_LATER.test(path) && !ignored && !hasTemplate &&
    repo.text(".gitmodules")?.includes(`path = ${path.split("/")[0]}`) !== true;
}

/** The second method reads no outline: it searches the plain text for anything that could supply the name. */
function nameIsAbsent(repo: Repo, user: string, { what, name, owner, files }: Absent): boolean {
  const [word, type] = [name, owner].map((each) => escapeRegExp(each));
  const own = repo.text(user)!;
  // Code may ask for it first, and a fixture may give a test class anything.
  if (
    new RegExp(`(?:has|get)attr\\([^,]+, *["']${word}["']`).test(own) ||
    (what === "member" && isIn("py", user) && files.some(isTestCode))
  ) return false;
  const isKin = (file: string): boolean => languageOf(file) === languageOf(user);
  // A star import may bind a standard module's name to something else.
  if (!files.length && (isIn("py", user) ? /import \*/.test(own) : NEWER.has(name) || /zstd/i.test(name))) return false;
  const added = new RegExp(
    `\\.${word}\\s*(?::[^=\\n]+)?=(?!=)|(?:define\\w+|setattr|patch[\\w.]*|decorate\\w*)\\([^()]*["'.]${word}["']`,
  );
  const augmented = new RegExp(`declare (?:module|global)\\b[^]*\\b${word}\\b`);
  const patchers = repo.search(isKin, added);
  // Whoever holds a JavaScript object may give it a field, without naming its class.
  const isField = what === "member" && isIn("js", user) && !own.includes(`.${name}(`);
  const isAbout = (file: string): boolean =>
    isField || file === user ||
    repo.text(file)!.includes(what === "member" ? owner : basename(owner).replace(/\..*/, ""));
  if (patchers.some(isAbout) || repo.search(isKin, augmented).length) return false;
  if (what === "member") {
    // A base class or a mixin may count on what its heirs have.
    const heirs = repo.search(isKin, new RegExp(`(?:extends|implements) ${type}\\b|class \\w+\\([^)]*\\b${type}\\b`));
    const defined = new RegExp(
      `^\\s*(?:(?:async|def|static|public|private|protected|readonly|get) +)*${word}\\s*[(:=<?]`,
      "m",
    );
    const isShared = isIn("py", user) && heirs.length > 0 && (heirs.includes(user) || files.includes(user)) &&
      repo.search(isKin, new RegExp(`class \\w+\\((?=[^)]*,\\s*\\w)[^)]*\\b${type}\\b|(?<!\\.)\\b${word}\\b`)).length >
        0;
    return !isShared && !/Mixin/.test(owner) && !heirs.some((file) => defined.test(repo.text(file)!));
  }
  const offered = new RegExp(
    name === "default"
      ? "\\bexport\\s+default\\b|\\bas default\\b"
      : isIn("py", user)
      ? `^(?:(?:async )?def |class )?${word}\\b`
      : `\\bexport\\s+(?:\\w+\\s+){1,3}${word}\\b|\\bexport\\s*\\{[^}]*\\b${word}\\s*[,}]|exports\\b.{0,3}\\b${word}\\b`,
    "m",
  );
  const isLoose = (file: string): boolean =>
    /node_modules\/.*\.c?js$/.test(file) && new RegExp(`\\b${word}\\b`).test(repo.text(file) ?? "");
  return !files.some((file) => offered.test(blanked(repo.text(file) ?? "", file)) || isLoose(file));
}

function likelyMeant(name: string, known: string[]): string {
  const [best] = known.filter((each) => distance(each.toLowerCase(), name.toLowerCase()) <= name.length / 4);
  return best ? `; did you mean ${best}?` : "";
}

function candidateOf(repo: Repo, file: string, use: Use, found: Absent): Candidate {
  const { what, name, owner, known, step, isForeign } = found;
  const isModule = what === "module";
  const { specifier, line } = use;
  const path = use.path.slice(0, step + 1);
  const isLoadable = specifier !== undefined && specifier !== GLOBALS && !path.includes(INSTANCE) && !use.mayBeType;
  // With the version that is asked for, what an upgrade takes away counts as new.
  const wanted = isForeign && specifier &&
    new RegExp(`"${escapeRegExp(specifier)}":.*`).exec(repo.text(join("package.json")) ?? "")?.[0];
  const title = isModule
    ? `${owner} is imported, but there is no such ${isIn("js", file) && !isForeign ? "file" : "module"}`
    : `${owner} has no ${what === "export" && specifier !== GLOBALS ? "export" : "member"} ${name}${
      likelyMeant(name, known)
    }`;
  return {
    file,
    line,
    category: `missing-${specifier === GLOBALS ? "member" : what}`,
    severity: use.mayBeType ? "Medium" : "High",
    title,
    anchor: `${isModule ? "" : name} ${what === "member" ? owner : specifier} ${wanted || ""}`,
    cause: isModule ? name : `${found.files[0] ?? owner} ${what === "member" ? owner : ""} ${name}`,
    method: isModule ? "git and the folder" : "text search",
    recheck: () => isModule ? moduleIsAbsent(repo, found) : nameIsAbsent(repo, file, found),
    trial: isLoadable ? { kind: "import", specifier, path } : undefined,
    fields: { isForeign },
  };
}

async function inventedIn(repo: Repo, links: Links, file: string): Promise<Candidate[]> {
  const found = new Map<string, Candidate>();
  for (const use of (await links.outline(file))?.uses ?? []) {
    const answer = await links.follow(file, use);
    if (answer.kind === "not installed") repo.count(NOT_INSTALLED, +!use.path.length);
    else if (answer.kind !== "unknown") repo.count("imported names and members", 1);
    if (answer.kind !== "absent") continue;
    // The runtime has no types, and a package's may come from another.
    const mayBeType = use.mayBeType || (answer.what === "export" && use.path.includes(INSTANCE) && isIn("js", file));
    if (mayBeType && answer.isForeign && !answer.files.some((each) => /\.d\.[cm]?ts$/.test(each))) continue;
    const candidate = candidateOf(repo, file, use, answer);
    if (!found.has(candidate.cause!)) found.set(candidate.cause!, candidate);
  }
  return [...found.values()];
}

const NOT_INSTALLED = "imports of packages that are not installed";

/** What is missing from a package or the runtime, and JavaScript's missing files, are the dependency audit's. */
export async function invented(repo: Repo, side: "dependencies" | "project", counts = true): Promise<Candidate[]> {
  const links = linksOf.get(repo) ?? linksOf.set(repo, new Links(repo)).get(repo)!;
  const files = repo.sources("js", "py").filter((file) => !SHOWN.test(file) && !/\.d\.[cm]?ts$/.test(file));
  const look = (): Promise<Candidate[]> => checkFiles(repo, "invented", files, (file) => inventedIn(repo, links, file));
  const all = await (counts ? look() : repo.uncounted(look));
  return all.filter(({ file, category, fields }) =>
    (fields!.isForeign || (category === "missing-module" && isIn("js", file))) === (side === "dependencies")
  ).map((candidate) => ({ ...candidate, fields: undefined }));
}
