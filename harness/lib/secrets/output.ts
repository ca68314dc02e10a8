/** Whether a secret that enters a command comes out where the agent can read it. */
import { type Access, parseOptions, type Run } from "#kit/activity.ts";
import type { Source } from "#kit/shell/model.ts";
import { hidesValues } from "#kit/shell/programs/redactions.ts";
import { lineFilterOf } from "#kit/shell/programs/text.ts";
import type { PlacedRun } from "../packs/runs.ts";
import { holdsSecret } from "./variables.ts";

export interface SecretText {
  /** The lines that hold a secret. */
  lines: string[];
  /** They are only samples of what may be there. */
  isOpen?: boolean;
  /** No name stands before the values, so a filter that keeps the names keeps them too. */
  isBare?: boolean;
  /** For structured output, what a query has to mention in order to reach them. */
  field?: RegExp;
}

const PASSES_ON =
  /^(?:cat|tee|sort|uniq|head|tail|tr|cut|sed|[gmn]?awk|base64|base32|xxd|od|hexdump|strings|rev|tac|nl|less|more|bat|column|fold|paste|json\.tool|jq|yq)$/;
/** Enough of a key to tell which one it is. */
const MAX_GLIMPSE = 12;
const WHOLE = /^\s*\.(?:\[\d*\])?\s*$/;

function hides(run: Run, { field, isBare }: SecretText): boolean {
  const { program, args } = run;
  if (!isBare && hidesValues(run)) return true;
  if (program === "sed") return args.some((arg) => /\*\*\*|redacted|hidden|masked/i.test(arg));
  if (program === "head" || program === "cut") {
    return Number(parseOptions(args, "-c").value("-c")?.replace(/^1?-/, "")) <= MAX_GLIMPSE;
  }
  if (program.endsWith("awk")) {
    return args.some((arg) => /print (?:length\b[^,]*|substr\(\$0, ?1, ?\d\)\s*)\}/.test(arg));
  }
  if (program !== "jq" && program !== "yq") return false;
  const [query = "."] = parseOptions(args).operands;
  return /\b(?:keys|length)(?:\[\])?\s*$/.test(query) || (!!field && !WHOLE.test(query) && !field.test(query));
}

/** Each line that it prints is one of its input's. */
export const keepsLines = ({ program, args }: Run): boolean =>
  /^(?:cat|tee|sort|uniq|head|tail|tr|[ef]?grep|rg)$/.test(program) && !args.some((arg) => /^-\w*o|^--only/.test(arg));

/** What is left of the text when it has gone through this run. */
function after(run: Run, given: SecretText): SecretText | undefined {
  if (hides(run, given)) return undefined;
  const text = given.isBare || keepsLines(run) ? given : { ...given, isBare: true };
  if (!/^(?:[ef]?grep|rg)$/.test(run.program)) return PASSES_ON.test(run.program) ? text : undefined;
  const { patterns, keeps, hasContext } = lineFilterOf(run);
  if (!keeps) return text;
  const asksFor = (pattern: string): boolean =>
    pattern.split(/\\?\|/).some((name) => holdsSecret(name.toUpperCase().replace(/\W/g, ""), undefined)) ||
    (hasContext && (text.field?.test(pattern) ?? true));
  const lines = text.lines.filter(keeps);
  if (lines.length) return lines.length === text.lines.length ? text : { ...text, lines };
  const isSilent = parseOptions(run.args).has("-q", "-c", "-l", "-v", "--quiet", "--count");
  return !isSilent && (text.isOpen ? patterns.some(asksFor) : hasContext) ? text : undefined;
}

const echoes = ({ program, args }: Run): boolean => program === "echo" || (program === "printf" && args[0] !== "-v");

/** It prints the request that it sends, on standard error. */
const showsHeaders = ({ program, args }: Run): boolean =>
  program === "curl" && args.some((arg) => /^-[sSLkfi]*v+[sSLkfi]*$|^--verbose$/.test(arg));

export class Output {
  /** So that a loop in the flow ends, and no part of it is followed twice. */
  private readonly followed = new Map<Run, Set<SecretText>>();

  constructor(private readonly runs: PlacedRun[]) {}

  /** The text is this run's output. */
  showsOutputOf(run: Run, text: SecretText): boolean {
    if (!run.isCaptured) return true;
    const seen = this.followed.get(run) ?? new Set();
    if (seen.has(text)) return false;
    this.followed.set(run, seen.add(text));
    return this.showsFrom((source) => source === run, text) || this.isReadBack(run, text);
  }

  /** The text comes from the sources that `isSource` accepts. */
  showsFrom(isSource: (source: Source) => boolean, text: SecretText): boolean {
    return this.runs.some(({ run }) => {
      if (showsHeaders(run) && run.builtFrom?.some(isSource)) return true;
      if (echoes(run)) return !!run.builtFrom?.some(isSource) && this.showsOutputOf(run, text);
      const rest = run.fedBy?.some(isSource) && after(run, text);
      return !!rest && this.showsOutputOf(run, rest);
    });
  }

  /** It goes into a file that a later part of the command prints. */
  private isReadBack(run: Run, text: SecretText): boolean {
    const { accesses = [], runs = [] } = this.runs.find((each) => each.run === run)?.shell ?? {};
    const reads = (written: Access) => ({ kind, path, step = 0 }: Access): boolean => {
      const rest = kind === "read" && path === written.path && step > written.step! && after(runs[step - 1], text);
      return !!rest && this.showsOutputOf(runs[step - 1], rest);
    };
    return accesses.some((written) => written.writers?.includes(run) && accesses.some(reads(written)));
  }
}
