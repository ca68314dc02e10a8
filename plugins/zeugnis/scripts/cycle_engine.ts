/** Plans and records the passes of a zeugnis cycle, within its bounds. */
import { appendFileSync, mkdirSync } from "node:fs";
import { command, type Context, runScriptIfMain } from "#kit/cli/command.ts";
import { readDocument } from "#kit/formats/json_documents.ts";
import { parse } from "#kit/formats/jsonc.ts";
import { type Infer, validate, withKnownSpelling } from "#kit/formats/schema.ts";
import { exists } from "#kit/fs/files.ts";
import { messageOf, Refusal } from "#kit/util/errors.ts";
import { dirname, resolve } from "#kit/util/path.ts";
import { readStdin } from "#kit/util/stdio.ts";
import { changeLedger, type Ledger, MODES, type Pass, readLedger } from "../lib/cycle/ledger.ts";
import { applyPass, entryFor, HARDEN, resultSchema } from "../lib/cycle/passes.ts";
import { auditAgain } from "../lib/gate/recheck.ts";
import { required, runVerb } from "../lib/cycle/script_support.ts";
import { auditOf, auditsOf, nextDomain, obstacles, passesLeft, stateOf } from "../lib/cycle/standing.ts";
import { type Domain, DOMAINS, isFixable } from "../lib/findings/findings.ts";
import { outputPath } from "../lib/output.ts";
import { BOUNDS, readSettings } from "../lib/settings.ts";

const REPORT = "reports/ZEUGNIS_CYCLE.md";
const MAX_RESULT_BYTES = 2 ** 22;

type Invocation = NonNullable<Ledger["invocation"]>;

function modeFrom({ value }: Context): Invocation["mode"] {
  const mode = MODES.find((each) => each === value("mode"));
  if (!mode && value("mode") !== undefined) throw new Refusal(`--mode must be fix or propose, not ${value("mode")}`);
  return mode;
}

/** The running invocation, or a new one. Options can tighten a running one's bounds, never widen them. */
function invocationOf(ledger: Ledger, root: string, context: Context, fresh = false): Invocation {
  const maxPasses = context.count("max-passes", BOUNDS.maxPasses.ceiling);
  const maxReopens = context.count("max-reopens", BOUNDS.maxReopens.ceiling);
  const running = fresh || ledger.invocation?.converged ? undefined : ledger.invocation;
  const settings = running ?? readSettings(root);
  return ledger.invocation = {
    after: running?.after ?? ledger.passes.length,
    mode: modeFrom(context) ?? running?.mode,
    maxPasses: Math.min(maxPasses ?? settings.maxPasses ?? BOUNDS.maxPasses.usual, running?.maxPasses ?? Infinity),
    maxReopens: Math.min(maxReopens ?? settings.maxReopens ?? BOUNDS.maxReopens.usual, running?.maxReopens ?? Infinity),
  };
}

function checkCap(ledger: Ledger): void {
  if (passesLeft(ledger) > 0) return;
  throw new Refusal(
    `This invocation has had its ${ledger.invocation!.maxPasses} passes. Report where it stands. ` +
      "When the user asks for another cycle, `start` gives that a cap of its own.",
  );
}

function plan(root: string, context: Context, fresh: boolean): Promise<unknown> {
  return changeLedger(root, (ledger) => {
    const invocation = invocationOf(ledger, root, context, fresh);
    const mode = invocation.mode ??= "propose";
    checkCap(ledger);
    const domain = nextDomain(ledger, auditsOf(root));
    return { passNumber: ledger.totalPasses + 1, domain, mode, maxPasses: invocation.maxPasses };
  });
}

function readResult(context: Context): Infer<typeof resultSchema> {
  const file = required(context, "pass-json");
  const value = file === "-" ? undefined : readDocument(resolve(context.cwd, file), MAX_RESULT_BYTES);
  try {
    return validate(resultSchema, withKnownSpelling(resultSchema, value ?? parse(readStdin(MAX_RESULT_BYTES) ?? "")));
  } catch (error) {
    throw new Refusal(`${file === "-" ? "stdin" : file}: ${messageOf(error)}`);
  }
}

function addLine(file: string, { passNumber, domain, mode, at, closed, outcomes = [] }: Pass, state: string): void {
  const kinds = [...new Set(outcomes.map(({ outcome }) => outcome))];
  const counts = kinds.map((kind) => `${outcomes.filter(({ outcome }) => outcome === kind).length} ${kind}`);
  const line = `- Pass ${passNumber}, ${at}, \`${domain}\` (${mode}): ${counts.join(", ") || "nothing new"}; ` +
    `${closed} closed; ${state}\n`;
  mkdirSync(dirname(file), { recursive: true });
  appendFileSync(file, exists(file) ? line : `# zeugnis cycle\n\n${line}`);
}

async function record(root: string, context: Context): Promise<unknown> {
  const result = readResult(context);
  const report = outputPath(root, REPORT);
  const admit = (ledger: Ledger): Invocation => {
    const invocation = invocationOf(ledger, root, context);
    if (result.domain !== HARDEN) {
      checkCap(ledger);
      if (result.mode === "fix" && invocation.mode === "propose") throw new Refusal("This invocation only proposes.");
    }
    return invocation;
  };
  const hasFixes = result.domain !== HARDEN && result.outcomes.some(({ outcome }) => outcome === "fixed");
  const before = hasFixes ? auditOf(root, result.domain) : undefined;
  if (before) {
    // A result that is refused must change nothing, not even the summary.
    const ledger = readLedger(root);
    admit(ledger);
    for (const each of result.outcomes) entryFor(each, result, ledger, before);
    await auditAgain(root, result.domain as Domain, context);
  }
  const { answer } = await changeLedger(root, (ledger) => {
    const invocation = admit(ledger);
    const pass = applyPass(ledger, result, auditOf(root, result.domain), invocation.maxReopens, before);
    const audits = auditsOf(root);
    const [notConvergedBecause, state] = [obstacles(ledger, audits), stateOf(ledger, audits)];
    const converged = invocation.converged = state === "converged";
    const shouldContinue = state === "continuing";
    const notFixed = pass.outcomes!.filter(({ outcome }) => outcome === "not fixed")
      .map(({ findingId }) => ({ findingId, why: ledger.findings[findingId].blockReason }));
    const { closed, fixOrDraftOutcomes } = pass;
    const { totalPasses } = ledger;
    const escalated = Object.keys(ledger.findings).filter((id) => ledger.findings[id].status === "escalated");
    const answer = { converged, totalPasses, shouldContinue, closed, fixOrDraftOutcomes, state, escalated };
    return { pass, answer: { ...answer, notFixed, notConvergedBecause } };
  }, ({ pass, answer }) => addLine(report, pass, answer.state));
  return answer;
}

/** Enters what the audit has, so that a finding is still known once a fix has taken it out of the summary. */
async function recheck(root: string, domain: string, context: Context): Promise<void> {
  await changeLedger(root, ({ findings }) => {
    for (const { id, category, severity, evidence, title, package: name } of auditOf(root, domain).confirmed) {
      findings[id] ??= {
        status: "open",
        domain,
        category,
        severity,
        evidence,
        title,
        package: name,
        reopenCount: 0,
        audited: true,
      };
    }
  });
  await auditAgain(root, domain as Domain, context);
}

/** What a pass in `--domain` has to deal with, and how. */
async function worklist(root: string, context: Context): Promise<unknown> {
  const domain = required(context, "domain");
  if (auditOf(root, domain).writtenAt === undefined || !DOMAINS.includes(domain as Domain)) {
    throw new Refusal(`${domain} has no summary: run its audit first`);
  }
  if (context.flag("recheck")) await recheck(root, domain, context);
  const [{ findings, invocation, passes }, audit] = [readLedger(root), auditOf(root, domain)];
  const handled = new Set(
    passes.slice(invocation?.after).flatMap(({ outcomes = [] }) => outcomes)
      .filter(({ outcome }) => outcome === "drafted" || outcome === "blocked").map(({ findingId }) => findingId),
  );
  const todo = audit.confirmed.filter(({ id }) =>
    findings[id]?.status !== "escalated" && !findings[id]?.resolution && !handled.has(id)
  ).map(({ id, severity, category, title, evidence, fixability }) => {
    const fixes = invocation?.mode === "fix" && fixability === "fixable" && isFixable(audit.domain, category);
    return { findingId: id, action: fixes ? "fix" : "draft", severity, category, title, evidence };
  });
  return { todo, unverified: audit.unverified.map(({ id }) => id), doubt: audit.doubt };
}

function resolveFinding(root: string, context: Context): Promise<unknown> {
  const [findingId, resolution] = [required(context, "finding-id"), required(context, "reason")];
  return changeLedger(root, ({ findings }) => {
    if (!findings[findingId]) throw new Refusal(`The ledger has no finding ${findingId}`);
    Object.assign(findings[findingId], { status: "closed", resolution, closedAt: new Date().toISOString() });
    return { findingId, status: "closed" };
  });
}

export const script = command({
  summary: "Runs a zeugnis cycle's books: start, plan-next-pass, worklist, record-pass-result; resolve is for a human.",
  operands: "<verb> [root]",
  options: {
    "--mode <mode>": "propose (the default) or fix",
    "--max-passes <n>": `passes for this invocation: ${BOUNDS.maxPasses.usual}, at most ${BOUNDS.maxPasses.ceiling}`,
    "--max-reopens <n>": `reopens before escalation: ${BOUNDS.maxReopens.usual}, at most ${BOUNDS.maxReopens.ceiling}`,
    "--domain <audit>": "worklist: the pass's audit",
    "--recheck": "worklist: first run the audit again, to see what the fixes have left",
    "--pass-json <file>": "record-pass-result: the result, or - for stdin",
    "--finding-id <id>": "resolve: the finding to close",
    "--reason <text>": "resolve: why",
  },
  run: (context) =>
    runVerb({
      start: (root) => plan(root, context, true),
      "plan-next-pass": (root) => plan(root, context, false),
      worklist,
      "record-pass-result": record,
      resolve: resolveFinding,
    }, context),
});

runScriptIfMain(import.meta, script);
