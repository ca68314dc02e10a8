/** Plants defects in a clone of a repository, and counts those that `audit --base` finds. */
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { command, JSON_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { peek, replaceFile } from "#kit/fs/files.ts";
import { git } from "#kit/git/process.ts";
import { Refusal } from "#kit/util/errors.ts";
import { sha256 } from "#kit/util/hash.ts";
import { join, resolve } from "#kit/util/path.ts";
import { lineAt } from "#kit/util/text.ts";
import { PLANTS } from "./lib/bench/plants.ts";
import { SOURCE_ROOT } from "./lib/source.ts";

const TEST_FILE = /[._](?:test|spec)\.\w+$|(?:^|\/)test_[^/]*\.py$/;
const NOT_SOURCE =
  /(?:^|\/)[._]*(?:tests?|t|e2e|examples?|docs?\w*|samples?|demos?|templates?|fixtures?|vendor|dist|mocks?|bench\w*|archive|skills)_*\//i;
const NOT_TESTS = /(?:^|\/)_*(?:fixtures?|vendor|dist|templates?)_*\//;
/** A finding may cite the head of the function, the test or the class around a defect. */
const LINES_AROUND = 2;

interface Planted {
  kind: string;
  file: string;
  first: number;
  last: number;
}

/** A file takes one defect. Hashes choose the files and the sites, so the same commit gets the same defects. */
function plantIn(root: string, each: number): Planted[] {
  const files = git(root, ["ls-files", "-z"])!.split("\0");
  const planted: Planted[] = [];
  for (let round = 0; round < each; round++) {
    for (const { kind, files: fits, inTests, site, edit } of PLANTS) {
      const rank = (text: string): number => Number.parseInt(sha256(`${kind} ${round} ${text}`).slice(0, 8), 16);
      const free = files.filter((file) =>
        fits.test(file) && TEST_FILE.test(file) === inTests && !(inTests ? NOT_TESTS : NOT_SOURCE).test(file)
      )
        .filter((file) => !planted.some((other) => other.file === file)).map((file) => ({ file, order: rank(file) }))
        .sort((a, b) => a.order - b.order);
      for (const { file, order } of free) {
        const text = peek(join(root, file), 2 ** 18) ?? "";
        // A doc comment's example is no code, though its tags are a place for a defect.
        const isLive = ({ index }: RegExpExecArray): boolean =>
          kind === "renamed parameter" || text.lastIndexOf("/**\n", index) <= text.lastIndexOf("*/", index);
        const sites = [...text.matchAll(site)].filter(isLive).map((match) => ({
          match,
          now: edit(match, order >> 8 & 255),
        })).filter((
          { now },
        ) => now !== undefined);
        const { match, now } = sites[order % sites.length] ?? {};
        if (!match) continue;
        const edited = text.slice(0, match.index) + now + text.slice(match.index + match[0].length);
        replaceFile(join(root, file), edited);
        planted.push({
          kind,
          file,
          first: lineAt(edited, match.index),
          last: lineAt(edited, match.index + now!.length),
        });
        break;
      }
    }
  }
  return planted;
}

function placesFound(root: string, program: string): string[] {
  const { stdout, stderr, status } = spawnSync("node", [program, root, "--base", "HEAD", "--offline", "--json"], {
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  if (status !== 0) throw new Refusal(`the audit failed: ${stderr}`);
  const findings: { evidence: string; alsoAt?: string[]; verification: string }[] = JSON.parse(stdout).findings;
  return findings.filter(({ verification }) => verification === "confirmed").flatMap((
    { evidence, alsoAt = [] },
  ) => [evidence, ...alsoAt]);
}

export const script = command({
  summary: "Plants defects in a clone of each repository, and counts those that zeugnis finds.",
  operands: "<repository...>",
  options: {
    "--each <n>": "defects of each kind and language in a repository; 2 unless given",
    "--audit <file>": "the built audit.js; by default the one in dist/",
    ...JSON_OPTION,
  },
  run({ operands, cwd, count, value, report }): void {
    const program = resolve(cwd, value("audit") ?? join(SOURCE_ROOT, "dist/plugins/zeugnis/scripts/audit.js"));
    const results = operands.flatMap((repository) => {
      const root = mkdtempSync(join(tmpdir(), "riegel-planted-"));
      try {
        if (git(cwd, ["clone", "-q", "--shared", "--", repository, root]) === undefined) {
          throw new Refusal(`git cannot clone ${repository}`);
        }
        const planted = plantIn(root, count("each", 100) ?? 2);
        const places = placesFound(root, program).map((place) => /^(.*):(\d+)/.exec(place)!);
        return planted.map(({ kind, file, first, last }) => ({
          repository,
          kind,
          at: `${file}:${first}`,
          isFound: places.some(([, where, line]) =>
            where === file && +line >= first - LINES_AROUND && +line <= last + LINES_AROUND
          ),
        }));
      } finally {
        rmSync(root, { recursive: true, force: true });
      }
    });
    const tally = (name: string, own: typeof results): string =>
      `${name}: ${own.filter(({ isFound }) => isFound).length} of ${own.length}`;
    const kinds = [...new Set(results.map(({ kind }) => kind))];
    report({ results }, [
      ...kinds.map((name) => tally(name, results.filter(({ kind }) => kind === name))),
      tally("all", results),
    ]);
  },
});

runScriptIfMain(import.meta, script);
