/** The findings that a project has decided to live with for now. The list can only shrink. */
import { parseDocument } from "#kit/formats/json_documents.ts";
import { filled, type Infer, validate, z } from "#kit/formats/schema.ts";
import { readText, replaceFile } from "#kit/fs/files.ts";
import { isInside } from "#kit/fs/real_path.ts";
import { findRepository } from "#kit/git/repository.ts";
import { messageOf, Unreadable } from "#kit/util/errors.ts";
import { relative, resolve } from "#kit/util/path.ts";
import { printable } from "#kit/util/quote.ts";
import { plural } from "#kit/util/text.ts";
import { warnerOf } from "../audit/audit.ts";
import { asFindings } from "../audit/verification.ts";
import { addTo } from "../contract/drift.ts";
import { type Finding, locationOf } from "../findings/findings.ts";
import type { Found, Job, Survey } from "./all_audits.ts";
import { textsAtStart } from "./change.ts";

const schema = z.object({
  version: z.literal(1),
  folder: z.optional(z.string()),
  entries: z.array(z.looseObject({ id: filled(), file: filled() })),
});

type Baseline = Infer<typeof schema>;
type Entry = Baseline["entries"][number];

function baselineIn(text: string | undefined, file: string): Baseline | undefined {
  const document = text === undefined ? undefined : parseDocument(text, file);
  try {
    return document === undefined ? undefined : validate(schema, document);
  } catch (error) {
    throw new Unreadable(`${file}: ${messageOf(error)}`);
  }
}

/** Those that the base had too. A file outside the project is not the branch's to change. */
function fromBase({ root, change }: Job, file: string, entries: Entry[]): Entry[] {
  if (!change || !isInside(file, root)) return entries;
  const path = relative(root, file);
  const before = baselineIn(textsAtStart(root, change, [path]).get(path), `${path} at the base`)?.entries ?? [];
  const ids = new Set(before.map(({ id }) => id));
  return entries.filter(({ id }) => ids.has(id));
}

const entryOf = ({ id, evidence, category }: Finding): Entry => ({ id, file: locationOf(evidence).file, category });

/** An entry whose file is gone follows its finding into a file that the baseline does not know. */
function afterMoves(entries: Entry[], { repo, all }: Survey): Entry[] {
  const files = new Set(entries.map(({ file }) => file));
  const gone = [...files].filter((file) => !repo.has(file));
  // Ids are numbered within one file and one audit.
  const groups = new Map<string, Found[]>();
  for (const each of all.filter(({ candidate }) => !files.has(candidate.file))) {
    addTo(groups, `${each.finding.domain} ${each.candidate.file}`, each);
  }
  const moved = new Map<string, Entry>();
  for (const group of groups.values()) {
    for (const file of gone) {
      asFindings(group[0].finding.domain, group.map(({ candidate }) => ({ ...candidate, file })))
        .forEach(({ id }, at) => moved.set(id, entryOf(group[at].finding)));
    }
  }
  return entries.map((entry) => moved.get(entry.id) ?? entry);
}

/** The ids that the baseline excuses. With `--write-baseline` it is first made, or loses what is mended. */
export function excusedBy(job: Job, survey: Survey, findings: Finding[]): Set<string> {
  const { root, context, change } = job;
  const [named, isWritten] = [context.value("baseline"), context.flag("write-baseline")];
  if (named === undefined) return new Set();
  const [file, warn] = [resolve(context.cwd, named), warnerOf(context)];
  const stored = baselineIn(readText(file), file);
  if (!stored && !isWritten) throw new Unreadable(`${named}: no such file; --write-baseline makes it`);
  const folder = relative(findRepository(root)?.top ?? root, root) || undefined;
  if (stored && stored.folder !== folder) {
    const where = stored.folder ? `the folder ${printable(stored.folder)}` : "the whole repository";
    throw new Unreadable(`${named} lists the findings of ${where}, so run the audit on that`);
  }
  const listed = stored?.entries ?? findings.map(entryOf);
  const entries = afterMoves(fromBase(job, file, listed), survey);
  const [ids, excused] = [findings, entries].map((all) => new Set(all.map(({ id }) => id)));
  const added = listed.filter(({ id }) => ids.has(id) && !excused.has(id)).length;
  if (added) {
    warn(`${named} has gained ${plural(added, "entry", "entries")}, which excuse nothing: a baseline only shrinks`);
  }
  const live = entries.filter((entry) => ids.has(entry.id) || survey.unchecked.some(({ file }) => file === entry.file))
    .sort((a, b) => `${a.file} ${a.id}` < `${b.file} ${b.id}` ? -1 : 1);
  const mended = entries.length - live.length;
  if (isWritten) {
    replaceFile(file, `${JSON.stringify({ version: 1, folder, entries: live }, null, 2)}\n`);
    context.err(`${named} now lists ${plural(live.length, "finding")}${mended ? `, ${mended} fewer` : ""}\n`);
  } else if (!change && mended) {
    warn(`${named} lists ${plural(mended, "finding")} no longer there; --write-baseline takes such entries out`);
  }
  return excused;
}
