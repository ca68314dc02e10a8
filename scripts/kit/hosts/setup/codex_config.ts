/** Closes Codex's one way round its hooks: what is typed into a terminal that a command has left open reaches none. */
import { parse } from "smol-toml";
import { messageOf, Refusal } from "../../util/errors.ts";

const MARK = "# Riegel: no hook sees what is typed into a terminal.";
const SETTING = `unified_exec_tty = false ${MARK}`;

function featuresIn(text: string): Record<string, unknown> | undefined {
  try {
    return parse(text.replace(/^\ufeff/, "")).features as Record<string, unknown> | undefined;
  } catch (error) {
    throw new Refusal(messageOf(error).split("\n")[0]);
  }
}

/** A value that the user has chosen stays, and so does a `features` that is written in a form this cannot add to. */
export function withoutTerminals(text: string, wanted: boolean): string {
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  if (!wanted) {
    const [header, rest] = [`[features] ${MARK}${eol}`, text.replace(SETTING + eol, "")];
    // Without their header, keys that the user has added since would fall into the table above.
    const hasKeys = /^(?:\s*#.*\n)*\s*[^\s#[]/.test(rest.split(header)[1]?.replaceAll("\r", "") ?? "");
    return rest.replace(header, hasKeys ? `[features]${eol}` : "");
  }
  const features = featuresIn(text);
  if (!features) return `${text}${text && !text.endsWith("\n") ? eol : ""}[features] ${MARK}${eol}${SETTING}${eol}`;
  return "unified_exec_tty" in features
    ? text
    : text.replace(/^\ufeff?[ \t]*\[features\].*\r?\n/m, (header) => header + SETTING + eol);
}

export const hasTerminals = (text: string): boolean => featuresIn(text)?.unified_exec_tty !== false;
