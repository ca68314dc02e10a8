/**
 * A selftest of the shell reader: a table of commands, each with all that the reader must report about it.
 *
 * ```ts
 * selftest(import.meta, readings`
 *   rm ‹-r|-R› a; cat b ⇒ d a tree; r b
 * `);
 * ```
 *
 * `‹a|b›` stands for one command with each choice, and `⏎` for a newline. A reading lists, in this order:
 *
 * - each run of the made-up program `x`, as `NAME=value x[argument,argument] in folder < "input"`;
 * - each read, write and deletion (`r`, `w`, `d`), with `{the entries that it picks}` and its details, of which
 *   `="text"` replaces a file and `+"text"` goes into it;
 * - `opaque` or `other`, when another program has such an effect, and `? why` for what cannot be known;
 * - what it does in another place, as `kind name (reading)`.
 *
 * `…` is unknown text and `∅` an unset variable. Commands run in `/app`, which holds FILES, and the home is `/me`.
 */
import assert from "node:assert/strict";
import { mkdirSync, utimesSync } from "node:fs";
import { isFolder, replaceFile, statOf } from "../fs/files.ts";
import { type Access, type Run, type Shell, shown, UNSET } from "../shell/model.ts";
import { readShell } from "../shell/reader/read_shell.ts";
import { once } from "../util/lazy.ts";
import { join } from "../util/path.ts";
import { scratchFolder } from "./scratch.ts";
import type { Cases } from "./selftest.ts";

/** `b.md` is three and a half days old. */
const FILES = {
  ".hid": "alpha\n",
  "a.txt": "alpha\n",
  "b.md": `${"-".repeat(1500)}\nBeta x.y\n`,
  "nil": "",
  "src/c.ts": "alphabet xzy\n",
  "src/lib/d.ts": "gamma\n",
};
const ENTRIES = [...Object.keys(FILES), "src/", "src/lib/", "void/"].sort();
const GIT_FILES = {
  "app/.git/HEAD": "ref: refs/heads/main\n",
  "app/.git/config": "[alias]\n\twipe = rm -r\n",
  "app/.git/objects/info/packs": "",
  "app/.git/refs/heads/main": `${"1".repeat(40)}\n`,
  "app/.git/refs/heads/fix/e.ts": `${"1".repeat(40)}\n`,
  "me/.gitconfig":
    '# [alias]\n[user]\n\tname = rm\n  [alias]\n  my-rm="!x 1" \n\tlast  =  !x [2]\n [core]\n\tpager = rm\n',
};

const top = once(() => {
  const folder = scratchFolder();
  for (const [path, text] of Object.entries(FILES)) replaceFile(join(folder, "app", path), text);
  for (const [path, text] of Object.entries(GIT_FILES)) replaceFile(join(folder, path), text);
  mkdirSync(join(folder, "app/void"));
  const old = Date.now() / 1000 - 3.5 * 86_400;
  utimesSync(join(folder, "app/b.md"), old, old);
  return folder;
});

export function read(command: string, env: Record<string, string> = {}): Shell {
  return readShell(command.replaceAll("/app", `${top()}/app`), {
    cwd: `${top()}/app`,
    env: { HOME: `${top()}/me`, USER: "u", SECRET: "hunter2", ...env },
  });
}

const plain = (text: string): string => shown(text.replaceAll(UNSET, "∅")).replaceAll(top(), "");
const place = (path: string): string => plain(path).replace(/^\/app(?:\/|$)/, "") || ".";
const quoted = (text: string): string => JSON.stringify(plain(text));
const words = (...parts: unknown[]): string => parts.filter(Boolean).join(" ");

function describeProbe({ args, cwd, env, stdin }: Run): string {
  return words(
    ...Object.entries(env).map(([name, value]) => `${name}=${plain(value)}`),
    `x[${args.map((arg) => plain(arg).replaceAll("\n", "⏎") || "''")}]`,
    place(cwd) !== "." && `in ${place(cwd)}`,
    stdin !== undefined && `< ${quoted(stdin)}`,
  );
}

/** A path that is not there is taken for a copy of `src`. */
function picked({ path, pick }: Access): string {
  if (!pick) return "";
  const folder = statOf(path) ? `${place(path)}/`.replace("./", "") : "src/";
  const below = ENTRIES.filter((entry) => entry.startsWith(folder) && entry !== folder);
  const taken = below.map((entry) => entry.slice(folder.length))
    .filter((entry) => pick(entry.replace(/\/$/, ""), entry.endsWith("/")));
  return `{${words(pick("", isFolder(path) || !statOf(path)) && ".", ...taken)}}`;
}

function describeAccess(access: Access): string {
  const { kind, path, keepsLink, copiedTo, content, inexact, replaces } = access;
  return words(
    kind[0],
    place(path) + picked(access),
    ...(["tree", "blind", "metadata", "moved", "loaded", "namesOnly"] as const).filter((detail) => access[detail]),
    kind === "delete" ? !keepsLink && "through links" : keepsLink && "link",
    copiedTo && `to ${place(copiedTo)}`,
    inexact ? "edit" : content !== undefined && (replaces ? "=" : "+") + quoted(content),
  );
}

function describe({ runs, accesses, unknown, inner = [] }: Shell): string {
  const effects = runs.filter(({ program }) => program !== "x").map(({ effect }) => effect);
  return [
    ...runs.filter(({ program }) => program === "x").map(describeProbe),
    ...accesses.map(describeAccess),
    ...(["opaque", "other"] as const).filter((effect) => effects.includes(effect)).slice(0, 1),
    // The path itself shows that much.
    ...unknown.filter((why) => !why.startsWith("which path ")).map((why) => `? ${plain(why)}`),
    ...inner.map((each) => words(each.place.kind, each.place.name, ...each.place.mounts ?? [], `(${describe(each)})`)),
  ].join("; ") || "nothing";
}

function variants(command: string): string[] {
  const choice = /‹(.*?)›/.exec(command);
  return choice ? choice[1].split("|").flatMap((each) => variants(command.replace(choice[0], () => each))) : [command];
}

/** In the table, `$\{` and a backtick after a backslash stand for what a template cannot hold. */
export function readings({ raw: [table] }: TemplateStringsArray): Cases {
  const cases: Cases = {};
  for (const row of table.replaceAll("$\\{", "${").replaceAll("\\`", "`").split("\n").filter((line) => line.trim())) {
    const [commands, expected] = row.trim().split(" ⇒ ");
    for (const command of variants(commands)) {
      cases[command] = () => {
        const actual = describe(read(command.replaceAll("⏎", "\n")));
        assert.ok(actual === expected, `expected ${expected}\nbut read ${actual}`);
      };
    }
  }
  return cases;
}
