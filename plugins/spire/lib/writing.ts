/** Creates a domain, and writes its journal and handoff. Nothing that was written is ever lost. */
import { linkSync, mkdirSync } from "node:fs";
import { createExclusive, readText, removeFile, replaceFile } from "#kit/fs/files.ts";
import { git } from "#kit/git/process.ts";
import { errorCode, Refusal } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import { shellLine } from "#kit/util/quote.ts";
import { mask } from "#kit/util/secrets.ts";
import { type Domain, entriesIn } from "./domains.ts";
import { seenLines, uncommitted } from "./seen.ts";

const MAX_SLUG_LENGTH = 50;

export function createDomain(
  workpad: string,
  name: string,
  summary: string,
  covers: string[],
  related: string[],
): string {
  if (!/^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,63}$/u.test(name)) {
    throw new Refusal("a domain's name has letters, digits, dots, dashes or underscores");
  }
  const folder = join(workpad, "adepts", name);
  const head = Object.entries({ version: 1, summary: mask(summary), status: "active", related, covers }).map((
    [key, value],
  ) => `${key}: ${JSON.stringify(value)}\n`);
  const body =
    `# ${name}\n\nRead \`handoff.md\` first. \`key-files.md\` says where things are, and \`journal/\` has one entry a session.\n`;
  if (!createExclusive(join(folder, "CLAUDE.md"), `---\n${head.join("")}---\n\n${body}`)) {
    throw new Refusal(`${folder} has an index already`);
  }
  createExclusive(
    join(folder, "key-files.md"),
    "# Key files\n\nOne a line: a dash, the path in backticks, and why it matters.\n",
  );
  return folder;
}

function hourNow(): string {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 13).replace("T", "-");
}

/** Tries `name`, then `name-2` and so on, until `take` gets one. */
function underFreeName(folder: string, name: string, take: (path: string) => boolean): string {
  for (let count = 1;; count++) {
    const path = join(folder, count > 1 ? name.replace(/(?:\.md)?$/, `-${count}$&`) : name);
    if (take(path)) return path;
  }
}

export function writeJournal({ folder }: Domain, title: string, text: string): string {
  const slug =
    mask(title).toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, MAX_SLUG_LENGTH).replace(/^-|-$/g, "") ||
    "notes";
  return underFreeName(
    join(folder, "journal"),
    `${hourNow()}-${slug}.md`,
    (path) => createExclusive(path, `${mask(text).trim()}\n`),
  );
}

/** A handoff that git does not have goes to the journal first. */
export function writeHandoff(root: string, domain: Domain, text: string): string {
  const path = join(domain.folder, "handoff.md");
  const earlier = readText(path);
  if (earlier?.trim() && git(domain.folder, ["show", "HEAD:./handoff.md"]) !== earlier) {
    writeJournal(domain, "earlier handoff", earlier);
  }
  const commit = git(root, ["rev-parse", "-q", "--verify", "HEAD"])?.trim();
  const check = commit && domain.covers.length
    ? `\nWhat has changed since:\n\n    ${
      shellLine(["git", "log", "--oneline", `${commit}..HEAD`, "--", ...domain.covers])
    }\n`
    : "";
  replaceFile(
    path,
    `---\nversion: 1\ncommit: ${commit ? `"${commit}"` : "null"}\nwritten: ${hourNow()}\n${
      seenLines(uncommitted(root, domain))
    }---\n\n${mask(text).trim()}\n${check}`,
  );
  return path;
}

/** Moves journal files from the domain's root into `journal/`. */
export function moveLegacy({ folder }: Domain): string[] {
  return entriesIn(folder).filter((name) => name.endsWith(".md")).map((name) => {
    mkdirSync(join(folder, "journal"), { recursive: true });
    const moved = underFreeName(join(folder, "journal"), name, (path) => {
      try {
        return linkSync(join(folder, name), path), true;
      } catch (error) {
        if (errorCode(error) === "EEXIST") return false;
        throw error;
      }
    });
    removeFile(join(folder, name));
    return moved;
  });
}
