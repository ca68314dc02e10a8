/**
 * The hook process: reads the host's payload on stdin, has the engine answer it, and exits.
 */
import process from "node:process";
import { Call } from "../engine/call.ts";
import { planEnd } from "../engine/call_end.ts";
import { answer } from "../engine/dispatch.ts";
import { ANSWERED, REGISTERED_FLAG } from "../engine/exit_status.ts";
import type { Host, Reply, Sample } from "../engine/host.ts";
import { type HookSet, judge } from "../engine/judge.ts";
import type { HookEntry } from "../engine/verdict.ts";
import { exists } from "../fs/files.ts";
import type { Environment } from "../fs/real_path.ts";
import { DEFAULT_HOST, hostNamed, senderOf } from "../hosts/hosts.ts";
import { enterInstall, installs, userFolderOf } from "../project/installs.ts";
import { layoutAt, STARTER } from "../project/layout.ts";
import { findProject, isInstalledAt } from "../project/project.ts";
import { isTrusted } from "../project/trust.ts";
import { childProcess } from "../util/lazy.ts";
import { join, resolve } from "../util/path.ts";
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
  return answer(senderOf(source ?? ""), source, entries, hookSet, env, event);
}

/** Under an install from elsewhere, a trusted project's own install judges, as it may have guards of its own. */
function handedOver(host: Host, source: string, event: string, via: string): Reply | undefined {
  const { env } = process;
  const project = findProject(process.cwd(), env[host.startFolderVariable]);
  const starter = join(project.root, STARTER);
  // In this install's own folder, or in another like it, the call would be handed on without end.
  if (exists(layoutAt(project.root).away)) return undefined;
  if (!isInstalledAt(project.root) || !exists(starter) || !isTrusted(project)) return undefined;
  const args = [starter, host.name, event, `--via=${via}`];
  const { status, stdout, stderr } = childProcess().spawnSync("/bin/sh", args, { input: source, encoding: "utf8" });
  // If it is broken, this install judges in its place.
  return status === ANSWERED || status === 2 ? { stdout, stderr, exitCode: status === 2 ? 2 : 0 } : undefined;
}

/** For a process that a registered line has started, with its arguments. */
function respondAs(
  args: string[],
  source: string | undefined,
  entries: HookEntry[],
  hookSet: HookSet,
  event?: string,
): Promise<Reply> | Reply {
  const option = (name: string): string | undefined => args.find((arg) => arg.startsWith(`--${name}=`))?.split("=")[1];
  const named = option("host");
  const host = named && named !== DEFAULT_HOST.name ? hostNamed(named) : senderOf(source ?? "");
  if (hookSet === "some") return answer(host, source, entries, hookSet, process.env, event);
  enterInstall(process.env, resolve(process.argv[1], "../../.."));
  const { away, user, home } = installs;
  const via = option("via") ?? `${away ? away === user ? "user" : "plugin" : "project"}-${named ?? DEFAULT_HOST.name}`;
  const handed = away && source && event ? handedOver(host, source, event, via) : undefined;
  if (handed) return handed;
  // Copilot and Cursor read Claude Code's files too, and run a line once for each file that has it.
  const readsOthers = /^(?:copilot|cursor)$/.test(host.name);
  const mayBeDoubled = readsOthers || option("via") ||
    (away ? user && away !== user : user || exists(join(home ?? userFolderOf(process.env), "trusted")));
  return answer(
    host,
    source,
    entries,
    hookSet,
    process.env,
    event,
    mayBeDoubled ? { name: via, mayRepeat: readsOthers && !named } : undefined,
  );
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
  const { stdout, stderr, exitCode } = await respondAs(args, input(), entries, hookSet, event);
  writeAll(1, stdout);
  writeAll(2, stderr);
  // The cache only saves time: without it the next call is slower, and no less guarded.
  if (keeper && event) await keepCode(entries, hookSet, event, keeper).catch(() => {});
  process.exit(exitCode === 0 && args.includes(REGISTERED_FLAG) ? ANSWERED : exitCode);
}
