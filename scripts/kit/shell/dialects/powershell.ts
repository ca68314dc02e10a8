/**
 * Says PowerShell in bash, so that the one reader can follow it. Plain commands and the common cmdlets keep their
 * meaning. Anything else becomes a run of `pwsh` that cannot be read, with the commands inside it still in sight.
 *
 * ```ts
 * powerShellAsBash("git add .; del a.txt -Recurse"); // "git add .; rm -r -- a.txt"
 * ```
 */
import { MAX_NESTING, TooComplex } from "../model.ts";
import { bashOf, cmdletAsBash, textOf, UNREADABLE, type Word } from "./cmdlets.ts";

const SPACE = /(?:[ \t\f\u00a0]|`\r?\n|<#[^]*?(?:#>|$)|#[^\r\n]*)+/y;
const SEPARATOR = /&&|\|\||[|;\r\n]|&(?=[ \t]*(?:[;\r\n]|$))/y;
const REDIRECTION = /([1-6*]?)(>>?)(&[12])?/y;
const VARIABLE = /\$(?:\{([^}]*)\}|((?:\w+:)?\w+|[?$^]))/y;
const ASSIGNMENT = /\$((?:\w+:)?\w+)[ \t]*=/y;
const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", "0": "" };
const KEYWORD = /^(?:if|elseif|else|for|foreach|while|do|switch|try|catch|finally|function|filter|param|trap|[%?])$/i;
const UNKNOWN_VALUE = { bash: `$(${UNREADABLE})` };

class Translator {
  private at = 0;
  private depth = 0;
  private readonly assigned = new Set<string>();

  constructor(private readonly code: string) {}

  private take(pattern: RegExp): RegExpExecArray | undefined {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.code) ?? undefined;
    if (found) this.at = pattern.lastIndex;
    return found;
  }

  statements(closer?: string): string {
    if (++this.depth > MAX_NESTING) throw new TooComplex(`it is nested more than ${MAX_NESTING} levels deep`);
    let bash = "", joint = "";
    while (this.at < this.code.length) {
      const command = this.command();
      if (command) [bash, joint] = [bash && `${bash}${joint || "; "}`, ""], bash += command;
      const separator = this.take(SEPARATOR)?.[0];
      if (separator) joint ||= /^(?:&&|\|+)$/.test(separator) ? ` ${separator} ` : "";
      else if (this.code[this.at++] === closer) break;
    }
    this.depth--;
    return bash || ":";
  }

  private command(): string {
    this.take(SPACE);
    const name = this.take(ASSIGNMENT)?.[1];
    if (name) return this.assignment(name);
    const isCalled = !!this.take(/&(?!&)|\.(?=[ \t])/y);
    const words: Word[] = [];
    let redirections = "";
    for (this.take(SPACE); this.at < this.code.length; this.take(SPACE)) {
      if (/^[;|&)}\r\n]/.test(this.code[this.at])) break;
      const redirection = this.take(REDIRECTION);
      if (redirection) redirections += this.redirection(redirection);
      else if (this.take(/,\s*/y)) words.length && (words.at(-1)!.listGoesOn = true);
      else words.push(this.word());
    }
    return words.length ? this.invocation(words, isCalled) + redirections : redirections && `:${redirections}`;
  }

  private redirection([, stream, operator, merged]: RegExpExecArray): string {
    if (merged) return "";
    this.take(SPACE);
    const target = this.take(/\$null\b/iy) ? "/dev/null" : bashOf(this.word(), "path");
    return ` ${stream === "*" ? "&" : stream}${operator} ${target}`;
  }

  private assignment(written: string): string {
    if (++this.depth > MAX_NESTING) throw new TooComplex(`it is nested more than ${MAX_NESTING} levels deep`);
    const value = this.command() || ":";
    this.depth--;
    const exported = /^env:(.*)/i.exec(written)?.[1];
    const name = written.toLowerCase().replace(/^\w+:/, "");
    if (!exported) this.assigned.add(name);
    return `${exported ? `export ${exported}` : `ps_${name}`}="$(${value})"`;
  }

  private invocation(words: Word[], isCalled: boolean): string {
    const [first, ...rest] = words;
    const name = textOf(first) ?? "";
    const isExpression = !isCalled && (!first.isBare || /^[[!+-]|^\d+$/.test(name));
    if (isExpression && rest.length === 0 && name[0] !== "[") return `printf '%s\\n' ${bashOf(first)}`;
    const cmdlet = isExpression ? undefined : cmdletAsBash(name, rest);
    if (cmdlet) return cmdlet;
    if (isExpression || KEYWORD.test(name) || /^[A-Z][a-z]+-[A-Z]\w+$|\.[pP][sS]1$|^\[/.test(name)) {
      return [UNREADABLE, "--", ...words.filter((word) => textOf(word) === undefined).map((it) => bashOf(it))].join(
        " ",
      );
    }
    return [bashOf(first, "path"), ...rest.map((word) => bashOf(word, "argument"))].join(" ");
  }

  private variable(): Word["parts"][number] {
    const found = this.take(VARIABLE);
    if (!found) return this.code[this.at++];
    const name = found[1] ?? found[2], lower = name.toLowerCase().replace(/^(?:global|script|local):/, "");
    if (/^env:\w+$/.test(lower)) return { bash: `\${${name.slice(4).replace(/^USERPROFILE$/i, "HOME")}}` };
    if (/^(?:home|pwd)$/.test(lower)) return { bash: `\${${lower.toUpperCase()}}` };
    if (/^(?:true|false)$/.test(lower)) return lower;
    return this.assigned.has(lower) ? { bash: `\${ps_${lower}}` } : UNKNOWN_VALUE;
  }

  /** Text in which variables and `$(...)` count, up to `end`. */
  private expanding(end: RegExp): Word["parts"] {
    const parts: Word["parts"] = [];
    while (this.at < this.code.length && !this.take(end)) {
      const escaped = this.take(/`([^])|"(")/y);
      if (escaped) parts.push(escaped[2] ?? ESCAPES[escaped[1]] ?? escaped[1]);
      else if (this.take(/\$\(/y)) parts.push({ bash: `$( ${this.statements(")")} )` });
      else if (this.code[this.at] === "$") parts.push(this.variable());
      else parts.push(this.take(/[^][^`"$\r\n]*/y)![0]);
    }
    return parts;
  }

  private word(): Word {
    const word: Word = { parts: [], isBare: !/^["'$@({]/.test(this.code[this.at] ?? "") };
    const { parts } = word;
    while (this.at < this.code.length) {
      const literal = this.take(/@'\r?\n([^]*?)(?:\r?\n'@|$)|'((?:[^']|'')*)'?/y);
      const opener = literal ? undefined : this.take(/[$@]?\(|@?\{/y)?.[0];
      // A bracket that follows other text calls a method.
      if (opener === "(" && parts.length) parts.push(UNKNOWN_VALUE);
      if (literal) parts.push(literal[1] ?? literal[2].replaceAll("''", "'"));
      else if (opener) parts.push({ bash: `$( ${this.statements(opener.endsWith("{") ? "}" : ")")} )` });
      else if (this.take(/@"\r?\n/y)) parts.push(...this.expanding(/\r?\n"@/y));
      else if (this.take(/"/y)) parts.push(...this.expanding(/"(?!")/y));
      else if (this.code[this.at] === "$") {
        const value = this.variable();
        parts.push(parts.length === 0 && this.take(/(?:\.\w+|\[[^\]]*\])+/y) ? UNKNOWN_VALUE : value);
      } else {
        // Braces inside a bare word, as in stash@{0}, are taken as the text that was meant.
        const plain = this.take(/`([^\r\n])|(?:@\{[\w.-]*\}|[^\s`'"$(){};|&,>])+/y);
        if (!plain) break;
        parts.push(plain[1] ?? plain[0]);
      }
    }
    // What no rule takes, such as a last backtick, must not stop the reading.
    if (parts.length === 0 && word.isBare) this.at++;
    return word;
  }
}

export function powerShellAsBash(code: string): string {
  return new Translator(code).statements();
}
