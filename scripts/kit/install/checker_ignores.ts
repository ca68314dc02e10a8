/**
 * Keeps `harness/` away from pre-commit and codespell, which each take one value that the project may be using already.
 *
 * ```ts
 * preCommitText("repos: []\n", true); // "exclude: ^harness/\nrepos: []\n"
 * ```
 */
import { LAYOUT } from "../project/layout.ts";

const PREFIX = `^${LAYOUT.code}/`;
/** codespell compares a folder's name, but a file that is named on its command line by its whole path. */
const SKIPPED = `./${LAYOUT.code},${LAYOUT.code}/*`;

/** Undefined where the file has a form that this cannot add to. */
export function preCommitText(text: string, wanted: boolean): string | undefined {
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  // Flags such as `(?x)` must stay at the start of the pattern.
  const start = /^\ufeff?exclude:[ \t]*(?:["']|[|>][-+]?[ \t]*\r?\n\s*)?(?:\(\?[a-z]+\))?(?=\s*[^\s"'#])/m.exec(text);
  const at = start ? start.index + start[0].length : -1;
  const isThere = text.startsWith(`${PREFIX}|`, at);
  if (!wanted) {
    return isThere
      ? text.slice(0, at) + text.slice(at + PREFIX.length + 1)
      : text.replace(`exclude: ${PREFIX}${eol}`, "");
  }
  if (isThere || text.includes(`exclude: ${PREFIX}${eol}`)) return text;
  if (start) {
    return /^[&*|>]|^\s*\(\?[a-z]+\)/.test(text.slice(at))
      ? undefined
      : `${text.slice(0, at)}${PREFIX}|${text.slice(at)}`;
  }
  const repos = /(?<=^\ufeff?)repos:/m;
  return /^\ufeff?exclude:/m.test(text) || !repos.test(text)
    ? undefined
    : text.replace(repos, () => `exclude: ${PREFIX}${eol}repos:`);
}

/** For `.codespellrc` and `setup.cfg`, and with `isToml` for `pyproject.toml`. */
export function codespellText(text: string, wanted: boolean, isToml: boolean): string | undefined {
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const [header, own] = isToml
    ? ["[tool.codespell]", `skip = "${SKIPPED}"${eol}`]
    : ["[codespell]", `skip = ${SKIPPED}${eol}`];
  if (!wanted) {
    return text === header + eol + own
      ? ""
      : text.replace(own, "").replace(`"${SKIPPED}", `, "").replace(`${SKIPPED},`, "");
  }
  if (text.includes(SKIPPED)) return text;
  if (text === "") return header + eol + own;
  const from = text.indexOf(header) < 0 ? 0 : text.indexOf("\n", text.indexOf(header)) + 1;
  if (from === 0) return undefined;
  const section = /^[^]*?(?=\n\[|$)/.exec(`\n${text.slice(from)}`)![0].slice(1);
  const key = (isToml ? /^skip[ \t]*=[ \t]*(\[|"""\s*|'{3}\s*|["'])?/m : /^skip[ \t]*[=:][ \t]*/m).exec(section);
  if (!key) return text.slice(0, from) + own + text.slice(from);
  const at = from + key.index + key[0].length;
  return isToml && !key[1]
    ? undefined
    : text.slice(0, at) + (key[1] === "[" ? `"${SKIPPED}", ` : `${SKIPPED},`) + text.slice(at);
}
