/** Workflow scripts whose findings nothing checks. */
import { chainOf, findAll, isCall, lineOf, type t } from "#kit/formats/js_ast.ts";
import type { Candidate } from "../audit/candidates.ts";

export const MAY_BE_WORKFLOW = /^export const meta\b[^]*\bagent\(/m;

export const FINDS =
  /^(?:find|detect|hunt|audit)(?:\W*$|\b.*\b(?:issues|bugs|problems|defects|vulnerabilities|violations|findings)\b)/i;
export const VERIFIES =
  /verif|validat|refut|confirm|re-?check|cross-?check|challenge|judge|critic|referee|skeptic|adversar|triage/i;

export function workflowCandidates(file: string, text: string, tree: t.File): Candidate[] {
  const textOf = (node: t.Node | undefined): string => node ? text.slice(node.start! + 1, node.end! - 1) : "";
  const phases = findAll(
    tree,
    (node) =>
      (isCall(node) && chainOf(node).join() === "phase") ||
      (node.type === "ObjectProperty" && chainOf(node.key)[0] === "phase"),
  )
    .map((node) => ({ node, name: textOf(isCall(node) ? node.arguments[0] : (node as t.ObjectProperty).value) }));
  const find = phases.find(({ name }) => FINDS.test(name));
  const agents = findAll(tree, (node) => isCall(node) && chainOf(node).join() === "agent");
  const verify = phases.find(({ name }) => VERIFIES.test(name));
  const checkers = agents.filter((call) =>
    call !== agents[0] && (VERIFIES.test(textOf(call)) || (verify && call.end! > verify.node.start!))
  );
  // A helper above may start the agents for both phases.
  const isShared = agents.some((call) => call.end! < (find?.node.start ?? 0)) && !!verify;
  if (!find || checkers.length || isShared) return [];
  return [{
    file,
    line: lineOf(find.node),
    category: "find-no-verify-wiring",
    severity: "High",
    title: `The phase ${JSON.stringify(find.name)} finds things, and no agent after it verifies them`,
    anchor: find.name,
    recheck: () => !text.split(/\bagent\(/).slice(2).some((rest) => VERIFIES.test(rest.split("\n")[0])),
  }];
}
