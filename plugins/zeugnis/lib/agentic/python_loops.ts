/** Retries in Python. */
import type { Candidate } from "../audit/audit.ts";
import { fieldOf, namesOf, nodesIn, parentsOf, type PyNode } from "../languages/python.ts";
import { candidate, type Exit, type Loop, loopCandidates, recursionCandidates } from "./retries.ts";

/** A file without any of this is not parsed. */
export const MAY_RETRY_PYTHON =
  /\bwhile (?:True|1|not \w+):|retr(?:y|ies)|attempt|backoff|\bexcept\b.*:\n(?:.*\n){0,2}\s*return (?:await )?[\w.]+\(/i;

const LOOPS = ["while_statement", "for_statement"];

const functionAround = (node: PyNode): PyNode | undefined =>
  parentsOf(node).find(({ type }) => type === "function_definition");
const ownerOf = (node: PyNode): string => fieldOf(functionAround(node), "name")?.text ?? "this file";
const within = (node: PyNode, outer: PyNode): PyNode[] =>
  [node, ...parentsOf(node)].slice(0, parentsOf(node).indexOf(outer) + 1);

/** An exception of another name may only steer the program. */
const catchesFailure = ({ type, text }: PyNode): boolean =>
  type === "except_clause" && /^except\s*(?::|[^:]*(?:err|exc|timeout|fail|limit|unavailable|refused))/i.test(text);

function exitsOf(loop: PyNode, flag: string | undefined, attempt: PyNode | undefined): Exit[] {
  return nodesIn(fieldOf(loop, "body")!, [
    "return_statement",
    "raise_statement",
    "break_statement",
    "assignment",
    "call",
  ], true).flatMap((node) => {
    const path = within(node, loop);
    if (
      node.type === "assignment"
        ? fieldOf(node, "left")!.text !== flag
        : node.type === "call" && !/^_?exit$/.test(namesOf(node).at(-1)!)
    ) return [];
    if (node.type === "break_statement" && path.some(({ type }) => LOOPS.includes(type))) return [];
    const conditions = path.flatMap((each) =>
      fieldOf(each, "condition")?.text ?? (/^(?:for_statement|case_clause)$/.test(each.type) ? ["?"] : [])
    );
    if (node.type === "assignment" && fieldOf(node, "right")?.type !== "true") conditions.push(flag!);
    const handler = path.find(({ type }) => type === "except_clause");
    // Another handler beside it may go on retrying.
    if (handler && handler.parent!.children.filter(({ type }) => type === "except_clause").length > 1) {
      conditions.push("?");
    }
    const skips = !!attempt && attempt.end < node.start && attempt.text.includes("continue");
    const delivers = node.type === "return_statement" && node.children.length > 0;
    return [{
      conditions,
      inHandler: !!handler || node.type === "raise_statement",
      delivers,
      followsAttempt: skips || path.includes(attempt!),
    }];
  });
}

function loopOf(node: PyNode): Loop | undefined {
  const test = fieldOf(node, "condition")?.text ?? `${fieldOf(node, "left")!.text} in ${fieldOf(node, "right")!.text}`;
  const flag = /^not (\w*(?:succe|done|ok|pass|complete|result|respon)\w*)$/i.exec(test)?.[1];
  const kind = flag || /^(?:True|1)$/.test(test)
    ? "endless"
    : /attempt|retr(?:y|ies)|tries/i.test(test) && /[<>]|range\(/.test(test)
    ? "counted"
    : undefined;
  if (!kind) return undefined;
  const attempt = nodesIn(fieldOf(node, "body")!, ["try_statement"], true).find(({ children }) =>
    children.some(catchesFailure)
  );
  const owner = functionAround(node);
  const mayBeNone = /\bOptional\b|\bNone\b/.test(fieldOf(owner, "return_type")?.text ?? "");
  const isLast = fieldOf(owner, "body")?.children.at(-1) === node && !fieldOf(node, "alternative") && !mayBeNone;
  return {
    line: node.line,
    start: node.start,
    end: node.end,
    owner: ownerOf(node),
    kind,
    catches: !!attempt,
    exits: exitsOf(node, flag, attempt),
    isLast,
  };
}

/** tenacity and backoff never stop unless they are told when. */
function decorated(file: string, text: string, node: PyNode): Candidate[] {
  const name = namesOf(node).join(".");
  const isTenacity = name === "tenacity.retry" ||
    (name === "retry" && /^from tenacity import (?:.*|\([^)]*)\bretry\b/m.test(text));
  const limit = isTenacity
    ? "stop"
    : /^backoff\.on_(?:exception|predicate)$/.test(name)
    ? "max_tries or max_time"
    : undefined;
  const given = nodesIn(node, ["keyword_argument", "dictionary_splat"]).map((each) =>
    fieldOf(each, "name")?.text ?? "stop"
  );
  if (!limit || given.some((each) => /^(?:stop|max_tries|max_time)$/.test(each))) return [];
  const at = { line: node.line, owner: fieldOf(fieldOf(node.parent, "definition"), "name")!.text };
  return [
    candidate(
      file,
      at,
      `is retried for ever: @${name} has no ${limit}`,
      () => !/\b(?:stop|max_tries|max_time)\s*=/.test(node.text),
    ),
  ];
}

function recursive(file: string, handler: PyNode): Candidate[] {
  const owner = functionAround(handler);
  const parameters = fieldOf(owner, "parameters")?.children.map(({ text }) => text.split(/[\s:=]/)[0]) ?? [];
  const isMethod = parameters[0] === "self";
  const same = `${isMethod ? "self." : ""}${ownerOf(handler)}(${parameters.slice(+isMethod).join()})`;
  const again = nodesIn(handler, ["call"], true).some(({ text }) => text.replace(/\s/g, "") === same);
  const decides =
    nodesIn(handler, ["if_statement", "assignment", "augmented_assignment", "conditional_expression"]).length > 0;
  return again && !decides
    ? recursionCandidates(file, { line: handler.line, owner: ownerOf(handler) }, owner!.text)
    : [];
}

export function pythonRetries(file: string, text: string, module: PyNode): Candidate[] {
  return nodesIn(module, [...LOOPS, "decorator", "except_clause"]).flatMap((node) => {
    if (node.type === "decorator") return decorated(file, text, node);
    if (node.type === "except_clause") return recursive(file, node);
    const loop = loopOf(node);
    return loop ? loopCandidates(file, text, loop) : [];
  });
}
