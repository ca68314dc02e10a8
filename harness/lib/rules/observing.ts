/** Writes to the ledger what the rules will ask it: runs, reads, skills, agents' answers, and what was let through. */
import type { Access } from "#kit/activity.ts";
import { addFact, type Fact, factsOf } from "#kit/evidence/ledger.ts";
import { runEffects, runsAmong } from "#kit/evidence/record_runs.ts";
import { readBytes } from "#kit/fs/files.ts";
import type { Call, Effect } from "#kit/hook.ts";
import { contentHash, quickHash } from "#kit/util/hash.ts";
import { basename, resolve } from "#kit/util/path.ts";
import { baselineId, baselinesOf } from "../changes/baselines.ts";
import { workTreeAround } from "../changes/bases.ts";
import { placesOf } from "./places.ts";
import { isRechecked, list, momentsOf, type Rule, textKindsOf } from "./rules.ts";

/** These show a file to the agent. A search shows too little of it. */
const PRINTERS = /^(?:cat|bat|batcat|less|more|nl|head|tail|sed|awk|glow)(?:'s redirection)?$/;

/** A skill or an agent may be named with or without its plugin's prefix. */
export function isNamed(wanted: string, name: string): boolean {
  const [a, b] = [wanted, name].map((each) => each.trim().replace(/^\//, ""));
  return a === b || a.endsWith(`:${b}`) || b.endsWith(`:${a}`);
}

export function fingerprintOf(path: string): string {
  const bytes = readBytes(path);
  return bytes ? contentHash(bytes).slice(0, 16) : "";
}

const note = (call: Call, fact: () => Fact): Effect => ({ run: () => addFact(call.project, call.session, fact()) });
const needed = (rules: Rule[], key: "ran" | "failed" | "read" | "skill" | "agent"): string[] =>
  rules.flatMap(({ needs }) => needs ? list(needs[key]).flat() : []);
const commandsOf = (rules: Rule[]): string[] => [...new Set([...needed(rules, "ran"), ...needed(rules, "failed")])];

/** The files that rules want read and that the call shows. One that the agent edits itself stays read. */
function readsIn(call: Call, rules: Rule[]): string[] {
  const names = needed(rules, "read").map((pattern) => basename(pattern.trim()));
  if (names.length === 0) return [];
  const isShown = ({ kind, by, path, step = 0, copiedTo, namesOnly }: Access): boolean => {
    if (call.kind === "read") return !copiedTo;
    if (call.kind === "write") {
      return factsOf(call.project, call.session).some((fact) =>
        fact.fact === "read" && fact.name === placesOf(call).nameOf(path) && fact.agent === call.agentId
      );
    }
    const run = call.shell.runs[step - 1];
    return kind === "read" && !namesOnly && PRINTERS.test(by) &&
      !call.changes.some(({ writers }) => writers?.includes(run)) &&
      (!run?.isCaptured ||
        call.shell.runs.some(({ program, fedBy }) => PRINTERS.test(program) && fedBy?.includes(run)));
  };
  const paths = call.details.file && !call.tool
    ? [resolve(call.cwd, call.details.file)]
    : call.accesses.filter((access) =>
      !access.tree && names.some((name) => name.includes("{") || name === basename(access.path)) && isShown(access)
    ).map(({ path }) => path);
  return paths.filter((path) => names.some((name) => name.includes("{") || name === basename(path)));
}

function skillIn({ dispatch }: Call, rules: Rule[]): string | undefined {
  const name = dispatch?.kind === "skill" ? dispatch.fullName ?? dispatch.name : undefined;
  return name && needed(rules, "skill").some((wanted) => isNamed(wanted, name)) ? name : undefined;
}

/** Whether any rule looks at what the session has changed. */
export const watchesSession = (rule: Rule): boolean =>
  isRechecked(rule) || momentsOf(rule).includes("stop") || (!!rule.changed && !rule.before);
export const waitsForStop = (rule: Rule): boolean =>
  isRechecked(rule) || momentsOf(rule).includes("stop") || textKindsOf(rule).includes("reply");

/** A baseline for each work tree that the call may be the first to change. */
async function baselineEffects(call: Call, rules: Rule[]): Promise<Effect[]> {
  const places = [
    ...call.changes.map(({ path }) => path),
    ...call.shell.runs.filter(({ effect }) => effect !== "none").flatMap(({ cwd }) => [cwd, call.cwd]),
    ...call.kind === "mcp" ? [call.cwd] : [],
  ];
  if (places.length === 0 || !rules.some(watchesSession)) return [];
  const tops = new Set([...new Set(places)].slice(0, 50).flatMap((path) => workTreeAround(call.project, path) ?? []));
  const due = [...tops].filter((top) => !baselinesOf(call).writtenAt(call.project, baselineId(top)));
  if (due.length === 0) return [];
  const { takeBaseline } = await import("../changes/session_changes.ts");
  return due.map((top) => ({ run: () => takeBaseline(call, top) }));
}

/** The calls that a rule has objected to, and that may go ahead all the same. */
const objected = new WeakSet<Call>();

/** The user and a project may each have a rule of one id, and what one lets through must not silence the other. */
const keyOf = (rule: Rule): string => `${rule.id} ${quickHash(JSON.stringify(rule))}`;

/** Effects run only if the call goes ahead. Whether a user who is asked lets it, only its end tells. */
export function letEffects(call: Call, rule: Rule, paths: string[] = [""]): Effect[] {
  if (!isRechecked(rule) && !rule.once) return [];
  objected.add(call);
  return paths.slice(0, 200).map((value) =>
    note(call, () => ({ fact: "let", name: keyOf(rule), value, call: call.id }))
  );
}

/** Without `path`: for anything. */
export function wasLetThrough(call: Call, rule: Rule, path?: string): boolean {
  const facts = factsOf(call.project, call.session);
  const hasEnded = (id?: string): boolean => facts.some((each) => each.fact === "ended" && each.call === id);
  return facts.some(({ fact, name, value, call: id }) =>
    fact === "let" && name === keyOf(rule) && (path === undefined || value === path) && hasEnded(id)
  );
}

export function needsEnd(call: Call, rules: Rule[]): boolean {
  return objected.has(call) || runsAmong(call, commandsOf(rules)).length > 0 || readsIn(call, rules).length > 0 ||
    !!skillIn(call, rules);
}

export async function beforeCall(call: Call, rules: Rule[]): Promise<Effect[]> {
  return [...await baselineEffects(call, rules), ...runEffects(call, commandsOf(rules))];
}

/** For the end of a tool call, a skill that the user types, a file that the host loads, and a subagent's end. */
export function afterEvent(call: Call, rules: Rule[]): Effect[] {
  const { event, agentId: agent, agentType = "" } = call;
  if (event === "SubagentStop") {
    const counts = call.turnEnd.lastMessage?.trim() &&
      needed(rules, "agent").some((wanted) => isNamed(wanted, agentType));
    return counts ? [note(call, () => ({ fact: "agent", name: agentType }))] : [];
  }
  const hasWorked = event !== "PostToolUseFailure";
  const skill = hasWorked && skillIn(call, rules);
  const wasLet = call.tool &&
    factsOf(call.project, call.session).some((fact) => fact.fact === "let" && fact.call === call.id);
  return [
    ...runEffects(call, commandsOf(rules)),
    ...(hasWorked ? readsIn(call, rules) : []).map((path) =>
      note(call, () => ({ fact: "read", name: placesOf(call).nameOf(path), value: fingerprintOf(path), agent }))
    ),
    ...skill ? [note(call, () => ({ fact: "skill", name: skill, agent }))] : [],
    ...wasLet ? [note(call, () => ({ fact: "ended", name: "", call: call.id }))] : [],
  ];
}
