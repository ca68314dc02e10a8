// What a `--help` offers.

/** The names in a list of verbs or steps. */
export const verbsIn = (help) => [...help.matchAll(/^ {2}([a-z][\w-]*) /gm)].map(([, name]) => name);

/** Such as `--json` or `--root <value>`. A flag that is only mentioned in another's description does not count. */
export const flagsIn = (help) =>
  [...help.matchAll(/^ +(?:-\w, )?(--.*?)(?: {2}|$)/gm)].flatMap(([, column]) =>
    [...column.matchAll(/(--[\w-]+)([ =]<)?/g)].map(([, name, value]) => value ? `${name} <value>` : name)
  );

/** A verb's own verbs: the choices in its usage line, its list of steps, and zirkel's checks. */
export function wordsIn(help) {
  const choices = /^usage: .*?[<[]([\w-]+(?:\|[\w-]+)+)[>\]]/m.exec(help)?.[1].split("|") ?? [];
  return [...choices, ...verbsIn(help), .../^checks: (.*)/m.exec(help)?.[1].split(", ") ?? []];
}
