/** Takes agents' findings in, and weighs other agents' verdicts on them. */
import { isObject, validate } from "#kit/formats/schema.ts";
import { messageOf, Unreadable } from "#kit/util/errors.ts";
import { sha256 } from "#kit/util/hash.ts";
import { mask } from "#kit/util/secrets.ts";
import {
  AGENTIC_CATEGORIES,
  type Claim,
  type Domain,
  findingId,
  findingSchema,
  isFixable,
  locationOf,
} from "../findings/findings.ts";
import { contentOf, forget, record, recorded } from "../findings/hand_ins.ts";
import type { Repo } from "../languages/repo.ts";
import { citationCheck } from "../mutation/citation.ts";

const MAX_FINDINGS = 1000;
const MAX_FINDING_LENGTH = 8000;

const lineHash = (line: string): string => sha256(line.trim());

/** The cited line. Only the repository's own files can be cited. */
function opened(repo: Repo, evidence: string): string {
  const { file, line } = locationOf(evidence);
  const lines = repo.files.includes(file) ? repo.text(file)?.split("\n") : undefined;
  if (!lines) throw new Error(`${file} is not a readable file of this repository`);
  if (!lines[line - 1]?.trim()) throw new Error(`${evidence} is blank, or past the end of the file`);
  return lines[line - 1];
}

/** Throws what is wrong with it. Nothing is repaired. */
function checked(domain: Domain, repo: Repo, given: unknown): Claim {
  const text = JSON.stringify(given);
  if (text.length > MAX_FINDING_LENGTH) throw new Error(`it is longer than ${MAX_FINDING_LENGTH} characters`);
  const claim = validate(
    findingSchema,
    JSON.parse(text, (_, value) => typeof value === "string" ? mask(value) : value),
  );
  if (domain === "agentic_reliability" && !AGENTIC_CATEGORIES.includes(claim.category)) {
    throw new Error(`category: expected one of ${AGENTIC_CATEGORIES.join(", ")}`);
  }
  if (claim.fixability === "fixable" && !isFixable(domain, claim.category)) {
    throw new Error(`fixability: ${claim.category} is draft-only, so "advisory"`);
  }
  if (domain === "assertion_audit" && claim.toolSource !== "llm-reasoned" && claim.toolSource !== "real-tool") {
    throw new Error('toolSource: an agent\'s reasoning is "llm-reasoned", and a cited mutant "real-tool"');
  }
  for (const place of [claim.declaredLocation, claim.actualUsageLocation]) if (place) opened(repo, String(place));
  const { file } = locationOf(claim.evidence);
  if (typeof claim.quote === "string" && !mask(repo.text(file) ?? "").includes(claim.quote.trim())) {
    throw new Error(`quote: it is not in ${file}`);
  }
  return claim;
}

/** `document` is a list of findings, or an object that has one. */
export async function handIn(
  domain: Domain,
  repo: Repo,
  document: unknown,
  source: string,
  warn: (text: string) => void,
): Promise<void> {
  const list = isObject(document) ? document.findings : document;
  if (!Array.isArray(list)) throw new Unreadable(`${source}: expected a list of findings, or { "findings": [...] }`);
  if (list.length > MAX_FINDINGS) throw new Unreadable(`${source}: more than ${MAX_FINDINGS} findings`);
  const cited = citationCheck(repo.root);
  for (const [index, given] of list.entries()) {
    try {
      const line = opened(repo, validate(findingSchema, given).evidence);
      const said = checked(domain, repo, given);
      const claim = said.toolSource === "real-tool" ? await cited(said) : said;
      const id = findingId(domain, claim.category, locationOf(claim.evidence).file, `${line}\0${claim.title}`);
      record(repo.root, "findings", id, { domain, id, cited: lineHash(line), claim });
    } catch (error) {
      warn(`${source}: finding ${index + 1} is dropped: ${messageOf(error)}`);
    }
  }
}

/** Those whose cited line is still there, with the place that it has now. */
export function standingClaims(domain: Domain, repo: Repo): { claim: Claim & { id: string }; since: number }[] {
  return recorded(repo.root, "findings").filter((each) => each.domain === domain).flatMap(
    ({ id, cited, claim, at }) => {
      const { file, line } = locationOf(claim.evidence);
      const places = (repo.text(file)?.split("\n") ?? []).flatMap((text, index) =>
        lineHash(text) === cited ? [index + 1] : []
      );
      const now = places.sort((a, b) => Math.abs(a - line) - Math.abs(b - line))[0];
      if (!now) forget(repo.root, "findings", id);
      return now ? [{ claim: { ...claim, id, evidence: `${file}:${now}`, foundBy: "agent" }, since: at }] : [];
    },
  );
}

export interface Vote {
  by: string;
  /** How it was judged. */
  method: string;
  confirmed: boolean;
}

/**
 * Gives the verdicts that count for a finding: on the file as it is now, by an agent that started after `since`.
 * Such an agent cannot be the one that produced it.
 */
export function agentVotes(root: string): (id: string, file: string, since: number) => Vote[] {
  const started = new Map(recorded(root, "starts").map(({ agent, at }) => [agent, at]));
  const verdicts = recorded(root, "verdicts");
  return (id, file, since) =>
    verdicts.filter((each) =>
      each.id === id && (started.get(each.agent) ?? -1) > since && each.content === contentOf(root, file)
    )
      .map(({ agent, confirmed }) => ({ by: `agent:${agent}`, method: "agent", confirmed }));
}
