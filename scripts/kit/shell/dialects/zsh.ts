/**
 * Parses bash, and the forms of zsh that bash would misread: `>!`, `repeat`, and `=program`. It is macOS's shell.
 *
 * ```ts
 * parseShell("repeat 2 { make }").errors; // undefined
 * ```
 */
import * as bash from "unbash";

const SIGNS = />&?!|\brepeat\s|(?:^|[\s;&|(])=[a-z]/;
/** A form can hide the next from the parser, so the code is parsed again after each round. */
const MAX_ROUNDS = 8;

type Edit = [from: number, to: number, text: string];

function editsAt(node: bash.SyntaxNode, code: string): Edit[] {
  if (node.type === "Redirect" && /^[>&]!/.test(code.slice((node.target?.pos ?? 0) - 1))) {
    return [[node.target!.pos, node.target!.pos + 1, " "]];
  }
  if (node.type !== "Command" || !node.name || !code.startsWith(node.name.text, node.name.pos)) return [];
  const { text, pos } = node.name;
  if (/^=[a-z]/.test(text)) return [[pos, pos + 1, ""]];
  const [count, next] = text === "repeat" ? node.args : [];
  if (!count) return [];
  const loop = /^\s*;?\s*do\b/.exec(code.slice(count.end));
  if (loop) return [[pos, count.end + loop[0].length, `for _ in ${count.text}; do`]];
  const last = node.args.at(-1)!;
  // Before a closing brace, zsh needs no semicolon.
  const closing: Edit[] = next?.text === "{" && last.text === "}" ? [[last.pos, last.pos, "; "]] : [];
  return next ? [[pos, count.end, ""], ...closing] : [];
}

export function parseShell(source: string): bash.ParsedScript {
  let code = source;
  for (let round = 0;; round++) {
    const script = bash.parse(code);
    const edits: Edit[] = [];
    const pending: bash.SyntaxNode[] = round < MAX_ROUNDS && SIGNS.test(code) ? [script] : [];
    for (let node = pending.pop(); node; node = pending.pop()) {
      edits.push(...editsAt(node, code));
      bash.forEachChild(node, (child) => void pending.push(child));
    }
    if (edits.length === 0) return script;
    edits.sort(([a], [b]) => a - b);
    code = edits.map(([from, , text], at) => code.slice(edits[at - 1]?.[1] ?? 0, from) + text).join("") +
      code.slice(edits.at(-1)![1]);
  }
}
