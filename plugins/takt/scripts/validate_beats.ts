/** Checks a declaration, or a draft of one. Exit codes: 0 clean, 1 errors, 2 unreadable. */
import { command, type Context, JSON_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { readValidText } from "#kit/fs/files.ts";
import { findRepository } from "#kit/git/repository.ts";
import { messageOf } from "#kit/util/errors.ts";
import { resolve } from "#kit/util/path.ts";
import { printable } from "#kit/util/quote.ts";
import { DECLARATION, type Declaration, MAX_BYTES, parseDeclaration } from "../lib/declaration.ts";
import { nearestSite } from "../lib/find_declarations.ts";
import { findingsOf } from "../lib/findings.ts";

function load({ cwd, operands: [draft] }: Context): Declaration {
  const given = draft && resolve(cwd, draft);
  const root = given?.endsWith(`/${DECLARATION}`)
    ? resolve(given, "../..")
    : nearestSite(cwd)?.root ?? findRepository(cwd)?.top ?? cwd;
  const file = given || resolve(root, DECLARATION);
  const text = readValidText(file, MAX_BYTES);
  if (text === undefined) throw new Error(`${file}: no such file`);
  return parseDeclaration(text, root);
}

export const script = command({
  summary: "Finds cycles, markers that nothing can produce and dead globs in a takt declaration.",
  operands: "[file]",
  options: { "--strict": "let warnings fail too", ...JSON_OPTION },
  run(context) {
    const name = context.operands[0] ?? DECLARATION;
    let declaration: Declaration;
    try {
      declaration = load(context);
    } catch (error) {
      context.err(`validate_beats: ${messageOf(error).replace(`${DECLARATION}: line`, () => `${name}: line`)}\n`);
      return 2;
    }
    const findings = findingsOf(declaration);
    const errors = findings.filter(({ level }) => level === "error").length;
    const ok = (context.flag("strict") ? findings.length : errors) === 0;
    const counts = { beats: declaration.beats.length, errors, warnings: findings.length - errors };
    context.report({ version: 1, ok, findings }, [
      ...findings.map(({ line, level, message }) => printable(`${name}:${line}: ${level}: ${message}`)),
      `${ok ? "Valid" : "Not valid"}. ${Object.entries(counts).map((each) => each.join(": ")).join(", ")}`,
    ]);
    return ok ? 0 : 1;
  },
});

runScriptIfMain(import.meta, script);
