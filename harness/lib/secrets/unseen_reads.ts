/** Reads of a secret file that show none of its secrets. */
import type { Access, Run, Shell } from "#kit/activity.ts";
import { peek } from "#kit/fs/files.ts";
import type { Source } from "#kit/shell/model.ts";
import { placedRuns } from "../packs/runs.ts";
import { keepsLines, Output } from "./output.ts";
import { ENVIRONMENT, type Kind, LITERAL_CREDENTIAL, MIXED_FILE } from "./secret_files.ts";
import { isSecretLine, SAMPLE_LINES } from "./variables.ts";

const ONLY_NAMES = /\.split\(["']=["'](?:, ?1)?\)\[0\]|\.partition\(["']=["']\)\[0\]|\.keys\(\)|Object\.keys\(/;
const FILTERS =
  /^(?:cat|[ef]?grep|rg|sed|awk|cut|tr|head|tail|sort|uniq|xargs|echo|read|wc|sha\d+sum|md5sum|\[|continue)$/;

/** A search that finds only plain settings, as `grep PORT .env` does. */
function findsNoSecret({ search, path }: Access, kind: Kind): boolean {
  const text = search && !search.hasContext ? peek(path) : undefined;
  if (text === undefined) return false;
  const found = text.split("\n").filter(search!.matches);
  if (kind === MIXED_FILE) return !found.some((line) => isSecretLine(line) || LITERAL_CREDENTIAL.test(line));
  return !found.some(isSecretLine) && !SAMPLE_LINES.some(search!.matches) &&
    found.every((line) => /^[\w# ]+=/.test(line));
}

/** All that is read ends in variables and in other programs' arguments, as in `KEY=$(grep ... .env | cut ...)`. */
function endsInWords(access: Access, shell: Shell, outermost: Shell): boolean {
  const reader = shell.runs[access.step! - 1];
  const isRedirected = access.by.endsWith("redirection");
  const isSource = (source: Source): boolean =>
    isRedirected ? "file" in source && source.file === access.path : source === reader;
  const takers = (test: (source: Source) => boolean): Run[] => shell.runs.filter(({ fedBy }) => fedBy?.some(test));
  const chain = new Set(isRedirected ? takers(isSource) : [reader]);
  for (const run of chain) for (const next of takers((source) => source === run)) chain.add(next);
  const runs = [...chain];
  const isNarrowed = runs.some(({ program }) => /grep|rg|sed|awk|read/.test(program));
  const uses = shell.runs.filter((run) =>
    !chain.has(run) && run.builtFrom?.some((source) => isSource(source) || chain.has(source as Run))
  );
  const isWritten = shell.accesses.some(({ writers }) => writers?.some((run) => chain.has(run) || uses.includes(run)));
  const keepsThem = ({ program }: Run): boolean => /^(?:export|env|declare|local|eval)$/.test(program);
  if (runs.length === 0 || isWritten || !runs.every((run) => FILTERS.test(run.program) || keepsThem(run))) return false;
  if (!isNarrowed && !uses.every(keepsThem)) return false;
  // A filter may be after any line that the file really has.
  const lines = [...SAMPLE_LINES, ...(peek(access.path) ?? "").split("\n").filter(isSecretLine)];
  const [output, text] = [new Output(placedRuns(outermost)), {
    lines,
    isOpen: true,
    isBare: !isRedirected && !keepsLines(reader),
  }];
  return !(isRedirected ? output.showsFrom(isSource, text) : output.showsOutputOf(reader, text));
}

/** The file goes whole to a command that stores secrets, as in `gh secret set KEY < key.pem`. */
function isStored({ step, by, path }: Access, { runs }: Shell): boolean {
  const reader = by === "cat" ? runs[step! - 1] : undefined;
  const isSource = (source: Source): boolean => reader ? source === reader : "file" in source && source.file === path;
  const takers = runs.filter(({ fedBy = [], builtFrom = [] }) => [...fedBy, ...builtFrom].some(isSource));
  const stores = ({ effect, args }: Run): boolean =>
    effect === "opaque" && /^secrets? (?:set|create|put|import)\b|^create secret\b|^config:set\b/.test(args.join(" "));
  return (reader ? !!reader.isCaptured : by.endsWith("redirection")) && takers.length > 0 && takers.every(stores);
}

/** `KEY=$(cat master.key) program`: nothing filters the text. */
function isOnlyAssigned({ by, step }: Access, { runs }: Shell): boolean {
  return by === "cat" && !runs.some(({ fedBy }) => fedBy?.includes(runs[step! - 1]));
}

/** `access` is one of `shell`'s, which is `outermost` or lies within it. */
export function isUnseen(access: Access, kind: Kind, shell: Shell, outermost: Shell): boolean {
  if (kind.rule.id === "read-undo-copies") return false;
  if (isStored(access, shell)) return true;
  const hasLines = kind === ENVIRONMENT || kind === MIXED_FILE;
  if (hasLines && shell === outermost && findsNoSecret(access, kind)) return true;
  if (access.step === undefined || access.copiedTo) return false;
  const code = shell.runs[access.step - 1]?.code;
  if (!code) return (kind === ENVIRONMENT || isOnlyAssigned(access, shell)) && endsInWords(access, shell, outermost);
  return kind === ENVIRONMENT && ONLY_NAMES.test(code) && code.match(/\bprint\(|console\.\w+\(/g)?.length === 1;
}
