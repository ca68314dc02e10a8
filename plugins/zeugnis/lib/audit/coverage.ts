/** What an audit has examined, and what it could not. */
import { plural } from "#kit/util/text.ts";
import type { Unchecked } from "../findings/summary.ts";
import { languageNameOf, languageOf } from "../languages/language.ts";
import type { Repo } from "../languages/repo.ts";
import type { Audit } from "./candidates.ts";

/** The counts since the last audit, with a zero for each kind that this one has not met. */
export function examinedBy({ examines }: Audit, repo: Repo): Record<string, number> {
  const counts = Object.entries(repo.takeCounts()).filter(([, count]) => count);
  return Object.fromEntries([...examines.map((kind) => [kind, 0]), ...counts]);
}

/** One entry for each language that some of the audits do not read, at its first file. */
export function unreadLanguages(audits: Audit[], repo: Repo, files = repo.targets): Unchecked[] {
  const groups = new Map<string, string[]>();
  for (const file of files) {
    const name = languageNameOf(file);
    const blind = name ? audits.filter(({ languages }) => !languages.includes(languageOf(file)?.id!)) : [];
    if (!blind.length || repo.isBuilt(file)) continue;
    const why = `${name} source is not read by ${blind.map(({ domain }) => domain).join(", ")}`;
    if (!groups.get(why)?.push(file)) groups.set(why, [file]);
  }
  return [...groups].map(([why, all]) => ({ file: all[0], why: `${why} (${plural(all.length, "file")})` }));
}
