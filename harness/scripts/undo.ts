/** Lists the uncommitted work that has been lost, and brings it back. */
import process from "node:process";
import { command, type Context, JSON_OPTION, ROOT_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { Call } from "#kit/engine/call.ts";
import { harnessOf } from "#kit/engine/registry.ts";
import { realPath } from "#kit/fs/real_path.ts";
import { DEFAULT_HOST } from "#kit/hosts/hosts.ts";
import { messageOf, Refusal, UsageError } from "#kit/util/errors.ts";
import { resolve } from "#kit/util/path.ts";
import { printable } from "#kit/util/quote.ts";
import { MAX_PAYLOAD_BYTES, readStdin } from "#kit/util/stdio.ts";
import { refusals } from "../lib/undo/agent_rights.ts";
import { causeOf, enqueue } from "../lib/undo/causes.ts";
import { treeOf } from "../lib/undo/folder.ts";
import { inventoryOf } from "../lib/undo/inventory.ts";
import { drain, keepQueued, takeIn } from "../lib/undo/keep.ts";
import { withLock } from "../lib/undo/lock.ts";
import { filesAmong, lastLoss, type LossRecord, lossRecords, type LostFile } from "../lib/undo/records.ts";
import { restore, type Restored } from "../lib/undo/restore.ts";
import { sweepCopies } from "../lib/undo/sweep.ts";

const LOCK_WAIT_MS = 70_000;
const MAX_RECORDS_SHOWN = 20;
const MAX_FILES_SHOWN = 8;

const count = (files: unknown[]): string => `${files.length} file${files.length === 1 ? "" : "s"}`;

function cut(lines: string[], max: number): string[] {
  return lines.length > max ? [...lines.slice(0, max), `  and ${lines.length - max} more`] : lines;
}

function describe({ id, at, by, top }: LossRecord, files: LostFile[], max: number, call: Call): string[] {
  const time = new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace("T", " ");
  const note = ({ unkept, object }: LostFile): string => unkept ? ` (no copy: ${unkept})` : object ? " (from git)" : "";
  const lines = files.map((file) => `  ${file.how.padEnd(11)} ${call.show(`${top}/${file.path}`)}${note(file)}`);
  return [`${id}  ${time}  ${count(files)}  ${printable(by ?? "between calls")}`, ...cut(lines, max)];
}

function locked(call: Call, work: () => void): void {
  if (!withLock(call.project.repository!, LOCK_WAIT_MS, work)) {
    throw new Refusal("another process is still taking copies");
  }
}

/** What is gone by now is noticed first. If that fails, as on a full disk, the earlier records still serve. */
function lookNow(call: Call, { err }: Context): boolean {
  try {
    locked(call, () => keepQueued(call, [treeOf(call)]));
    return true;
  } catch (error) {
    err(`undo: no new copies could be taken: ${printable(messageOf(error))}\n`);
    return false;
  }
}

/** `wasWatched`: there were copies of this work tree before this run. */
function list(call: Call, { flag, report }: Context, wasWatched: boolean): void {
  const repository = call.project.repository!;
  const { records, damaged } = lossRecords(repository);
  const shown = records.filter(({ kind }) => flag("all") || kind !== "change");
  const unkept = (inventoryOf(repository, treeOf(call))?.files ?? []).flatMap(({ path, unkept }) =>
    unkept ? [{ path, why: unkept }] : []
  );
  const [maxRecords, maxFiles] = flag("all") ? [Infinity, Infinity] : [MAX_RECORDS_SHOWN, MAX_FILES_SHOWN];
  const hidden = records.length - Math.min(shown.length, maxRecords);
  const losses = shown.map(({ id, at, by, top, kind, files }) => ({
    id,
    at: new Date(at).toISOString(),
    command: by,
    work_tree: top,
    kind,
    files: files.map(({ path, how, unkept }) => ({ path, how, no_copy: unkept })),
  }));
  const none = wasWatched
    ? "No loss of uncommitted work is on record."
    : "No copies had been taken of this work tree, so nothing is known of what it has lost.";
  report({ version: 1, losses, not_kept: unkept, damaged }, [
    ...shown.slice(0, maxRecords).flatMap((record) => describe(record, record.files, maxFiles, call)),
    shown.length ? `\`${call.riegel("undo <id> [path...]")}\` brings one back.` : none,
    ...hidden ? [`--all shows ${hidden} more, with edits and with files that a call set out to overwrite.`] : [],
    ...unkept.length
      ? ["There is no copy of:", ...cut(unkept.map(({ path, why }) => printable(`  ${path} (${why})`)), maxFiles)]
      : [],
    ...damaged.map((path) => `The record ${call.show(path)} is damaged, and left out.`),
  ]);
}

async function bringBack(call: Call, context: Context): Promise<number> {
  const { operands, flag, report, cwd } = context;
  const { records } = lossRecords(call.project.repository!);
  const [id, ...typed] = flag("last") ? ["", ...operands] : operands;
  const record = flag("last")
    ? lastLoss(records, treeOf(call))
    : records.find((each) => each.id === id.trim().toLowerCase());
  if (!record) {
    throw new Refusal(
      id ? `there is no loss with the id ${printable(id)}; \`undo\` lists them` : "no loss is on record",
    );
  }
  const paths = typed.map((path) => realPath(resolve(cwd, path), false));
  const stray = typed.find((_, at) => filesAmong(record, [paths[at]]).length === 0);
  if (stray !== undefined) throw new Refusal(`${record.id} holds nothing at ${printable(stray)}`);
  const files = filesAmong(record, paths);
  if (flag("dry-run")) {
    report(
      { version: 1, id: record.id, files: files.map(({ path }) => path) },
      describe(record, files, Infinity, call),
    );
    return 0;
  }
  const refused = await refusals(record, files, harnessOf(import.meta), call);
  let result!: Restored;
  locked(call, () => result = restore(record, files, refused, call));
  const { restored, unchanged, skipped, replaced } = result;
  try {
    locked(call, () => takeIn(call, record.top, restored));
  } catch {
    // The files are back, and the next look takes them in.
  }
  const show = (path: string): string => call.show(`${record.top}/${path}`);
  report({ version: 1, id: record.id, ...result }, [
    `Restored ${count(restored)} of ${record.id}${unchanged.length ? `; ${count(unchanged)} needed nothing` : ""}.`,
    ...cut(restored.map((path) => `  ${show(path)}`), MAX_FILES_SHOWN),
    ...replaced ? [`What that replaced is kept: \`${call.riegel(`undo ${replaced}`)}\``] : [],
    ...skipped.map(({ path, why }) => `Not restored: ${show(path)}: ${printable(why)}`),
  ]);
  return skipped.length ? 1 : 0;
}

export const script = command({
  summary: "Lists the uncommitted work that has been lost, or brings it back.",
  operands: "[id] [path...]",
  options: {
    "--last": "bring back the newest loss; all operands are then paths",
    "--dry-run": "only list the files that would come back",
    "--all": "list every record and file, mere edits too",
    "--keep": "only take the copies that hooks have asked for",
    "--ended": "with --keep: first read the payload of a call that has just ended from stdin",
    ...JSON_OPTION,
    ...ROOT_OPTION,
  },
  details: "It deletes nothing, keeps what it replaces, and leaves git's index, stash and refs alone.",
  run(context) {
    const { flag, operands, env, cwd } = context;
    const project = context.project();
    if (!project.repository) throw new Refusal("copies are kept only in a git repository");
    if (flag("ended") && !flag("keep")) throw new UsageError("--ended goes with --keep");
    if (flag("dry-run") && !flag("last") && operands.length === 0) {
      throw new UsageError("--dry-run goes with an id or --last");
    }
    const request = flag("ended")
      ? DEFAULT_HOST.parse(readStdin(MAX_PAYLOAD_BYTES) ?? "")
      : DEFAULT_HOST.request("Stop");
    const call = new Call(
      DEFAULT_HOST,
      { ...request, cwd: request.cwd ?? (context.value("root") ? project.root : cwd) },
      env,
      project,
    );
    if (flag("keep")) {
      if (flag("ended")) enqueue(project.repository, causeOf(call, Math.ceil(Date.now() - process.uptime() * 1000)));
      return drain(call);
    }
    const wasWatched = !!inventoryOf(project.repository, treeOf(call));
    const isCurrent = lookNow(call, context);
    if (flag("last") || operands.length) return bringBack(call, context);
    if (isCurrent) locked(call, () => sweepCopies(call));
    list(call, context, wasWatched);
    return isCurrent ? 0 : 1;
  },
});

runScriptIfMain(import.meta, script);
