/**
 * Recognises Riegel's own scripts in a shell call, however they are started.
 *
 * ```ts
 * const [run] = readShell("harness/riegel allow_once 1a2b3c4d", { cwd, env }).runs;
 * riegelVerb(run)?.verb; // "allow_once"
 * ```
 */
import { peek } from "../fs/files.ts";
import { findUp, realPath } from "../fs/real_path.ts";
import { rootOfScript } from "../project/layout.ts";
import { isKnown, type Run } from "../shell/model.ts";
import { basename, dirname, join, resolve } from "../util/path.ts";
import type { Call } from "./call.ts";

const HARMLESS_VERBS = ["repair", "verify_install", "explain", "log", "hooks"];
/** These only start the program that follows them in the list of runs. */
const STARTERS = ["node", "tsx", "npx", "sh", "bash", "deno"];

function isRiegelPackage(folder: string): boolean {
  return /"name":\s*"riegel"/.test(peek(join(folder, "package.json")) ?? "");
}

export function riegelVerb({ program, path, args, cwd }: Run): { verb: string; args: string[] } | undefined {
  const launched = { verb: args[0] ?? "", args: args.slice(1) };
  if (program.startsWith("riegel") && /^riegel(?:$|\.[tj]s$|\.git|-[\d.]+\.tgz$|#)/.test(program)) return launched;
  if (program === "npm" && args.includes("start") && isKnown(cwd)) {
    const prefix = args.includes("--prefix") ? args[args.indexOf("--prefix") + 1] ?? "." : ".";
    const project = args.slice(args.indexOf("start") + 1).filter((arg) => !["--", "--prefix", prefix].includes(arg));
    return project.length && isRiegelPackage(resolve(cwd, prefix)) ? { verb: "install", args: project } : undefined;
  }
  if (!path.includes("/")) return undefined;
  const file = isKnown(cwd + path) ? realPath(resolve(cwd, path)) : path;
  const name = basename(file).replace(/\.[tj]s$/, "");
  if (name === "riegel") return launched;
  if (basename(dirname(file)) !== "scripts") return undefined;
  const ours = rootOfScript(`/${file}`) !== undefined ||
    (isKnown(file) && findUp(dirname(file), isRiegelPackage) !== undefined);
  if (!ours) return undefined;
  return name === "bin" ? launched : { verb: name === "start" && args.length ? "install" : name, args };
}

/**
 * Whether a call provably changes nothing, Riegel's own harmless scripts aside.
 * With `needs` set to "repairs", it must also run one of those.
 */
export function onlyReadsOrRepairs(call: Call, needs?: "repairs"): boolean {
  if (call.kind !== "shell") return !needs && call.kind === "read";
  try {
    const { runs, unknown } = call.shell;
    const harmless = (run: Run | undefined): boolean => !!run && HARMLESS_VERBS.includes(riegelVerb(run)?.verb ?? "");
    const starts = (index: number): boolean =>
      STARTERS.includes(runs[index]?.program) && (harmless(runs[index + 1]) || starts(index + 1));
    return unknown.length === 0 && call.changes.length === 0 && (!needs || runs.some(harmless)) &&
      runs.every((run, index) => run.effect === "none" || harmless(run) || starts(index));
  } catch {
    return false;
  }
}
