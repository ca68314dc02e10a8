/** Compiles the plugins' beats.json and a spec into a takt declaration. Exit 0 done, 1 something refused, 2 unreadable. */
import { command, JSON_OPTION, ROOT_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { exists, replaceFile } from "#kit/fs/files.ts";
import { UsageError } from "#kit/util/errors.ts";
import { join, relative, resolve } from "#kit/util/path.ts";
import { printable } from "#kit/util/quote.ts";
import { type Ordering, orderingsOf } from "../lib/beats/beats.ts";
import { DECLARATION, declarationText, declaredIn } from "../lib/beats/declaration.ts";
import { findPlugins } from "../lib/beats/files.ts";
import { beatsPage } from "../lib/beats/page.ts";
import { readSpec } from "../lib/spec/spec.ts";

const describe = (each: Ordering): string =>
  printable(
    `${each.outcome}: ${each.consumer} after ${each.marker}: ${
      each.outcome === "beat" ? `waits for ${each.beat.require}` : each.why
    }`,
  );

export const script = command({
  summary: "Compiles the orders that plugins and a spec ask for into a takt declaration, and prints or writes it.",
  operands: "[workflow.json]",
  options: {
    "--repo-only": "the plugins' orders alone, without a spec",
    "--write": `write ${DECLARATION}`,
    "--out <file>": "with --write: another file",
    "--plugins <folder>": "read these plugins, and not the installed ones; may be repeated",
    "--html <file>": "also draw the beat graph",
    ...JSON_OPTION,
    ...ROOT_OPTION,
  },
  run(context): number {
    const { operands: [specFile], cwd, flag, value } = context;
    if (!specFile === !flag("repo-only")) throw new UsageError("give either a workflow.json or --repo-only");
    const { root } = context.project();
    const spec = specFile ? readSpec(resolve(cwd, specFile)) : undefined;
    const plugins = findPlugins(root, context.values("plugins").map((folder) => resolve(cwd, folder)));
    const orderings = orderingsOf(plugins, spec);
    const beats = orderings.flatMap((each) => each.outcome === "beat" ? [each.beat] : []);
    const [out, graph] = [value("out"), value("html")];
    const file = out ? resolve(cwd, out) : join(root, DECLARATION);
    const tell = (line: string): void => context.err(`${line}\n`);
    orderings.map(describe).forEach(tell);
    const writes = flag("write") && beats.length > 0;
    try {
      if (writes) replaceFile(file, declarationText(beats, spec?.runId, file));
    } finally {
      if (graph) {
        const declared = declaredIn(join(root, DECLARATION), beats, spec?.runId);
        replaceFile(resolve(cwd, graph), beatsPage(plugins, orderings, declared, spec));
      }
    }
    const lines = beats.length === 0
      ? [`No beat compiles, so nothing is written.${exists(file) ? ` ${relative(cwd, file)} stays as it is.` : ""}`]
      : [
        writes
          ? `Wrote ${beats.length} beat${beats.length > 1 ? "s" : ""} to ${relative(cwd, file)}.`
          : declarationText(beats, spec?.runId).trimEnd(),
      ];
    context.report({ written: writes ? file : null, runId: spec?.runId ?? null, beats, orderings }, lines);
    return orderings.some(({ outcome }) => outcome === "refused") ? 1 : 0;
  },
});

runScriptIfMain(import.meta, script);
