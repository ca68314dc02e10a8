/** One quick, unverified pass over the changed files. It advises and never blocks: exit 0, or 1 when no audit applies. */
import { command, type Context, JSON_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { git } from "#kit/git/process.ts";
import { Refusal } from "#kit/util/errors.ts";
import { relative, resolve } from "#kit/util/path.ts";
import { printable } from "#kit/util/quote.ts";
import { asFindings, type Audit, rootOf, sortAndSuppress } from "../lib/audit/audit.ts";
import type { Domain, Finding } from "../lib/findings/findings.ts";
import { Repo } from "../lib/languages/repo.ts";
import { readSettings } from "../lib/settings.ts";

const CODE = /\.(?:[cm]?[jt]s|[jt]sx|py)$/;

/** Each is loaded only when a changed file concerns it. */
const AUDITS: Record<Domain, [concerns: RegExp[], load: () => Promise<{ audit: Audit }>]> = {
  dependency_audit: [
    [
      CODE,
      /(?:^|\/)(?:package\.json|pyproject\.toml|Cargo\.toml|go\.mod|Gemfile|[^/]*\.gemspec)$|requirements.*\.(?:txt|in)$/,
    ],
    () => import("../lib/dependency/audit.ts"),
  ],
  contract_drift: [
    [CODE, /(?:openapi|swagger).*\.(?:json|ya?ml)$|\.(?:graphqls?|gql)$/i],
    () => import("../lib/contract/audit.ts"),
  ],
  agentic_reliability: [
    [CODE, /SKILL\.md$|(?:^|\/)(?:agents|commands)\/.*\.md$/i],
    () => import("../lib/agentic/audit.ts"),
  ],
  assertion_audit: [[/(?:test|spec).*\.(?:[cm]?[jt]s|[jt]sx|py)$/], () => import("../lib/assertion/audit.ts")],
};

function changedFiles(root: string, { value, values, cwd }: Context): string[] {
  if (values("file").length) return values("file").map((file) => relative(root, resolve(cwd, file)));
  const base = value("base");
  const untracked = git(root, ["ls-files", "-z", "--others", "--exclude-standard"]);
  if (untracked === undefined) throw new Refusal(`${root} is not in a git repository; name the files with --file`);
  const start = base && git(root, ["merge-base", "--end-of-options", base, "HEAD"])?.trim();
  if (base && !start) throw new Refusal(`git finds no common commit of HEAD and ${printable(base)}`);
  // Before the first commit, all that is staged is new.
  const changed = git(root, ["diff", "-z", "--name-only", "--relative", start || "HEAD", "--"]) ??
    git(root, ["ls-files", "-z"]);
  return `${changed}${untracked}`.split("\0").filter(Boolean);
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
    const repo = new Repo(root, { ...settings, only: changedFiles(root, context) });
    const due = Object.entries(AUDITS).filter(([, [concerns]]) =>
      repo.targets.some((file) => concerns.some((pattern) => pattern.test(file)))
    );
    const options: Context = { ...context, flag: (name) => name === "offline" && !context.flag("online") };
    const all: (Finding & { domain: Domain })[] = [];
    for (const [, [, load]] of due) {
      const { domain, find } = (await load()).audit;
      all.push(
        ...asFindings(domain, (await find(repo, options)).candidates).map((finding) => ({ ...finding, domain })),
      );
    }
    const { findings } = sortAndSuppress(all, repo, settings, (text) => context.err(`warning: ${printable(text)}\n`));
    const unchecked = repo.notChecked;
    context.report({
      version: 1,
      verdict: "advisory",
      verificationRan: false,
      files: repo.targets,
      domains: due.map(([name]) => name),
      findings,
      unchecked,
    }, [
      due.length
        ? `Advice, unverified: ${findings.length} found in ${repo.targets.length} changed files`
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
