import assert from "node:assert/strict";
import { mkdirSync, symlinkSync } from "node:fs";
import type { PathSet } from "../globs/path_patterns.ts";
import type { Project } from "../project/project.ts";
import { scratchProject } from "../testing/scratch.ts";
import { selftest } from "../testing/selftest.ts";
import { once } from "../util/lazy.ts";
import { relative, resolve } from "../util/path.ts";
import { touchedPath } from "./access_match.ts";
import { type AccessDetail, UNKNOWN } from "./model.ts";

const projectRoot = once((): string => {
  const { root } = scratchProject({ "app/db/a.sql": "", "app/db/docs/b.md": "", "app/c.txt": "" });
  mkdirSync(`${root}/app/empty`);
  symlinkSync("app/db/a.sql", `${root}/link`);
  symlinkSync("app/db", `${root}/folder-link`);
  return root;
});

const SETS = {
  "app/db": { base: "app/db" },
  "app/db/**/*.sql": { base: "app/db", matches: (path) => path.endsWith(".sql") },
  "app/empty": { base: "app/empty" },
  "app/absent": { base: "app/absent" },
  "folder-link": { base: "folder-link" },
} satisfies Record<string, PathSet>;

/** Every modifier has an entry, so that a new one does not compile until it has a place in the table. */
const MODIFIERS = {
  tree: { tree: true },
  pick: { pick: (path) => path.endsWith(".md") },
  blind: { blind: true },
  keepsLink: { keepsLink: true },
  metadata: { metadata: true },
  content: { content: "new" },
  replaces: { replaces: true },
  ifAbsent: { ifAbsent: true },
  inexact: { inexact: true },
  displaced: { displaced: "old" },
  affects: { affects: () => false },
  copiedTo: { copiedTo: "/elsewhere" },
  loaded: { loaded: true },
  namesOnly: { namesOnly: true },
  search: { search: { opens: () => false, matches: () => false } },
  moved: { moved: true },
  pickFolder: { pick: (path, isFolder) => isFolder && path === "db" },
  pickNothing: { pick: () => false },
  pickItself: { pick: (path) => path === "" },
} satisfies Record<keyof AccessDetail | `pick${string}`, AccessDetail>;

type Modifier = keyof typeof MODIFIERS;
type Row = [modifiers: Modifier[], path: string, set: keyof typeof SETS, touched: string | undefined];

const NOT_ABOUT_PATHS: Modifier[] = [
  "content",
  "replaces",
  "ifAbsent",
  "inexact",
  "displaced",
  "affects",
  "copiedTo",
  "loaded",
  "namesOnly",
  "search",
  "moved",
];

const ROWS: Row[] = [
  // A plain access reaches its own path, whether or not that exists, and nothing below it.
  [[], "app/db", "app/db", "app/db"],
  [[], "app/db/new.md", "app/db", "app/db/new.md"],
  [[], "app/dbx", "app/db", undefined],
  [[], "app", "app/db", undefined],
  [[], "app/db/new.sql", "app/db/**/*.sql", "app/db/new.sql"],
  [[], "app/db/docs/b.md", "app/db/**/*.sql", undefined],
  [[], "app/db", "app/db/**/*.sql", undefined],
  [[], `app/db/${UNKNOWN}.sql`, "app/db/**/*.sql", `app/db/${UNKNOWN}.sql`],
  [[], `${UNKNOWN}/app/db`, "app/db", undefined],

  // `tree` reaches what exists below the path.
  [["tree"], "app", "app/db", "app/db"],
  [["tree"], ".", "app/db", "app/db"],
  [["tree"], "app", "app/db/**/*.sql", "app/db/a.sql"],
  [["tree"], "app/db/docs", "app/db/**/*.sql", undefined],
  [["tree"], "app/db/new.sql", "app/db/**/*.sql", "app/db/new.sql"],
  [["tree"], "app", "app/empty", undefined],
  [["tree"], "app", "app/absent", undefined],

  // `pick` reaches the entries that it accepts, and with `tree` what is below them.
  [["pick"], "app", "app/db", "app/db/docs/b.md"],
  [["pick"], "app", "app/db/**/*.sql", undefined],
  [["pickNothing"], "app", "app/db", undefined],
  [["pickFolder"], "app", "app/db/**/*.sql", undefined],
  [["pickFolder", "tree"], "app", "app/db/**/*.sql", "app/db/a.sql"],
  [["pickItself"], "app/db/a.sql", "app/db", "app/db/a.sql"],
  [["pickNothing"], "app/db/a.sql", "app/db", undefined],
  // A search that starts in a folder of a whole set counts, whatever it picks.
  [["pickNothing"], "app/db/docs", "app/db", "app/db/docs"],

  // `blind` is like `tree`, except over the whole project.
  [["blind"], "app", "app/db", "app/db"],
  [["blind"], "app", "app/db/**/*.sql", "app/db/a.sql"],
  [["blind"], ".", "app/db", undefined],
  [["blind"], "..", "app/db", undefined],
  [["blind", "pick"], ".", "app/db", undefined],

  // `metadata` has the same exception, unless it picks.
  [["metadata"], "app/db/a.sql", "app/db", "app/db/a.sql"],
  [["metadata"], "app", "app/db", undefined],
  [["metadata", "tree"], "app", "app/db", "app/db"],
  [["metadata", "tree"], ".", "app/db", undefined],
  [["metadata", "pick"], ".", "app/db", "app/db/docs/b.md"],

  // `keepsLink` stops at a link that is the path's last name. Other links are followed.
  [[], "link", "app/db", "app/db/a.sql"],
  [["keepsLink"], "link", "app/db", undefined],
  [["keepsLink"], "folder-link/a.sql", "app/db", "app/db/a.sql"],
  [["tree"], "folder-link", "app/db/**/*.sql", "app/db/a.sql"],
  [["tree", "keepsLink"], "folder-link", "app/db/**/*.sql", undefined],
  [["keepsLink"], "app/db/a.sql", "folder-link", "app/db/a.sql"],

  // The other modifiers neither widen nor narrow an access.
  ...NOT_ABOUT_PATHS.flatMap((modifier): Row[] => [
    [[modifier], "app/db/a.sql", "app/db", "app/db/a.sql"],
    [[modifier], "app", "app/db", undefined],
    [[modifier, "tree"], ".", "app/db/**/*.sql", "app/db/a.sql"],
  ]),
];

function touched([modifiers, path, set]: Row, foldsCase = false): string | undefined {
  const root = projectRoot();
  const detail: AccessDetail = Object.assign({}, ...modifiers.map((name) => MODIFIERS[name]));
  const hit = touchedPath(
    { kind: "write", by: "x", path: path[0] === UNKNOWN ? path : resolve(root, path), ...detail },
    { ...SETS[set], base: resolve(root, SETS[set].base) },
    { project: { root } as Project, foldsCase: () => foldsCase },
  );
  return hit && relative(root, hit);
}

selftest(import.meta, {
  ...Object.fromEntries(
    ROWS.map((row) => [`[${row[0]}] ${row[1]} against ${row[2]}`, (): void => assert.equal(touched(row), row[3])]),
  ),
  "letter case is ignored where the file system ignores it"(): void {
    assert.equal(touched([[], "APP/db/new.md", "app/db", undefined], true), "APP/db/new.md");
  },
});
