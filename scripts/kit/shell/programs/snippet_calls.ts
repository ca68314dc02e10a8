/** The library calls of Python, JavaScript, Perl, Ruby and PHP that touch files or run commands. */
import { type AccessDetail, isKnown, type RunRecorder, UNKNOWN } from "../model.ts";
import { joined, type Value } from "./snippet_tokens.ts";

const WRITES = /^(?:(?:write|append)(?:Text)?File|createWriteStream|truncate|outputFile|writeJson|file_put_contents)$/;
const READS = /^(?:read(?:Text)?File|createReadStream|file_get_contents|readfile|readJson|dotenv_values)$/;
const DELETES = /^(?:unlink|rm|rmdir|remove|rm_f|rmtree|rm_rf|rm_r|remove_tree|rimraf|emptyDir)$/;
const COPIES = /^(?:copyFile|copyfile|copy2?|copytree|cp|cp_r|symlink)$/;
const MOVES = /^(?:rename|move|mv)$/;
const RUNS = /^(?:(?:exec|execFile|spawn)Sync|popen|shell_exec|passthru|getoutput|check_call|check_output|Popen)$/;
/** A regex or a database has an `exec` too, so these count only on their own or from a module that starts processes. */
const MAY_RUN = /^(?:system|exec|execFile|spawn|run|call)$/;
const PROCESS_MODULE = /^(?:os|subprocess|sp|cp|(?:node:)?child_?[pP]rocess|Kernel)$/;

export interface Invocation {
  name: string;
  /** The name before the dot, such as `os`; undefined when there is no dot. */
  owner: string | undefined;
  /** The value before the dot. */
  receiver: Value;
  args: Value[];
  /** The names among the arguments, such as `recursive`. */
  mentions: string[];
}

/** `written` describes whatever text the snippet writes. */
export interface Effects {
  does: RunRecorder;
  written: AccessDetail;
  /** The folder that the snippet has changed to. */
  cwd: string;
}

function openedPath({ receiver, args }: Invocation): { path: string; writes: boolean } {
  const words = args.map(joined);
  // Perl: open(HANDLE, ">", path) or open(HANDLE, ">path").
  const perl = /^\s*(\+?[<>]+)\s*(.*)/s.exec(words[1] ?? "");
  const isMethod = joined(receiver) !== UNKNOWN && /^[rwaxbt+]*$/.test(words[0] ?? "");
  const path = perl ? words[2] ?? perl[2] : isMethod ? joined(receiver) : words[0] ?? "";
  const modes = perl ? [perl[1]] : words.slice(isMethod ? 0 : 1);
  return { path, writes: modes.some((mode) => /^(?:[rbt]*[wax+][bt+]*|\+?>+|\+<)$/.test(mode)) };
}

function reportCommand({ name, args, mentions }: Invocation, { does, cwd }: Effects): void {
  const [first, second] = args;
  const launch = { cwd: mentions.includes("cwd") ? `${cwd}/${UNKNOWN}` : cwd };
  if (Array.isArray(first)) does.run(first, launch);
  else if (Array.isArray(second)) does.run([first, ...second], launch);
  else if (name === "system" && args.length > 1) does.run(args.flat(), launch);
  else if (first && first !== UNKNOWN) does.script(first, launch);
}

export function reportCall(call: Invocation, effects: Effects): void {
  const { does, written, cwd } = effects;
  const { owner = "", args } = call;
  const name = call.name.replace(/Sync$/, "");
  const at = (path: string): string => path === "" || path[0] === "/" || !isKnown(path[0]) ? path : `${cwd}/${path}`;
  const own = at(joined(call.receiver));
  const [first = "", second = ""] = args.map((arg) => at(joined(arg)));
  const ofClass = /^(?:File|IO|Bun)$/.test(owner);
  const startsProcesses = call.owner === undefined ||
    [owner, joined(call.receiver)].some((text) => PROCESS_MODULE.test(text));
  if (name === "chdir") effects.cwd = first;
  else if (name === "open" || name === "fopen" || (name === "new" && ofClass)) {
    const { path, writes } = openedPath(call);
    if (writes) does.write(at(path), written);
    else does.read(at(path));
  } else if (WRITES.test(name) || (ofClass && /write$/.test(name))) does.write(first, written);
  else if (READS.test(name) || (ofClass && /^(?:read|readlines|file)$/.test(name))) does.read(first);
  else if (/^write_(?:text|bytes)$/.test(name)) does.write(own, written);
  else if (/^read_(?:text|bytes)$/.test(name)) does.read(own);
  else if (args.length <= 1 && own !== UNKNOWN && /^(?:unlink|rmdir)$/.test(name)) does.remove(own);
  else if (isKnown(own) && /^(?:rename|replace)$/.test(name) && args.length === 1) does.run(["mv", "--", own, first]);
  else if (name === "remove" && !/^(?:os|Deno|fs|fse|FileUtils)$/.test(owner)) return;
  else if (DELETES.test(name) || (ofClass && name === "delete")) {
    does.remove(first, { tree: call.mentions.includes("recursive") || /tree|_rf?$|rimraf|emptyDir/.test(name) });
  } else if (COPIES.test(name) && args.length > 1) does.run(["cp", "-r", "--", first, second]);
  else if ((MOVES.test(name) || (name === "replace" && owner === "os")) && args.length > 1) {
    does.run(["mv", "--", first, second]);
  } else if (RUNS.test(call.name) || (MAY_RUN.test(name) && startsProcesses)) reportCommand(call, effects);
}
