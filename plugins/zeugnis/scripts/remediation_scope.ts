/** Opens and closes the scope that edit_scope_guard holds a fix to. Exit 3: not fixable. Exit 4: an unsafe path. */
import { rmSync } from "node:fs";
import { command, type Context, runScriptIfMain } from "#kit/cli/command.ts";
import { createExclusive, isFolder, removeFile, statOf } from "#kit/fs/files.ts";
import { isInside, realPath } from "#kit/fs/real_path.ts";
import { Refusal, UsageError } from "#kit/util/errors.ts";
import { relative, resolve } from "#kit/util/path.ts";
import { readLedger } from "../lib/cycle/ledger.ts";
import { required, runVerb } from "../lib/cycle/script_support.ts";
import { auditsOf } from "../lib/cycle/standing.ts";
import { isFixable, locationOf } from "../lib/findings/findings.ts";
import { outputPath } from "../lib/output.ts";
import {
  budgetOf,
  editsLeft,
  MAX_EDIT_BUDGET,
  readScope,
  type RemediationScope,
  unsafety,
} from "../lib/scope/scope.ts";

const FILE = "remediation_scope.json";
const [NOT_FIXABLE, UNSAFE_PATH] = [3, 4];

class Declined extends Error {
  constructor(readonly exitCode: number, message: string) {
    super(message);
  }
}

function inProject(root: string, given: string, forTests: boolean, { operands, cwd }: Context): string {
  // The root may have been named through a link, as /tmp is on macOS.
  const named = resolve(cwd, operands[1] ?? ".");
  const path = resolve(root, given[0] === "/" && isInside(resolve(given), named) ? relative(named, given) : given);
  const why = unsafety(realPath(root), path, forTests);
  if (why) throw new Declined(UNSAFE_PATH, `${given} cannot be in a scope: ${why}`);
  return relative(root, path);
}

function save(root: string, fields: RemediationScope): RemediationScope {
  const scope = { version: 1 as const, ...fields, consumed: false, openedAt: Date.now() / 1000 };
  if (createExclusive(outputPath(root, FILE), `${JSON.stringify(scope, null, 2)}\n`)) return scope;
  throw new Refusal("A scope is open already. Close it first.");
}

function open(root: string, context: Context): RemediationScope {
  const findingId = required(context, "finding-id");
  const decline = (why: string): never => {
    throw new Declined(NOT_FIXABLE, `${findingId} ${why}`);
  };
  const audits = auditsOf(root);
  if (audits.some(({ unverified }) => unverified.some(({ id }) => id === findingId))) decline("is not verified yet");
  const entry = readLedger(root).findings[findingId];
  if (entry?.status === "escalated") decline("is escalated, and needs a human");
  const audit = audits.find(({ confirmed }) => confirmed.some(({ id }) => id === findingId));
  const found = audit?.confirmed.find(({ id }) => id === findingId);
  const domain = audit?.domain ?? entry?.domain ?? required(context, "domain");
  const category = found?.category ?? entry?.category ?? required(context, "category");
  const isAudit = audits.some((each) => each.domain === domain);
  if (!isAudit || !isFixable(domain, category) || found?.fixability === "advisory") {
    decline(`is ${category} in ${domain}, which may only be drafted`);
  }
  const given = context.value("file") ?? context.value("allowed-file") ??
    (found ? locationOf(found.evidence).file : required(context, "file"));
  const allowedFile = inProject(root, given, false, context);
  if (isFolder(resolve(root, allowedFile))) throw new Declined(UNSAFE_PATH, `${given} is a folder, not one file`);
  return save(root, { findingId, domain, category, allowedFile });
}

function openTests(root: string, context: Context): RemediationScope {
  const paths = (name: string, forTests: boolean): string[] => {
    required(context, name);
    return context.values(name).map((path) => inProject(root, path, forTests, context));
  };
  const [testRoots, sourcePaths] = [paths("test-root", true), paths("source", false)];
  const shared = testRoots.find((path) => sourcePaths.includes(path));
  if (shared) throw new Declined(UNSAFE_PATH, `${shared} cannot be both tests and source`);
  const editBudget = context.count("budget", MAX_EDIT_BUDGET);
  if (!editBudget) throw new UsageError("--budget is missing");
  const finding = {
    findingId: required(context, "finding-id"),
    domain: "mutation_harden",
    category: "surviving-mutant",
  };
  return save(root, { ...finding, testRoots, sourcePaths, editBudget, editsUsed: 0 });
}

function close(root: string): unknown {
  const file = outputPath(root, FILE);
  const answer: Record<string, unknown> = { closed: !!statOf(file, false) };
  try {
    const scope = readScope(root);
    if (scope) Object.assign(answer, { findingId: scope.findingId, edits: budgetOf(scope) - editsLeft(root, scope) });
  } catch (error) {
    // Closing is the way out of a broken scope too.
    if (!(error instanceof Refusal)) throw error;
    answer.unreadable = error.message;
  }
  removeFile(file);
  rmSync(outputPath(root, "scope-edits"), { recursive: true, force: true });
  return answer;
}

export const script = command({
  summary: "Sets where a zeugnis fix may write: open, open-tests, close.",
  operands: "<verb> [root]",
  options: {
    "--finding-id <id>": "the finding, or the lane of mutants",
    "--file <path>": "open: the one file, if not that of the finding's evidence",
    "--allowed-file <path>": "the same as --file",
    "--domain <audit>": "open: for a finding that is in no summary",
    "--category <name>": "open: likewise",
    "--test-root <path>": "open-tests: where tests may be written; may be repeated",
    "--source <path>": "open-tests: the code under test; may be repeated",
    "--budget <n>": `open-tests: how many edits, at most ${MAX_EDIT_BUDGET}`,
  },
  async run(context): Promise<number | void> {
    try {
      await runVerb({ open, "open-tests": openTests, close }, context);
    } catch (error) {
      if (!(error instanceof Declined)) throw error;
      context.err(`remediation_scope: ${error.message}\n`);
      return error.exitCode;
    }
  },
});

runScriptIfMain(import.meta, script);
