/** All four audits in one command, for a pull request. It writes no summary, so a cycle's books are left as they are. */
import { command, type Context, JSON_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { isFolder, replaceFile } from "#kit/fs/files.ts";
import { Refusal, Unreadable, UsageError } from "#kit/util/errors.ts";
import { resolve } from "#kit/util/path.ts";
import { printable } from "#kit/util/quote.ts";
import { audit as agentic } from "../lib/agentic/audit.ts";
import { audit as assertion } from "../lib/assertion/audit.ts";
import { GATE_OPTIONS, gateOf, linesOf, rootOf, warnerOf } from "../lib/audit/audit.ts";
import { annotationsOf, sarifOf } from "../lib/audit/code_hosts.ts";
import { byCause, sortAndSuppress } from "../lib/audit/verification.ts";
import { audit as contract } from "../lib/contract/audit.ts";
import { audit as dependency } from "../lib/dependency/audit.ts";
import { countsInWords } from "../lib/findings/summary.ts";
import { type Job, survey, verified } from "../lib/gate/all_audits.ts";
import { excusedBy } from "../lib/gate/baseline.ts";
import { openCache } from "../lib/gate/cache.ts";
import { type Change, changeSince } from "../lib/gate/change.ts";
import { applyFixes } from "../lib/gate/fixes.ts";
import { trier } from "../lib/gate/trials.ts";
import { SETTINGS } from "../lib/guarding.ts";
import { readSettings } from "../lib/settings.ts";
import { SHOWN } from "../lib/languages/language.ts";

const AUDITS = [dependency, contract, agentic, assertion];

/** A base that cannot be compared with is bad input, and must not exit as a finding does. */
function changeFrom(root: string, base: string | undefined): Change | undefined {
  try {
    return base === undefined ? undefined : changeSince(root, base);
  } catch (error) {
    throw error instanceof Refusal ? new Unreadable(error.message) : error;
  }
}

async function judge(job: Job, warn: (text: string) => void) {
  const { context, settings } = job;
  const surveyed = await survey(job);
  const { repo, found } = surveyed;
  const { findings: all, refuted } = await verified(found, context.flag("run") ? trier(repo, context.env) : undefined);
  const { findings: standing, suppressed } = sortAndSuppress(all, repo, settings, warn);
  const excused = excusedBy(job, surveyed, standing);
  const findings = standing.filter(({ id }) => !excused.has(id));
  return { ...surveyed, findings, refuted, suppressed, inBaseline: standing.length - findings.length };
}

async function run(context: Context): Promise<number> {
  const { flag, value, cwd } = context;
  const [gate, root, base, warn] = [gateOf(context), rootOf(context), value("base"), warnerOf(context)];
  if (flag("write-baseline") && (value("baseline") === undefined || base !== undefined)) {
    throw new UsageError("--write-baseline needs --baseline <file>, and the whole project rather than --base");
  }
  const bare = ["sarif", "baseline"].find((name) => value(name)?.startsWith("--"));
  if (bare) throw new UsageError(`--${bare} takes a file's name`);
  const sarif = value("sarif") === undefined ? undefined : resolve(cwd, value("sarif")!);
  if (sarif && isFolder(sarif)) throw new Unreadable(`${sarif} is a folder; --sarif takes the file to write`);
  const change = changeFrom(root, base);
  if (change?.files.has(SETTINGS)) warn(`${SETTINGS} has changed since the base; see what it excludes and suppresses`);
  const job = {
    root,
    audits: AUDITS,
    context,
    settings: readSettings(root),
    cache: openCache(root, !flag("no-cache")),
    change,
  };
  let result = await judge(job, warn);
  const confirmed = new Set(
    result.findings.filter(({ verification }) => verification === "confirmed").map(({ id }) => id),
  );
  const fixed = flag("fix")
    ? applyFixes(result.repo, result.found.filter(({ finding }) => confirmed.has(finding.id)), warn).map((
      { finding },
    ) => finding)
    : [];
  if (fixed.length) result = await judge({ ...job, change: changeFrom(root, base) }, () => {});
  const { old, examined, unchecked, refuted, suppressed, inBaseline, repo } = result;
  const shown = { findings: byCause(result.findings), unchecked };
  const unverified = shown.findings.filter(({ verification }) => verification === "unverified").length;
  const counts = {
    unverified,
    "at the base already": old,
    "in the baseline": inBaseline,
    suppressed: suppressed.length,
    "not checked": unchecked.length,
    "excluded by the settings": repo.files.length - repo.targets.length,
    "built or generated and skipped": repo.built.size,
    "in examples or templates, whose imports are not followed":
      repo.sources("js", "py").filter((file) => SHOWN.test(file)).length,
  };
  if (sarif) replaceFile(sarif, `${sarifOf("zeugnis", root, shown)}\n`);
  context.report({
    version: 1,
    base: change?.start,
    ...shown,
    refuted,
    suppressed,
    fixed,
    old,
    inBaseline,
    examined,
    builtFiles: repo.built.size,
  }, [
    ...fixed.map(({ evidence, category }) => printable(`fixed ${evidence} ${category}`)),
    ...flag("annotations") ? annotationsOf(root, shown) : linesOf(shown, Infinity),
    ...AUDITS.map(({ domain }) => `${domain} examined ${countsInWords(examined[domain]!)}`),
    `${shown.findings.length - unverified} ${change ? "new and " : ""}confirmed` +
    Object.entries(counts).filter(([, count]) => count).map(([words, count]) => `, ${count} ${words}`).join(""),
  ]);
  return gate(shown);
}

export const script = command({
  summary: "Runs zeugnis's four audits on one parse, on the whole project or on what a branch has brought.",
  operands: "[root]",
  options: {
    "--base <ref>": "report only what is new since the branch left this one",
    ...GATE_OPTIONS,
    "--baseline <file>": "leave out the findings that this file lists",
    "--write-baseline": "make that file, or take out of it what is mended; it never adds to one",
    "--sarif <file>": "also write the findings as SARIF",
    "--annotations": "print the findings as GitHub Actions annotations",
    "--fix": "mend a missing await, a stray only, and a renamed parameter in a docstring",
    "--run":
      "verify by running the project's code: load what is said to be missing, and try a weak test on broken code",
    "--no-cache": "neither read nor write the cache",
    ...Object.assign({}, ...AUDITS.map(({ options }) => options)),
    ...JSON_OPTION,
  },
  run,
});

runScriptIfMain(import.meta, script);
