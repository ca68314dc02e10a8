/** Runs the rules, and takes away what a comment or the baseline excuses. An excuse that excuses nothing is an error. */
import { readDocument } from "#kit/formats/json_documents.ts";
import { type Infer, validate, whole, z } from "#kit/formats/schema.ts";
import { messageOf, Unreadable } from "#kit/util/errors.ts";
import { join, relative } from "#kit/util/path.ts";
import * as definitions from "./definitions.ts";
import * as hooks from "./hooks.ts";
import * as injections from "./injections.ts";
import * as linkage from "./linkage.ts";
import type { Level, Plugin, ReportFinding, Rule } from "./plugins.ts";
import * as workflows from "./workflows.ts";

export interface Finding {
  /** Relative to the folder that was given. */
  file: string;
  line: number;
  rule: Rule;
  level: Level;
  message: string;
}

export interface Checker {
  check(plugin: Plugin, report: ReportFinding, all: Plugin[]): void;
}

export const CHECKERS: Record<string, Checker> = { workflows, definitions, injections, hooks, linkage };

const IGNORE = /(?:\/\/|#|<!--)\s*lint-plugins-ignore\s+([\w-]+)(?::\s*(\w))?/;

function findingsOf(plugin: Plugin, all: Plugin[], checkers: Checker[]): Finding[] {
  let found: Finding[] = [];
  const report: ReportFinding = (rule, file, line, message, level = "error") =>
    void found.push({ file, line, rule, level, message });
  for (const { check } of checkers) check(plugin, report, all);
  found = found.filter(({ file }) => !plugin.unreadable.has(file));
  for (const file of new Set([...plugin.definitions, ...plugin.workflows, ...found.map((each) => each.file)])) {
    plugin.text(file).split("\n").forEach((text, index) => {
      const [, rule, reason] = IGNORE.exec(text) ?? [];
      const rest = reason
        ? found.filter((each) => each.file !== file || each.rule !== rule || ![1, 2].includes(each.line - index))
        : found;
      const isIdle = rule !== undefined && rest.length === found.length;
      found = rest;
      if (isIdle) {
        report(
          "stale-ignore",
          file,
          index + 1,
          reason
            ? `no ${rule} is here any more; delete this comment`
            : `give a reason: "lint-plugins-ignore ${rule}: <why>"`,
        );
      }
    });
  }
  for (const [file, why] of plugin.unreadable) report("unreadable", file, 1, why);
  return found;
}

export function lint(folder: string, plugins: Plugin[], checkers = CHECKERS): Finding[] {
  return plugins.flatMap((plugin) =>
    findingsOf(plugin, plugins, Object.values(checkers)).map((each) => ({
      ...each,
      file: relative(folder, join(plugin.folder, each.file)),
    }))
  )
    .sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line);
}

const baselineSchema = z.strictObject({
  version: z.literal(1),
  entries: z.array(z.strictObject({ file: z.string(), rule: z.string(), count: whole(1) })),
});

export type Baseline = Infer<typeof baselineSchema>;

export function readBaseline(file: string): Baseline {
  const value = readDocument(file);
  try {
    return validate(baselineSchema, value);
  } catch (error) {
    throw new Unreadable(`${file}: ${messageOf(error)}`);
  }
}

const errorsAt = (findings: Finding[], { file, rule }: { file: string; rule: string }): Finding[] =>
  findings.filter((each) => each.level === "error" && each.file === file && each.rule === rule);

/** Today's errors, and with `earlier` never more of them than it had. */
export function baselineOf(findings: Finding[], earlier?: Baseline): Baseline {
  const places = earlier?.entries ??
    findings.filter((each) => errorsAt(findings, each)[0] === each).map(({ file, rule }) => ({
      file,
      rule,
      count: Infinity,
    }));
  return {
    version: 1,
    entries: places.map((each) => ({ ...each, count: Math.min(each.count, errorsAt(findings, each).length) })).filter((
      { count },
    ) => count),
  };
}

export function beyond(findings: Finding[], { entries }: Baseline): Finding[] {
  const excused = entries.flatMap((entry) => errorsAt(findings, entry).slice(0, entry.count));
  const stale = entries.filter((entry) => errorsAt(findings, entry).length < entry.count).map((
    { file, rule, count },
  ): Finding => (
    {
      file,
      line: 1,
      rule: "stale-ignore",
      level: "error",
      message: `the baseline allows ${count} of ${rule} here, and there are fewer; run with --write-baseline`,
    }
  ));
  return [...findings.filter((each) => !excused.includes(each)), ...stale];
}
