/** What a check reports, before anything has verified it. */
import type { Context } from "#kit/cli/command.ts";
import type { Domain, Severity } from "../findings/findings.ts";
import type { LanguageId } from "../languages/language.ts";
import type { Repo } from "../languages/repo.ts";

/** Something to run that would show whether a finding is true. */
export type Trial =
  /** Loading `specifier` from the finding's file, and following `path`, must fail. */
  | { kind: "import"; specifier: string; path: string[] }
  /** The test must stay green when the functions that it calls give wrong results. */
  | { kind: "test"; name: string; calls: string[] };

/** Offsets are in the file's text as `Repo` gives it. */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

export interface Candidate {
  file: string;
  line: number;
  category: string;
  severity: Severity;
  title: string;
  /** Names it within its file, without a line number. */
  anchor: string;
  /** Those of one category with one cause are one finding. */
  cause?: string;
  /** The second method. It looks for an innocent explanation, in other evidence. False drops it; undefined leaves it unverified. */
  recheck(): boolean | undefined | Promise<boolean | undefined>;
  /** The second method's name, if it does not read the plain text. */
  method?: string;
  trial?: Trial;
  /** What mends it, where that takes no judgement. */
  fix?: Edit[];
  /** More for the summary. */
  fields?: Record<string, unknown>;
}

export interface Audit {
  domain: Domain;
  summary: string;
  /** Files in any other are listed as not checked. */
  languages: LanguageId[];
  /** What it counts, so that it can say when it has examined none. */
  examines: string[];
  options?: Record<string, string>;
  /** `extra` goes into the summary. */
  find(repo: Repo, context: Context): Promise<{ candidates: Candidate[]; extra?: object }>;
}

export const secondOpinion = (candidate: Candidate): Promise<boolean | undefined> =>
  Promise.resolve().then(() => candidate.recheck()).catch(() => undefined);

/** Runs a check on each file, and its second method too. A file's result is kept while what it has read is unchanged. */
export function checkFiles(
  repo: Repo,
  check: string,
  files: string[],
  look: (file: string, text: string) => Candidate[] | Promise<Candidate[]>,
): Promise<Candidate[]> {
  return repo.each(files, async (file) => {
    const settled = await repo.keep(`${check}\0${file}`, async () => {
      const found = [];
      for (const each of await look(file, repo.text(file)!)) {
        found.push({ ...each, recheck: undefined, holds: await secondOpinion(each) });
      }
      return found;
    });
    return settled.map(({ holds, ...rest }) => ({ ...rest, recheck: () => holds }));
  });
}
