/** What is wrong with a domain's notes. */
import { exists, peek } from "#kit/fs/files.ts";
import { git } from "#kit/git/process.ts";
import { coverage } from "#kit/globs/pathspecs.ts";
import { join, relative } from "#kit/util/path.ts";
import type { Domain } from "./domains.ts";

/** Claude Code loads the index with every file beside it, so it must stay under this. */
const MAX_INDEX_LINES = 60;

export interface Complaint {
  file: string;
  line: number;
  rule: string;
  message: string;
}

/** The path that leads a line of a list, a table or a heading. */
function keyFileOf(line: string): string | undefined {
  const found =
    /^\s*(?:[-*+|]|#+|\d+\.)\s+\**(?:`([^`]+)`|\[[^\]]*\]\(([^)]+)\)|([\w@./-]+[./][\w./-]*\w\/?)(?=[\s:*|]|$))/.exec(
      line,
    );
  const path = (found?.[1] ?? found?.[2] ?? found?.[3])?.replace(/(?::\d+(?:-\d+)?|#.*|::.*)$/, "");
  return path && /\/|\.[a-z]\w{0,4}$/.test(path) && !/^\w+:|[(<=]/.test(path) ? path : undefined;
}

export function lint(root: string, domains: Domain[]): Complaint[] {
  const files = git(root, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"])?.split("\0");
  const isDead = (spec: string): boolean =>
    !exists(join(root, spec)) && !(files?.some(coverage([spec])) ?? /[*?[]/.test(spec));
  return domains.flatMap((domain) => {
    const at = (name: string, line: number, rule: string, message: string): Complaint => ({
      file: relative(root, join(domain.folder, name)),
      line,
      rule,
      message,
    });
    const inIndex = (rule: string, messages: (string | false | undefined)[]): Complaint[] =>
      messages.flatMap((message) => message ? [at("CLAUDE.md", 1, rule, message)] : []);
    const keyFiles = (peek(join(domain.folder, "key-files.md")) ?? "").split(/\r?\n/).map(keyFileOf);
    return [
      ...inIndex("bad-index", [domain.problem ?? domain.flaw ?? (!domain.summary && "it has no summary")]),
      ...inIndex("index-too-long", [
        domain.lines >= MAX_INDEX_LINES && `it has ${domain.lines} lines, and must stay under ${MAX_INDEX_LINES}`,
      ]),
      ...inIndex(
        "dangling-related",
        domain.related.map((name) => !domains.some((other) => other.name === name) && `there is no domain ${name}`),
      ),
      ...inIndex(
        "dead-covers",
        domain.covers.map((spec) =>
          spec[0] !== ":" && isDead(spec) && `${spec} matches no file, so no drift there would show`
        ),
      ),
      ...keyFiles.flatMap((path, index) =>
        path && isDead(path) && !exists(join(domain.folder, path))
          ? [at("key-files.md", index + 1, "dead-key-file", `${path} does not exist`)]
          : []
      ),
    ];
  });
}
