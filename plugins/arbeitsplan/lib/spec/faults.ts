/** What is wrong with a well-formed spec, given its patterns and the project that it is for. */
import { exists } from "#kit/fs/files.ts";
import { git } from "#kit/git/process.ts";
import { namesFile, overlap } from "#kit/globs/claim_patterns.ts";
import { covering } from "#kit/globs/scope_patterns.ts";
import { unknownName } from "#kit/util/did_you_mean.ts";
import { messageOf } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import { excerpt, printable } from "#kit/util/quote.ts";
import { readMatrix } from "../matrix/file.ts";
import {
  builds,
  fullDispatchesOf,
  judges,
  makesCandidates,
  misfitOf,
  partsOf,
  type Pattern,
  patternOf,
  textsOf,
  TRIBUNAL_SEATS,
} from "./fit.ts";
import { commandsOf, namedPaths } from "./named_files.ts";
import { agentsIn, pluginFolder } from "./plugins.ts";
import type { Phase, Spec } from "./schema.ts";

/** A `tolerated` fault is an error, except in a spec that version 0.1.0 could run to a landed commit. */
type Fault = [level: "error" | "tolerated" | "warning", text: string];

export interface Faults {
  errors: string[];
  warnings: string[];
}

const FIRST_AGENTS = /^(?!arbeitsplan:)|:(?:candidate|referee|reader)$/;
const KEYS_OF_PATTERNS: [keyof Phase & string, Pattern[]][] = [
  ["reDerive", ["map-reduce-disjoint"]],
  ["borrowGate", ["select-then-synthesize"]],
  ["plantDefect", ["calibrate-then-measure"]],
  ["matrix", ["ablation-matrix"]],
  ["repeats", ["ablation-matrix"]],
  ["question", ["tribunal", "self-consistency-vote"]],
];

const when = (condition: unknown, level: Fault[0], text: string): Fault[] => condition ? [[level, text]] : [];
const isGlob = (path: string): boolean => /[*?{]/.test(path);
const tidy = (path: string): string => join(path.trim().replaceAll("\\", "/")).replace(/\/+$/, "");

function ranWithFirstVersion(spec: Spec): boolean {
  return /^ap-\d{4}-\d\d-\d\d-[0-9a-f]{4}$/.test(spec.runId) && spec.backend.kind !== "matrix" &&
    spec.phases.some((phase) => makesCandidates(spec, phase)) &&
    spec.phases.every(({ breaker, agentType = "", kind }) =>
      (!breaker || breaker.scope) && (kind === "script" || FIRST_AGENTS.test(agentType))
    );
}

class Surroundings {
  readonly files: string[];
  /** Paths that a check names and that are not there. */
  readonly awaited: string[];

  constructor(readonly spec: Spec, readonly root: string) {
    this.files = git(root, ["ls-files", "-z", "-co", "--exclude-standard"])?.split("\0").filter(Boolean) ?? [];
    // A check such as `test ! -e` names a file that is meant to be absent.
    this.awaited = commandsOf(spec).filter((command) => !/(?:^|\s)(?:!|\|\|)\s/.test(command)).flatMap((command) =>
      namedPaths(command, root, false)
    )
      .filter((path) => /[^/]\.\w+$/.test(path) && !isGlob(path) && !exists(join(root, path)));
  }

  overlaps(first: string, second: string): boolean {
    const [a, b] = [tidy(first), tidy(second)];
    const [inA, inB] = [covering(a), covering(b)];
    return overlap(a, b, (pattern) => namesFile(pattern, this.root)) ||
      this.files.some((file) => inA(file) && inB(file));
  }
}

function agentFaults({ agentType, kind }: Phase, root: string): Fault[] {
  if (!agentType) return [];
  const [plugin, name] = agentType.split(":");
  const folder = pluginFolder(root, plugin);
  if (!folder) return [["warning", `agentType: ${agentType} could not be found, as no plugin ${plugin} is in sight`]];
  const known = agentsIn(folder);
  // A script phase starts no agent.
  const level = plugin === "arbeitsplan" && kind !== "script" ? "error" : "warning";
  const text = unknownName("agent", agentType, known.map((each) => `${plugin}:${each}`));
  return when(!known.includes(name), level, `agentType: ${text}`);
}

function ownedFaults(around: Surroundings): Fault[] {
  const { spec: { refereeOwned = [], writeScope, phases }, root, files, awaited } = around;
  const fixtures = phases.filter(({ kind }) => kind === "referee-fixture");
  const isMade = (path: string): boolean =>
    fixtures.some(({ outputs }) =>
      !textsOf(outputs).length || textsOf(outputs).some((each) => around.overlaps(each, path))
    );
  const advice = "write it first, or add a referee-fixture phase";
  return refereeOwned.flatMap((pattern, at): Fault[] => {
    const isOwned = covering(pattern);
    const needed = awaited.find((path) => isOwned(path) && !isMade(path));
    if (needed) return [["error", `refereeOwned.${at}: a check names ${needed}, which nothing produces; ${advice}`]];
    if (isMade(pattern) || exists(join(root, pattern)) || files.some(isOwned)) return [];
    if (!isGlob(pattern)) return [["tolerated", `refereeOwned.${at}: nothing produces ${pattern}; ${advice}`]];
    const isReachable = writeScope.some((scope) => around.overlaps(scope, pattern));
    return when(isReachable, "warning", `refereeOwned.${at}: ${pattern} matches no file, and nothing produces one`);
  });
}

function outputFaults(phase: Phase, { spec: { writeScope, refereeOwned = [] }, awaited }: Surroundings): Fault[] {
  const [inScope, isOwned] = [covering(writeScope), covering(refereeOwned)];
  const makesFixture = phase.kind === "referee-fixture" && refereeOwned.length > 0;
  // A reader's outputs may describe its report in words.
  const paths = textsOf(phase.outputs).filter((output) => builds(phase) || /^\S*[./]\S+$/.test(output)).map(tidy);
  return paths.flatMap((path): Fault[] => {
    const lies = (test: (path: string) => boolean): boolean => test(path) || test(`${path}/file`);
    const where = makesFixture
      ? !lies(isOwned) && "outside refereeOwned, which is all that a fixture may write"
      : lies(isOwned)
      ? "referee-owned"
      : !lies(inScope) && "outside writeScope";
    return when(where, awaited.includes(path) ? "error" : "tolerated", `outputs: ${path} is ${where}`);
  });
}

function partFaults(phase: Phase, around: Surroundings): Fault[] {
  const [parts, fanOut] = [partsOf(phase), phase.fanOut ?? 1];
  const pairs = parts.flatMap((part, at) => part.flatMap((a) => parts.slice(at + 1).flat().map((b) => [a, b])));
  const shared = pairs.find(([a, b]) => around.overlaps(a, b));
  return [
    ...when(
      parts.length < fanOut,
      "warning",
      `sources: expected a part for each reader (${fanOut}), found ${parts.length}`,
    ),
    ...when(shared, "tolerated", `sources: ${shared?.join(" and ")} overlap; each reader needs a part of its own`),
  ];
}

function baseFault(spec: Spec, phase: Phase): string | undefined {
  const { phases } = spec;
  const base = phases.find(({ id }) => id === phase.base);
  if (!base) return;
  if (!builds(phase)) return "only a phase that writes starts from a base";
  if (!makesCandidates(spec, base)) return `${base.id} makes no candidate to start from`;
  const isJudged = phases.slice(phases.indexOf(base), phases.indexOf(phase)).some(judges);
  if (phases.some(judges) && !isJudged) return `no referee has judged the candidates of ${base.id} by then`;
}

function matrixFaults({ matrix }: Phase, { root, spec }: Surroundings): Fault[] {
  try {
    const { repeats, arms, cases } = readMatrix(join(root, matrix!));
    const cells = repeats * arms.length * cases.length;
    return when(
      cells > spec.budget.totalDispatches,
      "error",
      `matrix: its ${cells} calls exceed budget.totalDispatches`,
    );
  } catch (error) {
    return [["error", `matrix: ${messageOf(error).replace(/\s*\n\s*/g, " ")}`]];
  }
}

function phaseFaults(phase: Phase, around: Surroundings): Fault[] {
  const { spec, root } = around;
  const { kind, fanOut = 1 } = phase;
  const [pattern, misfit, base] = [patternOf(spec, phase), misfitOf(spec, phase), baseFault(spec, phase)];
  const hasRate = kind === "fanout-readonly"
    ? pattern === "map-reduce-disjoint" || pattern === "self-consistency-vote"
    : kind.startsWith("fanout") && pattern !== "ablation-matrix";
  const needsSeveral = pattern === "escalating-batch" || pattern === "self-consistency-vote";
  const isLeftOut = spec.backend.kind === "matrix" && pattern !== "ablation-matrix" && kind !== "script";
  return [
    ...agentFaults(phase, root),
    ...when(misfit && !isLeftOut, "warning", `pattern: ${misfit}`),
    ...when(isLeftOut, "warning", "kind: the matrix backend starts no agents, so it skips this phase"),
    ...when(needsSeveral && fanOut < 2, "warning", `fanOut: ${pattern} needs 2 or more`),
    ...when(
      pattern === "tribunal" && fanOut !== TRIBUNAL_SEATS,
      "warning",
      `fanOut: a tribunal has ${TRIBUNAL_SEATS} agents: one for, one against and a judge`,
    ),
    ...KEYS_OF_PATTERNS.flatMap(([key, patterns]) =>
      when(phase[key] && !patterns.includes(pattern!), "warning", `${key}: it is for ${patterns.join(" or ")} alone`)
    ),
    ...when(phase.breaker && !hasRate, "tolerated", `breaker: this ${kind} phase has no batch of results to count`),
    ...when(base, "tolerated", `base: ${base}`),
    ...outputFaults(phase, around),
    ...phase.pattern === "map-reduce-disjoint" ? partFaults(phase, around) : [],
    ...pattern === "ablation-matrix" && phase.matrix ? matrixFaults(phase, around) : [],
  ];
}

export function faultsOf(spec: Spec, root: string): Faults {
  const around = new Surroundings(spec, root);
  const needed = fullDispatchesOf(spec);
  const faults = [
    ...ownedFaults(around),
    ...spec.phases.flatMap((phase, at) =>
      phaseFaults(phase, around).map(([level, text]): Fault => [level, `phases.${at}.${text}`])
    ),
    ...when(
      needed > spec.budget.totalDispatches,
      "warning",
      `budget.totalDispatches: with every review, second reading and delegate, the run needs ${needed}`,
    ),
    ...(spec.delegates ?? []).flatMap(({ plugin, optional }, at) =>
      when(!optional && !pluginFolder(root, plugin), "warning", `delegates.${at}: no plugin ${plugin} is in sight`)
    ),
  ];
  const mild = ["warning", ...ranWithFirstVersion(spec) ? ["tolerated"] : []];
  const texts = (isMild: boolean): string[] =>
    faults.filter(([level]) => mild.includes(level) === isMild).map(([, text]) => printable(excerpt(text, 300)));
  return { errors: texts(false), warnings: texts(true) };
}

/** With `--strict`, a warning is an error. */
export const strictly = ({ errors, warnings }: Faults, isStrict: boolean): Faults =>
  isStrict ? { errors: [...errors, ...warnings], warnings: [] } : { errors, warnings };
