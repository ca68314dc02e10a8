/** Looks at the guarded files, and works out which changes are accepted and which are held. It only reads. */
import { Call } from "#kit/engine/call.ts";
import { callsAsOf } from "#kit/engine/call_phases.ts";
import { stampOf } from "#kit/fs/file_stamp.ts";
import { exists } from "#kit/fs/files.ts";
import { type Environment, isInside } from "#kit/fs/real_path.ts";
import { includesPath } from "#kit/globs/path_patterns.ts";
import { DEFAULT_HOST } from "#kit/hosts/hosts.ts";
import { storeAccepted } from "#kit/project/accepted_files.ts";
import { fileKey, LOST } from "#kit/project/file_state.ts";
import { type HeldChange, heldChanges, standingChanges } from "#kit/project/held_changes.ts";
import { layoutAt } from "#kit/project/layout.ts";
import { closeCall, mayHaveChanged, type OpenCall } from "#kit/project/open_calls.ts";
import { hasSettingsAt, type Project } from "#kit/project/project.ts";
import { BETWEEN_CALLS, type SortedChange, weighChanges } from "#kit/project/weigh_changes.ts";
import { once } from "#kit/util/lazy.ts";
import { plural } from "#kit/util/text.ts";
import { type Finding, findingsIn } from "./findings.ts";
import { rootsOfCall, traceExtent } from "./suspects.ts";
import { noteHolder } from "#kit/project/holders.ts";
import { scan, settingsWatch, userWatches, type Watch, watchesOf } from "./watches.ts";

export interface Review {
  /** Every change that is held once this event is over, and those of them that the user has not heard of. */
  held: HeldChange[];
  fresh: HeldChange[];
  accepted: { path: string; how: string }[];
  problems: string[];
  /** In an order that is safe to interrupt: a call is closed only after what it may have changed is written down. */
  writes: (() => void)[];
}

/** A call may reach into any work tree, but looking at all their files would be slow. Only their settings can loosen a guard. */
export function watchesFor(call: Call, roots: string[]): Watch[] {
  const others = call.roots().filter((root) => !roots.includes(root) && hasSettingsAt(root));
  return [
    ...roots.filter(exists).flatMap((root) => watchesOf(call, root)),
    ...others.map(settingsWatch),
    ...userWatches(),
  ];
}

function cutTrace(project: Project, calls: OpenCall[]): SortedChange[] {
  const path = `${project.state}/trace`;
  const isCut = calls.some((call) => {
    const { trace, phase, v } = call;
    if (v !== 2 || !trace?.newest || phase === "open") return false;
    const size = stampOf(`${path}/${trace.newest}`)?.size ?? -1;
    return size < trace.size
      ? mayHaveChanged(project, call, `${path}/${trace.newest}`)
      : traceExtent(project).count < trace.count && mayHaveChanged(project, call, path);
  });
  return isCut ? [{ path, before: "whole", after: LOST, sort: "other" }] : [];
}

export function review(call: Call, mustLook: boolean): Review {
  const { project } = call;
  // Listed before the files are read, as only a look that begins after a call's end may close it.
  const listed = callsAsOf(call);
  const over = listed.filter(({ phase }) => phase !== "open");
  const result: Review = { held: [], fresh: [], accepted: [], problems: [], writes: [] };
  const calls = once(() => [...listed, ...callsAsOf(call).filter(({ id }) => !listed.some((each) => each.id === id))]);
  const earlier = standingChanges(project);
  if (!mustLook && listed.length + earlier.held.length + earlier.over.length + earlier.damaged.length === 0) {
    return result;
  }

  const roots = [...new Set([...rootsOfCall(call), ...over.flatMap(({ roots = [] }) => roots)])];
  const isDamaged = (path: string): boolean => earlier.damaged.some(({ id }) => id === fileKey(project.state, path));
  const scans = watchesFor(call, roots).map((watch) => {
    const found = scan(call, watch, earlier.damaged.length > 0);
    const waiting = earlier.held.map(({ path }) => path)
      .filter((path) => !watch.skips(path) && watch.places.some((place) => includesPath(place, path)))
      .filter((path) => watch.name === "settings" || !isInside(path, layoutAt(watch.root).settings));
    const paths = [...new Set([...found.touched, ...waiting])];
    return {
      ...found,
      watch,
      findings: findingsIn(call, watch, paths, { isKnown: found.isKnown, held: earlier.held }, calls),
    };
  });
  const isQuiet = scans.every(({ findings }) => findings.length === 0);
  // Read again after the calls: whoever has closed one meanwhile wrote down its changes first.
  const standing = isQuiet ? earlier : (calls(), standingChanges(project));
  const held = new Map(standing.held.map((change) => [change.path, change]));
  const hold = (change: HeldChange): void => {
    const known = held.get(change.path);
    if (JSON.stringify(known) === JSON.stringify(change)) return;
    if (known?.after !== change.after || (change.trips && !known.trips)) result.fresh.push(change);
    held.set(change.path, change);
    result.writes.push(() => heldChanges.replace(project, fileKey(project.state, change.path), change));
    result.writes.push(() => noteHolder(project, change.path));
  };
  result.writes.push(...standing.over);
  const done = new Set<string>();
  for (const { watch, findings: all, isComplete, save } of scans) {
    // Work trees share git's hooks and the user's settings.
    const findings = all.filter(({ path }) => !done.has(path) && done.add(path));
    const accept = ({ path, version }: Finding, how: string): void => {
      held.delete(path);
      if (how) result.accepted.push({ path, how });
      result.writes.push(() => storeAccepted(project, path, version));
    };
    const doubted = findings.filter(({ harmless }) => harmless === undefined)
      .map((finding) => ({ ...finding, wasHeld: isDamaged(finding.path) }));
    for (const finding of findings) if (finding.harmless !== undefined) accept(finding, finding.harmless);
    const weighed = doubted.length ? weighChanges(project, watch.root, doubted, calls(), standing.held) : [];
    weighed.forEach((each, index) => "held" in each ? hold(each.held) : accept(doubted[index], each.accepted));
    if (!isComplete) {
      result.problems.push(
        `integrity_guard watches only a part of the guarded files in ${call.show(watch.root)}: there are too many.`,
      );
    }
    if (save) result.writes.push(save);
  }
  for (const each of weighChanges(project, project.root, cutTrace(project, listed), listed, [])) {
    if ("held" in each) hold(each.held);
  }
  const replaced = new Set([...held.keys()].map((path) => fileKey(project.state, path)));
  result.writes.push(...earlier.damaged.filter(({ id }) => !replaced.has(id)).map(({ remove }) => remove));
  const damaged = earlier.damaged.length + over.filter(({ isDamaged }) => isDamaged).length;
  if (damaged) {
    result.problems.push(
      `integrity_guard has found ${plural(damaged, "damaged record")}, and has compared all guarded files anew.`,
    );
  }
  result.writes.push(...over.map(({ id }) => () => closeCall(project, id)));
  return { ...result, held: [...held.values()] };
}

/** For a script: writes down what has changed since the hooks last looked, and returns all that stands. */
export function lookNow(project: Project, env: Environment): HeldChange[] {
  const request = { ...DEFAULT_HOST.request("Script"), cwd: project.root };
  const call = new Call(DEFAULT_HOST, request, env, project);
  const found = review(call, true);
  keepReview(call, found);
  return found.held;
}

const MAX_NAMED = 5;

export function pathList(call: Call, changes: { path: string }[]): string {
  const rest = changes.length > MAX_NAMED ? ` and ${changes.length - MAX_NAMED} more` : "";
  return changes.map(({ path }) => path).sort().slice(0, MAX_NAMED).map((path) => call.show(path)).join(", ") + rest;
}

export function keepReview(call: Call, { accepted, fresh, writes }: Review): void {
  writes.forEach((write) => write());
  const hook = "integrity_guard";
  for (const how of new Set(accepted.map((each) => each.how))) {
    const note = `${pathList(call, accepted.filter((each) => each.how === how))} changed ${how}`;
    call.trace("change_accepted", { hook, note, ...how === BETWEEN_CALLS && { target: undefined } });
  }
  if (fresh.length) call.trace("change_held", { hook, note: pathList(call, fresh) });
}
