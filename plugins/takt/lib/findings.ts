/** What is wrong with a declaration that parses: beats that can never open, or never close. */
import { exists, isFolder } from "#kit/fs/files.ts";
import { hasWildcard, matchesPath } from "#kit/globs/fnmatch.ts";
import { isCommand, wordsOf } from "#kit/shell/command_lines.ts";
import { unknownName } from "#kit/util/did_you_mean.ts";
import { basename, join, relative } from "#kit/util/path.ts";
import {
  type Beat,
  type Declaration,
  DISPATCH_TOOLS,
  KNOWN_TOOLS,
  SHELL_TOOL,
  stepOf,
  WRITE_TOOLS,
} from "./declaration.ts";
import { projectFiles } from "./evidence.ts";
import { inTakt } from "./markers.ts";
import { gatesPath, matchesName } from "./matching.ts";

export interface Finding {
  level: "error" | "warning";
  kind: "cycle" | "unproducible" | "dead-glob" | "dead-beat" | "plain-marker" | "unused-step" | "spelling";
  line: number;
  message: string;
}

const WRITERS = [...WRITE_TOOLS, SHELL_TOOL];

/** The ways to open a beat, each as the beats that stand in that way. */
function waysOf(declaration: Declaration, beat: Beat): Beat[][] {
  const { beats, root } = declaration;
  const step = stepOf(declaration, beat.place);
  const output = step
    ? join(step.evidence.path, step.evidence.kind === "dir" ? "file" : "")
    : relative(root, beat.place);
  const onOutput = beats.filter((other) =>
    step?.evidence.kind !== "success" && other.tools.some((tool) => WRITERS.includes(tool)) &&
    gatesPath(declaration, other, output)
  );
  if (!step) return [onOutput];
  const onName = (name: string): Beat[] =>
    beats.filter(({ tools, skills }) =>
      tools.some((tool) => DISPATCH_TOOLS.includes(tool)) && matchesName(skills, name, true)
    );
  const onCommand = ([program, ...args]: string[]): Beat[] =>
    beats.filter(({ commands }) => commands.some((each) => isCommand(each, { program: basename(program), args })));
  return [...step.after.map(onName), ...step.commands.map(wordsOf).map(onCommand)].map((way) => [...way, ...onOutput]);
}

function deadlocks(declaration: Declaration): Finding[] {
  const stuck = new Map(declaration.beats.map((beat) => [beat, waysOf(declaration, beat)]));
  for (let size = Infinity; stuck.size < size;) {
    size = stuck.size;
    for (const [beat, ways] of stuck) if (ways.some((way) => !way.some((each) => stuck.has(each)))) stuck.delete(beat);
  }
  return [...stuck.keys()].map((beat) => {
    const chain = [beat];
    do chain.push(stuck.get(chain.at(-1)!)![0].find((each) => stuck.has(each))!); while (
      chain.indexOf(chain.at(-1)!) === chain.length - 1
    );
    const message = `"${beat.id}" can never open: ${chain.map(({ id }) => id).join(" waits for ")}`;
    return { level: "error", kind: chain.at(-1) === beat ? "cycle" : "unproducible", line: beat.line(), message };
  });
}

/** Why a pattern that matches nothing today never will. */
function flawOf(pattern: string, root: string): string | undefined {
  if (/\{.*,.*\}/.test(pattern)) return "braces are plain text; list each pattern";
  if (pattern[0] === "!") return "a pattern cannot be negated";
  if (pattern.includes("\\")) return "paths are written with /";
  if (pattern.endsWith("/") || isFolder(join(root, pattern))) return `for a folder, write ${join(pattern, "*")}`;
  if (pattern[0] === "/" && !exists(`/${pattern.split("/")[1]}`)) return "leave out the leading /";
}

function ofBeat(declaration: Declaration, beat: Beat, files: string[]): Finding[] {
  const { root, runId, beats, steps } = declaration;
  const { id, tools, paths, skills, commands, require, place } = beat;
  const found: Finding[] = [];
  const add = (level: Finding["level"], kind: Finding["kind"], message: string): void =>
    void found.push({ level, kind, line: beat.line(), message: `"${id}" ${message}` });
  if (beats.find((other) => other.id === id) !== beat) add("error", "spelling", "is the id of an earlier beat too");
  for (const tool of tools.filter((each) => !KNOWN_TOOLS.includes(each) && !each.startsWith("mcp__"))) {
    add("error", "spelling", `names an ${unknownName("tool", tool, KNOWN_TOOLS)}`);
  }
  if (!paths.length && !skills.length && !commands.length) {
    add("error", "dead-beat", "has no paths, skills or commands");
  }
  if (skills.length && !tools.some((tool) => DISPATCH_TOOLS.includes(tool))) {
    add("error", "dead-beat", "has skills, but neither Skill nor Agent among its tools");
  }
  if (paths.length && tools.every((tool) => DISPATCH_TOOLS.includes(tool))) {
    add("error", "dead-beat", "has paths, but no tool that writes");
  }
  for (const pattern of [...paths, ...beat.freshAgainst]) {
    if (files.some((file) => matchesPath([pattern], pattern[0] === "/" ? join(root, file) : file))) continue;
    const flaw = flawOf(pattern, root);
    if (flaw) add("error", "dead-glob", `has the pattern ${pattern}, which can match nothing: ${flaw}`);
    else add("warning", "dead-glob", `has the pattern ${pattern}, which matches no file today`);
  }
  if (stepOf(declaration, place)) {
    if (beat.requireKind === "dir") add("error", "unproducible", "asks for a folder, but a step's marker is a file");
    return found;
  }
  if (exists(place) && !inTakt(declaration, place)) return found;
  const twin = steps.find((step) => basename(step.place) === basename(place));
  if (twin) add("error", "unproducible", `requires ${require}, but the step's marker is ${twin.marker}`);
  else if (hasWildcard(require)) add("error", "unproducible", "has a wildcard in require; use a step's evidence");
  else if (runId && place !== join(root, require) && inTakt(declaration, place) && /\/|\.\w+$/.test(require)) {
    const level = exists(place) ? "warning" : "error";
    add(level, "unproducible", `looks in ${relative(root, place)}; for the repository's file, write ./${require}`);
  } else if (inTakt(declaration, place)) {
    add("warning", "plain-marker", `requires ${require}, which no step produces: anyone can open it with takt mark`);
  } else add("warning", "unproducible", `requires ${require}, which is not there and which no step produces`);
  return found;
}

export function findingsOf(declaration: Declaration): Finding[] {
  const { root, beats, steps, strays } = declaration;
  const files = projectFiles(root, beats.flatMap(({ paths, freshAgainst }) => [...paths, ...freshAgainst]));
  return [
    ...strays.map(({ line, key, known }): Finding => (
      { level: "warning", kind: "spelling", line: line(), message: unknownName("key", key, known) }
    )),
    ...beats.flatMap((beat) => ofBeat(declaration, beat, files)),
    ...deadlocks(declaration),
    ...steps.filter((step) => !beats.some(({ place }) => place === step.place)).map(({ line, marker }): Finding => (
      { level: "warning", kind: "unused-step", line: line(), message: `no beat requires ${marker}` }
    )),
  ].sort((a, b) => a.line - b.line);
}
