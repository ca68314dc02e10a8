/** One quick, unverified pass over the changed files and what they break. It advises and never blocks: exit 0, or 1 when no audit applies. */
import { command, type Context, JSON_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { relative, resolve } from "#kit/util/path.ts";
import { printable } from "#kit/util/quote.ts";
import { rootOf, warnerOf } from "../lib/audit/audit.ts";
import { auditNamed } from "../lib/gate/audits.ts";
import { byCause, sortAndSuppress } from "../lib/audit/verification.ts";
import { type Domain, DOMAINS } from "../lib/findings/findings.ts";
import { type Found, survey } from "../lib/gate/all_audits.ts";
import { openCache } from "../lib/gate/cache.ts";
import { changeSince } from "../lib/gate/change.ts";
import { readSettings } from "../lib/settings.ts";

const CODE = /\.(?:[cm]?[jt]s|[jt]sx|py)$/;

/** An audit is loaded only when a changed file concerns it. */
const CONCERNS: Record<Domain, RegExp[]> = {
  dependency_audit: [
    CODE,
    /(?:^|\/)(?:package\.json|pyproject\.toml|Cargo\.toml|go\.mod|Gemfile|[^/]*\.gemspec)$|requirements.*\.(?:txt|in)$/,
  ],
  contract_drift: [CODE, /(?:openapi|swagger).*\.(?:json|ya?ml)$|\.(?:graphqls?|gql)$/i],
  agentic_reliability: [CODE, /SKILL\.md$|(?:^|\/)(?:agents|commands)\/.*\.md$/i],
  assertion_audit: [CODE, /_test\.go$|\.rs$/],
};

/** A file that is named with `--file` counts as new. */
function changeOf(root: string, { value, values, cwd }: Context): ReturnType<typeof changeSince> {
  const files = new Set(values("file").map((file) => relative(root, resolve(cwd, file))));
  return files.size ? { files, moved: new Map() } : changeSince(root, value("base"));
}

export const script = command({
  summary: "Gives quick, unverified advice on the changed files. It never blocks.",
  operands: "[root]",
  options: {
    "--base <ref>": "all changes since this branch was left, and not only the uncommitted ones",
    "--file <path>": "this file in place of the changed ones; may be repeated",
    "--online": "also look the packages of a changed manifest up",
    ...JSON_OPTION,
  },
  async run(context): Promise<number> {
    const root = rootOf(context);
    const settings = readSettings(root);
    const change = changeOf(root, context);
    const due = DOMAINS.filter((domain) =>
      [...change.files].some((file) => CONCERNS[domain].some((pattern) => pattern.test(file)))
    );
    const options: Context = {
      ...context,
      flag: (name) => name === "no-types" || (name === "offline" && !context.flag("online")),
    };
    const audits = await Promise.all(due.map(auditNamed));
    const { repo, found, all, unchecked } = await survey({
      root,
      audits,
      context: options,
      settings,
      cache: openCache(root, true),
      change,
    });
    // Beside what the change has broken elsewhere, all that is wrong in its own files is worth a word.
    const isAdvice = (each: Found): boolean =>
      !each.isRefuted && (found.includes(each) || change.files.has(each.candidate.file));
    const findings = byCause(
      sortAndSuppress(all.filter(isAdvice).map(({ finding }) => finding), repo, settings, warnerOf(context)).findings,
    );
    const files = repo.targets.filter((file) => change.files.has(file));
    context.report({
      version: 1,
      verdict: "advisory",
      verificationRan: false,
      files,
      domains: due,
      findings,
      unchecked,
    }, [
      due.length
        ? `Advice, unverified: ${findings.length} found in ${files.length} changed files`
        : "No changed file concerns an audit, so nothing was checked.",
      ...findings.map(({ evidence, severity, category, title }) =>
        printable(`${evidence} ${severity} ${category}: ${title}`)
      ),
      ...unchecked.map(({ file, why }) => printable(`not checked: ${file}: ${why}`)),
    ]);
    return due.length ? 0 : 1;
  },
});

runScriptIfMain(import.meta, script);
