/** Code as plain text, for re-checks that must not rely on a syntax tree. */

const JS_QUOTED =
  /\/\/.*|\/\*[^]*?\*\/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\[^]|[^`\\])*`|(?<=[(,=:]\s*)\/(?![*/])(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n])+\//g;
const PYTHON_QUOTED = /#.*|"""[^]*?"""|'''[^]*?'''|"(?:\\[^]|[^"\\\n])*"|'(?:\\[^]|[^'\\\n])*'/g;

/** Comments become spaces and each string a row of `"`, so that positions stay as they are. */
export function blanked(code: string, file: string): string {
  const quoted = file.endsWith(".py") ? PYTHON_QUOTED : JS_QUOTED;
  return code.replace(quoted, (text) => text.replace(/[^\n]/g, /^(?:#|\/[/*])/.test(text) ? " " : '"'));
}

/** The position after the bracket that closes the one at `open`, in blanked code. */
export function afterBracket(code: string, open: number): number {
  for (let [at, depth] = [open, 0]; at < code.length; at++) {
    if ("([{".includes(code[at])) depth++;
    else if (")]}".includes(code[at]) && --depth === 0) return at + 1;
  }
  return code.length;
}
