/** What a sed or perl script of plain substitutions and deletions looks for. */
import type { AccessDetail } from "../model.ts";

const MAX_SCRIPT_LENGTH = 10_000;
const COMMAND =
  /\s*(?:s([^\w\s\\])((?:\\.|(?!\1)[^\\])*)\1(?:\\.|(?!\1)[^\\])*\1[giI]*|\/((?:\\.|[^\\/])*)\/d)\s*(?:;|$|(?<=\n))/gy;

/** A word that every match of the pattern holds, in lower case; "" when there is none that we can be sure of. */
function requiredWord(pattern: string): string {
  if (/\||\)\\?[*?{]|\(\?/.test(pattern)) return "";
  const words = pattern.replace(/\[[^\]]*\]+|(?:\\.|.)(?:\\?[*?]|\\?\{[^}]*\})|\\x?.|[$@]\w+/gi, " ").match(/\w+/g) ??
    [];
  return words.sort((a, b) => b.length - a.length)[0]?.toLowerCase() ?? "";
}

/** How an in-place edit by this script is reported. `backsUp`: it leaves a copy of every file, changed or not. */
export function inPlaceEdit(script: string, backsUp: boolean): AccessDetail {
  const commands = script.length > MAX_SCRIPT_LENGTH ? [] : [...script.matchAll(COMMAND)];
  const patterns = commands.map((match) => match[2] ?? match[3]);
  const whole = commands.length > 0 && commands.map(([text]) => text).join("") === script;
  const words = patterns.map(requiredWord);
  const affects = (text: string): boolean => words.some((word) => text.toLowerCase().includes(word));
  return { content: script, inexact: true, displaced: patterns.join("\n"), ...(whole && !backsUp && { affects }) };
}
