/**
 * Runs all hooks of one event in one process: payload in, verdict out.
 *
 * ```ts
 * await dispatch(hooks, "all"); // node dispatch.js PreToolUse < payload.json
 * ```
 */
import process from "node:process";
import type { Environment } from "../fs/real_path.ts";
import { ANSWERED, REGISTERED_FLAG } from "../hosts/claude/hook_command.ts";
import { MAX_PAYLOAD_BYTES, parsePayload } from "../hosts/claude/payload.ts";
import { type Reply, replyTo } from "../hosts/claude/reply.ts";
import { messageOf, Refusal } from "../util/errors.ts";
import { excerpt } from "../util/quote.ts";
import { readStdin, writeAll } from "../util/stdio.ts";
import { Call } from "./call.ts";
import { enforce } from "./enforce.ts";
import { type Decision, GATES, type HookSet, judge } from "./judge.ts";
import type { HookEntry } from "./verdict.ts";

const MAX_CAUSE_LENGTH = 400;

/** Judged, never run and never recorded. */
const WARM_UP_CALLS = {
  shell: {
    tool_name: "Bash",
    tool_input: {
      command:
        'cd "$PWD/a" && X=1 npx b --c 2>&1 | grep -n \'d\' | tail -1 >e; for f in *.g; do sed -i s/h/i/ "$f"; done\n' +
        'ls j; npm test -- --n; rm -rf k; git status; git commit -m "$(cat <<EOF\nl\nEOF\n)" || echo m',
    },
  },
  write: { tool_name: "Edit", tool_input: { file_path: "a", old_string: "b", new_string: "c" } },
  other: { tool_name: "Read", tool_input: { file_path: "a" } },
};

/** The answer when no hook could be asked. Unknown is not clean, so a gate refuses. */
function unjudged(event: string, error: unknown, entries: HookEntry[], env: Environment): Reply {
  const hook = error instanceof Refusal ? "payload" : "dispatcher";
  const cause = excerpt(messageOf(error), MAX_CAUSE_LENGTH);
  const reason =
    `This call could not be checked: ${error instanceof Refusal ? "its payload is unusable, as " : ""}${cause}. ` +
    "Try it again, in smaller parts if it was large. If every call fails, the user can start Claude Code with RIEGEL_DISABLE=1.";
  const gated = GATES.includes(event) && entries.some(({ tier }) => tier === "compliance");
  const decision: Decision = {
    outcome: gated ? "deny" : "pass",
    objections: gated ? [{ hook, action: "deny", reason }] : [],
    failures: gated ? [] : [{ hook, cause }],
    overridden: [],
    notices: [],
    effects: [],
    consulted: [],
  };
  try {
    enforce(new Call({ hook_event_name: event }, env), decision);
  } catch (failure) {
    decision.notices.push(`Could not write the trace: ${messageOf(failure)}`);
  }
  return replyTo(event, decision);
}

/** `source` is undefined for a payload past the limit. */
export async function respond(
  source: string | undefined,
  entries: HookEntry[],
  hookSet: HookSet,
  env: Environment,
  event?: string,
): Promise<Reply> {
  try {
    if (source === undefined) throw new Refusal(`it is larger than ${MAX_PAYLOAD_BYTES / 2 ** 20} MB`);
    const call = new Call(parsePayload(source, event), env);
    event = call.event;
    const decision = await judge(call, entries, hookSet);
    enforce(call, decision);
    return replyTo(event, decision, call.payload.stop_hook_active === true);
  } catch (error) {
    return unjudged(event ?? "PreToolUse", error, entries, env);
  }
}

export interface CodeKeeper {
  kind: keyof typeof WARM_UP_CALLS;
  save(): void;
}

/** V8 compiles a function when it is first called, so the usual path is taken once before its code is saved. */
async function keepCode(
  entries: HookEntry[],
  hookSet: HookSet,
  event: string,
  { kind, save }: CodeKeeper,
): Promise<void> {
  await judge(new Call(parsePayload(JSON.stringify(WARM_UP_CALLS[kind]), event), process.env), entries, hookSet);
  save();
}

export async function dispatch(
  entries: HookEntry[],
  hookSet: HookSet,
  input = (): string | undefined => readStdin(MAX_PAYLOAD_BYTES),
  keeper?: CodeKeeper,
): Promise<void> {
  // Should anything below end the process early, that must not read as a pass.
  process.exitCode = 2;
  const args = process.argv.slice(2);
  const event = args.find((arg) => arg[0] !== "-");
  const { stdout, stderr, exitCode } = await respond(input(), entries, hookSet, process.env, event);
  writeAll(1, stdout);
  writeAll(2, stderr);
  // The cache only saves time: without it the next call is slower, and no less guarded.
  if (keeper && event) await keepCode(entries, hookSet, event, keeper).catch(() => {});
  process.exit(exitCode === 0 && args.includes(REGISTERED_FLAG) ? ANSWERED : exitCode);
}
