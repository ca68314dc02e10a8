/** Every program that a command starts, wherever it runs, and the cheap test of whether a guard's tables concern it. */
import type { Run, Shell } from "#kit/activity.ts";
import type { Place, Source } from "#kit/shell/model.ts";

export interface PlacedRun {
  run: Run;
  /** Undefined for the command's own shell. */
  place?: Place;
  /** The reading that it belongs to. */
  shell: Shell;
}

/** For program names, several to a key: `true`, or what one of the arguments must match. */
export type Index = Record<string, true | RegExp | ((run: Run) => boolean)>;

export function placedRuns(outermost: Shell): PlacedRun[] {
  return [outermost, ...outermost.inner ?? []].flatMap((shell) =>
    shell.runs.map((run) => ({ run, shell, place: "place" in shell ? shell.place as Place : undefined }))
  );
}

export const isOnThisMachine = ({ place }: Pick<PlacedRun, "place">): boolean => !place || place.kind === "script";

/** `npx` is given a package's name, and launchers have endings: `@railway/cli`, `knex.js`, `kafka-topics.sh`. */
export function nameOf({ program, path }: Run): string {
  if (program === "cli" && path[0] === "@") return path.slice(1, path.indexOf("/"));
  return program.replace(/(?:-cli)?(?:\.(?:sh|[cm]?js|py|phar|cmd|bat))?$|(?<=^python|^php|^ruby)[\d.]+$/, "");
}

export const isAmong = (names: string, name: string): boolean =>
  names.includes(name) && ` ${names} `.includes(` ${name} `);

export function isIndexed(index: Index, run: Run): boolean {
  const name = nameOf(run);
  for (const names in index) {
    const test = isAmong(names, name) && index[names];
    if (test === true || (test && (test instanceof RegExp ? run.args.some((arg) => test.test(arg)) : test(run)))) {
      return true;
    }
  }
  return false;
}

export const isRun = (source: Source): source is Run => "program" in source;

/** These sources, and all that feed them in turn. */
export function upstream(sources: Source[] = []): Source[] {
  const found = new Set(sources);
  for (const source of found) {
    if (isRun(source)) { for (const each of [...source.fedBy ?? [], ...source.builtFrom ?? []]) found.add(each); }
  }
  return [...found];
}

/** The wrappers, shells and runners in front of a run, the nearest first. */
export function startersOf({ parent }: Run): Run[] {
  return parent ? [parent, ...startersOf(parent)] : [];
}
