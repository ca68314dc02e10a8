/** Which files a run is about, as git knows them. Paths are relative to the project. */
import { statOf } from "#kit/fs/files.ts";
import { git } from "#kit/git/process.ts";
import { includesPath, pathSetOf } from "#kit/globs/path_patterns.ts";
import { Refusal } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import { JS_TEST_FILE, PYTHON_TEST_FILE } from "../languages/test_files.ts";
import { OUTPUT } from "../output.ts";
import type { Shard } from "./formats.ts";

const TEST_FOLDER = /(?:^|\/)(?:tests?|specs?|e2e|__(?:tests|mocks|snapshots|fixtures)__|fixtures|testdata)\//;
const CODE = /\.(?:[cm]?[jt]sx?|py)$/;

export interface Tracked {
  file: string;
  mode: string;
  size: number;
}

const isTest = (file: string): boolean =>
  JS_TEST_FILE.test(file) || PYTHON_TEST_FILE.test(file) || /[._-](?:self)?test\.[cm]?[jt]sx?$/.test(file);

/** Tests, and what only they use. */
export const servesTests = (file: string): boolean => isTest(file) || TEST_FOLDER.test(file);

function ask(root: string, args: string[]): string {
  const answer = git(root, ["--literal-pathspecs", ...args]);
  if (answer === undefined) throw new Refusal(`git ${args.slice(0, 4).join(" ")} failed in ${root}`);
  return answer;
}

const names = (output: string): string[] => output.split("\0").filter((name) => name && !name.startsWith(`${OUTPUT}/`));

export function trackedFiles(root: string, commit: string): Tracked[] {
  return ask(root, ["ls-tree", "-r", "-l", "-z", commit]).split("\0").filter(Boolean).map((line) => {
    const [mode, , , size] = line.split(/\s+/, 4);
    return { file: line.slice(line.indexOf("\t") + 1), mode, size: Number(size) || 0 };
  });
}

/** What is otherwise in the working tree than in `commit`: changed, deleted or new. */
export function differing(root: string, commit: string): string[] {
  // Unlike --name-only, --numstat leaves out a file that was merely touched.
  const changed = ask(root, [
    "-c",
    "diff.autoRefreshIndex=false",
    "diff",
    "--numstat",
    "--no-renames",
    "--relative",
    "-z",
    commit,
    "--",
  ]);
  return [
    ...names(changed.replace(/(^|\0)[\d-]+\t[\d-]+\t/g, "$1")),
    ...names(ask(root, ["ls-files", "--others", "--exclude-standard", "-z"])),
  ];
}

/** `pattern` is a file, a folder or a glob. */
export function matcher(root: string, pattern: string): (file: string) => boolean {
  const place = pathSetOf(pattern, root, root);
  return (file) => includesPath(place, join(root, file));
}

/** A file that is named is a test whatever it is called; in a folder, helpers are told from tests by their names. */
export function testsAmong(root: string, files: string[], testPaths: string[]): string[] {
  const found = testPaths.flatMap((pattern) => {
    const code = files.filter(matcher(root, pattern)).filter((file) => file === pattern || CODE.test(file));
    const named = code.filter((file) => /(?:test|spec)[^/]*$/.test(file) && isTest(file));
    const tests = named.length && !/[*?{]/.test(pattern) && !pattern.includes("__tests__") ? named : code;
    if (!tests.length) throw new Refusal(`--test ${pattern} matches no committed test file`);
    return tests;
  });
  return [...new Set(found)].sort();
}

export function isInTestPaths(root: string, { testPaths, files }: Shard, file: string): boolean {
  return !files.includes(file) &&
    (testPaths.length ? testPaths.some((path) => matcher(root, path)(file)) : servesTests(file));
}

/** The working tree's tests and their helpers, where they differ from the shard's commit. */
export function newTests(root: string, shard: Shard): string[] {
  return differing(root, shard.commit).filter((file) =>
    !shard.files.includes(file) && statOf(join(root, file), false)?.isFile() !== false &&
    (servesTests(file) || shard.testPaths.includes(file))
  ).sort();
}

/** The added or changed lines of each of `files`, since HEAD forked from `ref`. */
export function changedLines(root: string, ref: string, files: string[]): Record<string, number[][]> {
  const base = ref[0] === "-" ? undefined : git(root, ["merge-base", ref, "HEAD"])?.trim();
  if (!base) throw new Refusal(`--changed ${ref}: git finds no such commit in HEAD's history. Is the clone shallow?`);
  const diff = ["diff", "--no-color", "--no-ext-diff", "--no-textconv", "--relative", "-M"];
  const fields = ask(root, [...diff, "--name-status", "-z", base, "HEAD"]).split("\0");
  const wanted = new Set(files);
  const lines: Record<string, number[][]> = {};
  for (let at = 0; at < fields.length - 1;) {
    const paths = fields.slice(at + 1, at += /^[RC]/.test(fields[at]) ? 3 : 2);
    if (!wanted.has(paths.at(-1)!)) continue;
    const hunks = ask(root, [...diff, "-U0", "--inter-hunk-context=0", "--text", base, "HEAD", "--", ...paths]);
    const ranges = [...hunks.matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))? @@/gm)]
      .map(([, first, count = "1"]) => [+first, +first + +count - 1]).filter(([first, last]) => last >= first);
    if (ranges.length) lines[paths.at(-1)!] = ranges;
  }
  return lines;
}
