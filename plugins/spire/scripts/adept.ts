/** Keeps the adepts' notes: new, journal, handoff, migrate, which, lint, workpad and init. */
import { command, type Context, JSON_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { createExclusive, readText } from "#kit/fs/files.ts";
import { git } from "#kit/git/process.ts";
import { coverage } from "#kit/globs/pathspecs.ts";
import { unknownName } from "#kit/util/did_you_mean.ts";
import { Refusal, UsageError } from "#kit/util/errors.ts";
import { join, relative, resolve } from "#kit/util/path.ts";
import { printable } from "#kit/util/quote.ts";
import { mask } from "#kit/util/secrets.ts";
import { type Domain, domainNames, readDomain, readDomains } from "../lib/domains.ts";
import { lint } from "../lib/lint.ts";
import { findWorkpad, MAX_NOTE_BYTES, PROJECT_FILE, rootAround } from "../lib/workpad.ts";
import { createDomain, moveLegacy, writeHandoff, writeJournal } from "../lib/writing.ts";

interface Job extends Context {
  root: string;
  /** Undefined when the project has none. */
  workpad?: string;
  subject(what: string): string;
  wrote(...paths: string[]): void;
}

function workpadOf({ workpad }: Job): string {
  if (!workpad) throw new Refusal("this project has no workpad; name one with --workpad, or run /spire:init");
  return workpad;
}

function domainOf(job: Job): Domain {
  const [name, names] = [job.subject("<domain>"), domainNames(workpadOf(job))];
  if (!names.includes(name)) throw new Refusal(unknownName("domain", name, names));
  return readDomain(workpadOf(job), name);
}

function textOf({ value, cwd }: Job): string {
  const file = value("file");
  const text = file ? readText(resolve(cwd, file), MAX_NOTE_BYTES) : value("text");
  if (!text?.trim()) throw new UsageError(file ? `${file} is missing or empty` : "--text or --file is missing");
  return text;
}

const VERBS: Record<string, (job: Job) => number | void> = {
  new(job) {
    const summary = job.value("summary");
    if (!summary?.trim()) throw new UsageError("--summary is missing");
    job.wrote(
      createDomain(
        job.workpad ?? join(job.root, ".workpad"),
        job.subject("<domain>"),
        summary,
        job.values("covers"),
        job.values("related"),
      ),
    );
    const files = git(job.root, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"])?.split("\0");
    for (
      const spec of job.values("covers").filter((each) => each[0] !== ":" && files?.some(coverage([each])) === false)
    ) {
      job.err(
        `note: ${printable(spec)} matches no file. It is a git pathspec: * crosses folders, and there are no braces.\n`,
      );
    }
  },
  journal: (job) => job.wrote(writeJournal(domainOf(job), job.value("title") ?? "", textOf(job))),
  handoff: (job) => job.wrote(writeHandoff(job.root, domainOf(job), textOf(job))),
  migrate: (job) => job.wrote(...(job.operands[1] ? [domainOf(job)] : readDomains(workpadOf(job))).flatMap(moveLegacy)),
  which(job) {
    const path = relative(job.root, resolve(job.cwd, job.subject("<path>")));
    const names = readDomains(workpadOf(job)).filter(({ covers }) => [path, `${path}/`].some(coverage(covers))).map((
      { name },
    ) => name);
    job.report({ path, adepts: names }, (names.length ? names : [`No adept covers ${path}.`]).map(printable));
    return names.length ? 0 : 1;
  },
  lint(job) {
    const domains = readDomains(workpadOf(job));
    const complaints = lint(job.root, domains);
    const lines = complaints.map(({ file, line, rule, message }) => printable(`${file}:${line} ${rule} ${message}`));
    job.report({ domains: domains.length, complaints }, [
      ...lines,
      `${domains.length} domains, ${complaints.length} complaints`,
    ]);
    return complaints.length ? 1 : 0;
  },
  workpad({ root, env, report }) {
    const found = findWorkpad(root, env);
    report({ workpad: found?.folder ?? null, by: found?.by ?? null }, [
      found ? printable(`${found.folder} (from ${found.by})`) : "This project has no workpad.",
    ]);
  },
  init(job) {
    const workpad = job.value("workpad") ?? relative(job.root, job.workpad ?? join(job.root, ".workpad"));
    const file = join(job.root, PROJECT_FILE);
    if (
      !createExclusive(
        file,
        `---\nversion: 1\nworkpad: ${JSON.stringify(workpad)}\n---\n\n${mask(textOf(job)).trim()}\n`,
      )
    ) {
      throw new Refusal(`${file} exists already; edit it instead`);
    }
    job.wrote(file);
  },
};

export const script = command({
  summary: "Keeps the adepts' notes: new, journal, handoff or migrate <domain>; which <path>; lint; workpad; init.",
  operands: "<verb> [subject]",
  options: {
    "--summary <text>": "new: the domain, in one line",
    "--covers <pathspec>": "new: a git pathspec of what it covers; may be repeated",
    "--related <domain>": "new: may be repeated",
    "--title <text>": "journal: for the file's name",
    "--text <text>": "journal, handoff, init: what to write",
    "--file <file>": "the same, from a file",
    "--workpad <folder>": "this workpad, from the project's root",
    ...JSON_OPTION,
  },
  run(context): number | void {
    const [verb, subject] = context.operands;
    if (!Object.hasOwn(VERBS, verb)) throw new UsageError(unknownName("verb", verb, Object.keys(VERBS)));
    const root = rootAround(context.cwd);
    const named = context.value("workpad");
    return VERBS[verb]({
      ...context,
      root,
      workpad: named ? resolve(root, named) : findWorkpad(root, context.env)?.folder,
      subject(what): string {
        if (!subject) throw new UsageError(`${verb} needs ${what}`);
        return subject;
      },
      wrote: (...paths) =>
        context.report(
          { written: paths },
          paths.length ? paths.map((path) => printable(relative(context.cwd, path))) : ["Nothing to do."],
        ),
    });
  },
});

runScriptIfMain(import.meta, script);
