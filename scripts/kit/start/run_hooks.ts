/**
 * The hook process: reads the host's payload on stdin, has the engine answer it, and exits.
 */
import process from "node:process";
import { Call } from "../engine/call.ts";
import { planEnd } from "../engine/call_end.ts";
import { answer } from "../engine/dispatch.ts";
import { ANSWERED, REGISTERED_FLAG } from "../engine/exit_status.ts";
import type { Reply, Sample } from "../engine/host.ts";
import { type HookSet, judge } from "../engine/judge.ts";
import type { HookEntry } from "../engine/verdict.ts";
import type { Environment } from "../fs/real_path.ts";
import { DEFAULT_HOST } from "../hosts/hosts.ts";
import { MAX_PAYLOAD_BYTES, readStdin, writeAll } from "../util/stdio.ts";

/** Judged, never run and never recorded. */
const WARM_UP_CALLS: Record<"shell" | "write" | "other", Sample> = {
  shell: {
    command:
      'cd "$PWD/a" && X=1 npx b --c 2>&1 | grep -n \'d\' | tail -1 >e; for f in *.g; do sed -i s/h/i/ "$f"; done\n' +
      'ls j; npm test -- --n; rm -rf k; git status; git commit -m "$(cat <<EOF\nl\nEOF\n)" || echo m',
  },
  write: { edit: "a", from: "b", to: "c" },
  other: { read: "a" },
};

/** `source` is undefined for a payload past the limit. */
export function respond(
  source: string | undefined,
  entries: HookEntry[],
  hookSet: HookSet,
  env: Environment,
  event?: string,
): Promise<Reply> {
  return answer(DEFAULT_HOST, source, entries, hookSet, env, event);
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
  const call = new Call(DEFAULT_HOST, DEFAULT_HOST.request(event, WARM_UP_CALLS[kind]), process.env);
  await judge(call, entries, hookSet);
  if (event === "PreToolUse" && hookSet === "all") await planEnd(call, entries);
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
