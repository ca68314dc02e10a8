/** Retries in Python. */
import type { Candidate } from "../audit/candidates.ts";
import { parametersOf } from "../languages/python_signature.ts";
import { ownerOf } from "../faked/python_reading.ts";
import { fieldOf, namesOf, nodesIn, parentsOf, type PyNode } from "../languages/python.ts";
import {
  candidate,
  type Condition,
  type Exit,
  FAILURE,
  type Loop,
  loopCandidates,
  type Recursion,
  recursionCandidates,
  type Stretch,
} from "./retries.ts";

/** A file without any of this is not parsed. */
export const MAY_RETRY_PYTHON = /\bwhile\b|retr(?:y|ies)|attempt|backoff|\bexcept\b|status|\.ok\b|\bcount\(/i;

const LOOPS = ["while_statement", "for_statement"];
const ASSIGNMENTS = ["assignment", "augmented_assignment"];
const UNKNOWN: Condition = { text: "?", names: [] };

const dotted = (node: PyNode | undefined): string => namesOf(node).join(".");
const functionAround = (node: PyNode): PyNode | undefined =>
  parentsOf(node).find(({ type }) => type === "function_definition");
const within = (node: PyNode, outer: PyNode): PyNode[] =>
  [node, ...parentsOf(node)].slice(0, parentsOf(node).indexOf(outer) + 1);
const namesIn = (root: PyNode | undefined): string[] =>
  root
    ? nodesIn(root, ["identifier", "attribute"]).filter((node) => node === root || node.parent!.type !== "attribute")
      .map(dotted)
    : [];
const conditionOf = (node: PyNode): Condition => ({ text: node.text, names: namesIn(node) });
const targetOf = (node: PyNode): string => dotted(fieldOf(node, "left"));
const counts = (node: PyNode): boolean =>
  node.type === "augmented_assignment" || namesIn(fieldOf(node, "right")).includes(targetOf(node));

function conditionsOn(path: PyNode[]): Condition[] {
  // An `elif` has a condition of its own.
  return path.filter((_, at) => path[at - 1]?.type !== "elif_clause").flatMap((each) => {
    const condition = fieldOf(each, "condition");
    return condition ? [conditionOf(condition)] : /^(?:for_statement|case_clause)$/.test(each.type) ? [UNKNOWN] : [];
  });
}

/** An exception of another name may only steer the program. */
const catchesFailure = ({ type, text }: PyNode): boolean =>
  type === "except_clause" &&
  /^except\s*(?::|[^:]*(?:err|exc|timeout|fail|limit|unavailable|refused))/i.test(
    text.replace(/\b(?:Value|Cancelled)Error\b/g, ""),
  );

function stretchOf(node: PyNode, owner: string, counted: string[] = []): Stretch {
  const assignments = nodesIn(node, ASSIGNMENTS);
  const counters = [...counted, ...assignments.filter(counts).map(targetOf)];
  const derived = assignments.filter((each) =>
    fieldOf(each, "right")?.type.endsWith("operator") &&
    namesIn(fieldOf(each, "right")).some((name) => counters.includes(name) || /(?:time|now|monotonic)$/.test(name))
  );
  const timed = derived.filter((each) => /(?:time|now|monotonic)\(/.test(each.text)).map(targetOf);
  // What is worked out from the time that is left counts too.
  const further = assignments.filter((each) => namesIn(fieldOf(each, "right")).some((name) => timed.includes(name)));
  return {
    line: node.line,
    start: node.start,
    end: node.end,
    owner,
    calls: nodesIn(node, ["call", "yield"]).map((each) => each.type === "yield" ? "yield" : dotted(each)),
    counters: [...counters, ...[...derived, ...further].flatMap((each) => namesIn(fieldOf(each, "left")))],
    caught: [
      ...nodesIn(node, ["except_clause"]).flatMap(({ children }) => children.slice(0, -1).flatMap(namesIn)),
      ...namesIn(node).filter((name) => name.startsWith("errno.")),
    ]
      .map((name) => name.split(".").at(-1)!),
  };
}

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
        ? targetOf(node) !== flag
        : node.type === "call" && !/^_?exit$/.test(namesOf(node).at(-1)!)
    ) return [];
    if (node.type === "break_statement" && path.some(({ type }) => LOOPS.includes(type))) return [];
    const conditions = conditionsOn(path);
    if (node.type === "assignment" && fieldOf(node, "right")?.type !== "true") conditions.push(conditionOf(node));
    const handler = path.find(({ type }) => type === "except_clause");
    // Another handler beside it may go on retrying.
    if (handler && handler.parent!.children.filter(({ type }) => type === "except_clause").length > 1) {
      conditions.push(UNKNOWN);
    }
    const skips = !!attempt && attempt.end < node.start && nodesIn(attempt, ["continue_statement"]).length > 0;
    return [{
      conditions,
      inHandler: !!handler || node.type === "raise_statement",
      delivers: node.type === "return_statement" && node.children.length > 0,
      followsAttempt: skips || path.includes(attempt!),
    }];
  });
}

function loopOf(node: PyNode): Loop | undefined {
  const [condition, variable] = [fieldOf(node, "condition"), fieldOf(node, "left")?.text];
  const head = condition
    ? conditionOf(condition)
    : { text: `${variable} in ${fieldOf(node, "right")!.text}`, names: [] };
  const flag = /^not (\w*(?:succe|done|ok|pass|complete|result|respon|connected|sent)\w*)$/i.exec(head.text)?.[1];
  const kind = /attempt|retr(?:y|ies)|tries/i.test(head.text) && /[<>]|range\(/.test(head.text)
    ? "counted"
    : flag || /^(?:True|1)$| in (?:itertools\.)?count\(/.test(head.text) ||
        (condition && (FAILURE.test(head.text) || /tool_(?:use|calls)/.test(head.text)))
    ? "endless"
    : undefined;
  if (!kind) return undefined;
  const body = fieldOf(node, "body")!;
  const attempt = nodesIn(body, ["try_statement"], true).find(({ children }) => children.some(catchesFailure));
  const owner = functionAround(node);
  const mayBeNone = /\bOptional\b|\bNone\b/.test(fieldOf(owner, "return_type")?.text ?? "");
  const handled =
    attempt?.children.filter(({ type }) => type === "except_clause").flatMap((each) => nodesIn(each, ASSIGNMENTS)) ??
      [];
  return {
    ...stretchOf(node, ownerOf(node), variable ? [variable] : []),
    kind,
    head,
    catches: !!attempt,
    adapts: handled.some((each) =>
      !counts(each) && !/^(?:True|e|e(?:rr|xc)\w*)$/.test(fieldOf(each, "right")?.text ?? "")
    ),
    exits: exitsOf(node, flag, attempt),
    repeatsOn: nodesIn(body, ["continue_statement"], true).flatMap((each) => conditionsOn(within(each, node))),
    assigned: nodesIn(node, ASSIGNMENTS).flatMap((each) => namesIn(fieldOf(each, "left"))),
    isLast: fieldOf(owner, "body")?.children.at(-1) === node && !fieldOf(node, "alternative") && !mayBeNone,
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

function recursionsIn(fn: PyNode): Recursion[] {
  const [name, all] = [fieldOf(fn, "name")!.text, parametersOf(fn).map((each) => each.name)];
  const isMethod = all[0] === "self";
  const [own, parameters] = [isMethod ? `self.${name}` : name, all.slice(+isMethod)];
  if (!fieldOf(fn, "body")!.text.includes(`${own}(`)) return [];
  return nodesIn(fieldOf(fn, "body")!, ["call"], true).filter((call) => fieldOf(call, "function")!.text === own)
    .flatMap((call) => {
      const path = within(call, fn);
      const changed = fieldOf(call, "arguments")!.children.map((each, at) => ({
        parameter: fieldOf(each, "name")?.text ?? parameters[at],
        value: fieldOf(each, "value") ?? each,
      }))
        .filter(({ parameter, value }) => value.text !== parameter && value.text[0] !== "*");
      const handler = path.find(catchesFailure);
      const branch = handler ?? path.findLast(({ type }) => type === "if_statement");
      if (!branch) return [];
      return [{
        ...stretchOf(fn, name, changed.map(({ parameter }) => parameter)),
        line: call.line,
        inHandler: !!handler,
        conditions: conditionsOn(path),
        allConditions: nodesIn(fn, ["if_statement", "elif_clause"]).map((each) =>
          conditionOf(fieldOf(each, "condition")!)
        ),
        adapts: changed.some(({ parameter, value }) =>
          value.type !== "binary_operator" || !namesIn(value).includes(parameter)
        ) ||
          nodesIn(branch, ASSIGNMENTS).some((each) =>
            !counts(each) && (/[.?]/.test(targetOf(each)) || parameters.includes(targetOf(each)))
          ),
      }];
    });
}

export function pythonRetries(file: string, text: string, module: PyNode): Candidate[] {
  return nodesIn(module, [...LOOPS, "decorator", "function_definition"]).flatMap((node) => {
    if (node.type === "decorator") return decorated(file, text, node);
    if (node.type === "function_definition") {
      return recursionsIn(node).flatMap((call) => recursionCandidates(file, text, call));
    }
    const loop = loopOf(node);
    return loop ? loopCandidates(file, text, loop) : [];
  });
}
