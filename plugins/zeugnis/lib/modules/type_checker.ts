/** Asks the project's own TypeScript compiler for the members, exports and calls that only types can judge. */
import { createRequire } from "node:module";
import { git } from "#kit/git/process.ts";
import { findProject } from "#kit/project/project.ts";
import { isTrusted } from "#kit/project/trust.ts";
import { messageOf } from "#kit/util/errors.ts";
import { basename, dirname, join, relative } from "#kit/util/path.ts";
import { escapeRegExp } from "#kit/util/text.ts";
import type { Candidate } from "../audit/candidates.ts";
import { languageOf, SHOWN } from "../languages/language.ts";
import { EVERYTHING, type Repo } from "../languages/repo.ts";
import { foldersAround } from "./resolution.ts";

/** By the compiler's error codes. Its other errors are about types, and are the compiler's own business. */
const CATEGORIES: Record<number, string> = {
  2305: "missing-export",
  2724: "missing-export",
  2339: "missing-member",
  2551: "missing-member",
  2554: "signature-drift",
};

interface Diagnostic {
  code: number;
  start: number;
  length: number;
  messageText: unknown;
}

interface SourceFile {
  fileName: string;
  text: string;
}

/** The part of the compiler's interface that is used here. */
interface Compiler {
  sys: { readFile(path: string): string | undefined };
  getParsedCommandLineOfConfigFile(
    file: string,
    options: object,
    host: object,
  ): { options: object; fileNames: string[] };
  createCompilerHost(
    options: object,
  ): { readFile(path: string): string | undefined; fileExists(path: string): boolean };
  createProgram(files: string[], options: object, host: object): {
    getSourceFiles(): SourceFile[];
    getSemanticDiagnostics(file: SourceFile): Diagnostic[];
  };
  flattenDiagnosticMessageText(message: unknown, newline: string): string;
}

type Found = Omit<Candidate, "recheck">;

function errorsOf(repo: Repo, ts: Compiler, settings: string, wanted: Set<string>): Found[] {
  const { root, overlay } = repo;
  const host = {
    ...ts.sys,
    onUnRecoverableConfigFileDiagnostic(): never {
      throw new Error("it cannot be read");
    },
  };
  const { options, fileNames } = ts.getParsedCommandLineOfConfigFile(join(root, settings), {
    noEmit: true,
    incremental: false,
  }, host);
  if (!fileNames.some((path) => wanted.has(relative(root, path)))) return [];
  const files = ts.createCompilerHost(options);
  const { readFile, fileExists } = files;
  files.readFile = (path) => overlay.has(relative(root, path)) ? overlay.get(relative(root, path)) : readFile(path);
  files.fileExists = (path) =>
    overlay.has(relative(root, path)) ? files.readFile(path) !== undefined : fileExists(path);
  const program = ts.createProgram(fileNames, options, files);
  return program.getSourceFiles().filter(({ fileName }) => wanted.delete(relative(root, fileName))).flatMap(
    (source) => {
      const [file, errors] = [relative(root, source.fileName), program.getSemanticDiagnostics(source)];
      // Without one of its imports, a file's types are guesses.
      if (errors.some(({ code }) => code === 2307)) {
        return repo.unchecked(file, "the type checker cannot find one of its imports") ?? [];
      }
      repo.count("files type-checked", 1);
      return errors.filter(({ code }) => CATEGORIES[code]).flatMap(({ code, start, length, messageText }): Found[] => {
        const title = ts.flattenDiagnosticMessageText(messageText, "\n").split("\n")[0].replaceAll(`${root}/`, "");
        const name = source.text.slice(start, start + length);
        // These types are too wide or too narrow, and the member may well be there when the code runs.
        if (/on type '(?:\{\}|never|object|unknown|Window.*|typeof globalThis|ImportMeta|.* \| .*)'/.test(title)) {
          return [];
        }
        const line = source.text.slice(0, start).split(/\r\n?|\n/).length;
        const cause = code === 2554 ? undefined : title;
        return [{
          file,
          line,
          category: CATEGORIES[code],
          severity: code === 2554 ? "Medium" : "High",
          title,
          anchor: `${name} ${code}`,
          cause,
          fields: { name },
        }];
      });
    },
  );
}

/** The compiler of a folder, if it was installed there and did not come with the checkout. */
function compilerFor(repo: Repo, settings: string): string | undefined {
  const folder = foldersAround(settings).map((each) => join(each, "node_modules/typescript")).find((each) =>
    repo.has(`${each}/package.json`)
  );
  if (!folder) return undefined;
  const doubt = git(repo.root, ["ls-files", "--", dirname(folder)]) !== ""
    ? "git does not show that it was installed here"
    : !isTrusted(findProject(repo.root)) && "the project is not trusted";
  return doubt ? repo.unchecked(settings, `its compiler was not loaded, as ${doubt}`) : folder;
}

export async function typeErrors(repo: Repo): Promise<Candidate[]> {
  const wanted = new Set(
    repo.sources("js").filter((file) => /\.[cm]?tsx?$/.test(file) && !SHOWN.test(file) && !repo.isBuilt(file)),
  );
  // The deepest settings come first, as each file is judged once.
  const all = repo.files.filter((file) => /^tsconfig(?:\.app)?\.json$/.test(basename(file))).sort((a, b) =>
    b.length - a.length
  );
  const found: Found[] = [];
  for (const settings of all) {
    const folder = wanted.size ? compilerFor(repo, settings) : undefined;
    if (!folder) continue;
    const { errors, judged } = await repo.keep(`types\0${settings}\0${[...wanted].join()}`, () => {
      const left = new Set(wanted);
      repo.depend(EVERYTHING);
      for (const file of [...all, `${folder}/package.json`, "package-lock.json", "pnpm-lock.yaml", "yarn.lock"]) {
        repo.depend(file);
      }
      try {
        const errors = errorsOf(
          repo,
          createRequire(join(repo.root, "index.js"))(join(repo.root, folder)),
          settings,
          left,
        );
        return { errors, judged: [...wanted].filter((file) => !left.has(file)) };
      } catch (error) {
        return { errors: repo.unchecked(settings, `the type checker failed: ${messageOf(error)}`) ?? [], judged: [] };
      }
    });
    found.push(...errors);
    for (const file of judged) wanted.delete(file);
  }
  return found.map(({ fields, ...rest }) => ({
    ...rest,
    method: "text search",
    // What the code assigns somewhere is there at run time, whatever its types say.
    recheck: () =>
      rest.category !== "missing-member" ||
      !repo.search(
        (file) => languageOf(file)?.id === "js",
        new RegExp(`\\.${escapeRegExp(String(fields!.name))}\\s*=(?!=)`),
      ).length,
  }));
}
