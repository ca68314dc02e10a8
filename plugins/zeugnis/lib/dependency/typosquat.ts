/** Names that are one slip of the hand from a popular one. Edit distance alone would flag one honest name in fifty. */
import { distance } from "#kit/util/did_you_mean.ts";
import { scopeOf } from "./npm.ts";

/** Only this many of the most used names are worth imitating; all the others are merely known to be honest. */
const TARGETS = 3000;
const MIN_LENGTH = 5;
const ROWS = ["qwertyuiop", "asdfghjkl", "zxcvbnm"];
const LOOK_ALIKE = /^(?:[l1i]{2}|[o0]{2})$/;

const joined = (name: string): string => name.replace(/[-_.]/g, "");

function isSlip(name: string, target: string): boolean {
  let at = 0;
  while (at < name.length && name[at] === target[at]) at++;
  const [typed, meant] = [name.slice(at), target.slice(at)];
  const [before, after] = [/[a-z\d]*$/.exec(target.slice(0, at))![0], /^[a-z\d]*/.exec(meant)![0]];
  const wordLength = before.length + after.length;
  if (wordLength < 3) return false;
  if (typed.length > 1 && typed === meant[1] + meant[0] + meant.slice(2)) return !/\d/.test(typed.slice(0, 2));
  const isSwapped = typed.length === meant.length && typed.slice(1) === meant.slice(1);
  if (isSwapped && LOOK_ALIKE.test(typed[0] + meant[0])) return true;
  const odd = typed.slice(1) === meant ? typed[0] : meant.slice(1) === typed ? meant[0] : undefined;
  if (odd ? !/[a-z]/.test(odd) : !isSwapped) return false;
  if (odd && odd === target[at - 1]) return true;
  // Honest relatives differ at the start of a word (preact), by a letter at its end (requestx), or are short.
  if (before === "" || wordLength < MIN_LENGTH || after === "") return false;
  if (odd) {
    return name.length >= MIN_LENGTH && (wordLength > MIN_LENGTH || name.length > target.length) &&
      (after.length > 1 || odd !== "s" || before === name);
  }
  const pair = typed[0] + meant[0];
  return wordLength > MIN_LENGTH &&
    (/^[aeiouy]{2}$/.test(pair) || ROWS.some((row) => row.includes(pair) || row.includes(pair[1] + pair[0])));
}

/** Gives the popular name that a name imitates. Both are in their registry's normal form. */
export function imitationFinder(popular: string[]): (name: string) => string | undefined {
  const known = new Set(popular);
  const targets = popular.slice(0, TARGETS).filter(({ length }) => length >= MIN_LENGTH);
  const unseparated = new Map(targets.filter((name) => /-/.test(name)).map((name) => [joined(name), name]));
  // Whoever owns a scope, or an account on a code host, cannot be imitated from inside it.
  const ownerOf = (name: string): string | undefined => scopeOf(name) ?? /^[^/]+\/[^/]+(?=\/)/.exec(name)?.[0];
  return (name) => {
    if (known.has(name)) return undefined;
    const owner = ownerOf(name);
    const target = unseparated.get(name) ??
      targets.find((each) => Math.abs(each.length - name.length) < 2 && isSlip(name, each));
    return target && !(owner && owner === ownerOf(target)) ? target : undefined;
  };
}

/** The same question by arithmetic: one edit, or two that only reorder letters, or separators alone. */
export function isNear(name: string, target: string): boolean {
  const letters = (text: string): string => [...text].sort().join("");
  const edits = distance(name, target);
  return edits === 1 || (edits === 2 && letters(name) === letters(target)) || joined(name) === joined(target);
}
