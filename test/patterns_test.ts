import { realpathSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { patternsFrom, reservedPlace } from "../scripts/kit/globs/claim_patterns.ts";
import { matchesPath } from "../scripts/kit/globs/fnmatch.ts";
import { includesPath, pathSetOf } from "../scripts/kit/globs/path_patterns.ts";
import { coverage } from "../scripts/kit/globs/pathspecs.ts";
import { covering } from "../scripts/kit/globs/scope_patterns.ts";
import { matcher } from "../scripts/kit/globs/shell_patterns.ts";
import { goModulePattern, starSource } from "../scripts/kit/globs/star_patterns.ts";
import { read, REPO, tempFolder } from "./support/projects.ts";

const DIALECTS: Record<string, (pattern: string, text: string, root: string) => boolean> = {
  settings: (pattern, path, root) => includesPath(pathSetOf(pattern, root, root), join(root, path)),
  claim: (pattern, path, root) =>
    patternsFrom([pattern], root, [root]).some((each) =>
      includesPath(reservedPlace(each, root, false), join(root, path))
    ),
  scope: (pattern, path) => covering(pattern)(path),
  fnmatch: (pattern, path) => matchesPath([pattern], path),
  pathspec: (pattern, path) => coverage([pattern])(path),
  shell: (pattern, word) => matcher(pattern)(word),
  star: (pattern, name) => new RegExp(`^${starSource(pattern)}$`).test(name),
  Go: (pattern, name) => goModulePattern(pattern).test(name),
};

const [header, , ...rows] = read(REPO, "docs/patterns.md").match(/^\|.*/gm)!.map((line: string) =>
  line.split("|").slice(1, -1).map((cell) => cell.trim())
);

test("the table of patterns has a row for each dialect", () => {
  expect(rows.map(([dialect]) => dialect)).toEqual(Object.keys(DIALECTS));
});

const cells = rows.flatMap(([dialect, , ...rest]) => rest.map((cell, index) => [dialect, header[index + 2], cell]));

test.each(cells)("%s patterns, %s", (dialect, _, cell) => {
  const examples = [...cell.matchAll(/`([^`]+)` (?:(matches|misses) `([^`]+)`|is refused)/g)];
  expect(examples).not.toEqual([]);
  const root = realpathSync(tempFolder());
  for (const [example, pattern, outcome, text] of examples) {
    if (outcome) expect(DIALECTS[dialect](pattern, text, root), example).toBe(outcome === "matches");
    else expect(() => DIALECTS[dialect](pattern, "", root), example).toThrow("outside the project");
  }
});
