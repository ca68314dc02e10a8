import { join } from "node:path";
import { describe, expect, inject, test } from "vitest";
import { callOf } from "#kit/testing/payload_call.ts";
import { shellLine } from "#kit/util/quote.ts";
import { hook as bashScopeGuard } from "../plugins/zeugnis/hooks/compliance/bash_scope_guard.ts";
import { corpusProject, HOOK_FOR, objectionsTo, rowsOf, ships, verdictOn } from "./support/corpus.ts";
import { REPO, write } from "./support/projects.ts";
import { seeded } from "./support/random.ts";

const project = corpusProject();
write(project.root, { "analysis/zeugnis/.keep": "" });
const rowsIn = (name) => rowsOf(join(REPO, "test/fixtures", name));
const rows = [...rowsIn("commands.jsonl"), ...rowsIn("more_commands.jsonl")];

/** An `install` row is about an auditor's command, and a `mutate` row about anyone's. */
async function zeugnisVerdict({ kind, command }) {
  const agent_type = kind === "install" ? "zeugnis:dependency-auditor" : undefined;
  const call = { hook_event_name: "PreToolUse", cwd: project.root, tool_name: "Bash", tool_input: { command } };
  const verdict = await bashScopeGuard.judge(callOf({ ...call, agent_type }, project.env));
  expect(verdict?.reason ?? "").not.toContain("This call is unchecked");
  return verdict?.action ?? "allow";
}

function quickVerdict(row) {
  if (row.kind === "ship") return ships(row.command, project) ? "deny" : "allow";
  return row.kind in HOOK_FOR ? verdictOn(row, project) : zeugnisVerdict(row);
}

async function wrongAmong(cases, verdict = quickVerdict) {
  const wrong = [];
  for (const row of cases) {
    if (await verdict(row) !== row.expect) wrong.push(`${row.expect}: ${row.command}`);
  }
  return wrong;
}

test.each([["commands.jsonl", 257], ["more_commands.jsonl", 788]])(
  "every row of %s is right",
  async (name, count) => {
    expect(rowsIn(name)).toHaveLength(count);
    const team = corpusProject("team");
    const verdict = (row) => row.kind === "ship" ? verdictOn(row, team) : quickVerdict(row);
    expect(await wrongAmong(rowsIn(name), verdict)).toEqual([]);
  },
);

test.each([
  ['task add "Ship it" +release', false],
  ["task 12 annotate deploy", false],
  ["task build deploy", true],
  ["aws s3 sync /var/dumps s3://acme-backups/", false],
  ["aws s3 sync backup s3://acme-site/", true],
])("whether %s ships is %s", (command, expected) => {
  expect(ships(command, project)).toBe(expected);
});

const single = (text) => `'${text.replaceAll("'", `'\\''`)}'`;
const double = (text) => `"${text.replace(/["$`\\]/g, "\\$&")}"`;
const ansi = (text) => `$'${text.replace(/['\\]/g, "\\$&").replaceAll("\n", "\\n")}'`;
const escaped = (text) => text.replace(/[^\w\n]/g, "\\$&").replaceAll("\n", "'\n'");
const QUOTES = [single, double, ansi, escaped, (text) => shellLine([text])];
const PREFIXES = [
  "",
  "sudo -u app ",
  "env -u X A=1 ",
  "timeout -k 1 5 ",
  "nice -n 5 ",
  "nohup ",
  "command ",
  "time ",
  "uv run ",
  "/usr/bin/env ",
];

describe.skipIf(inject("quick")).each([1, 2])("seed %i", (seed) => {
  test("wrapping a command keeps its verdict", async () => {
    const { pick, below } = seeded(seed);
    const wrappers = [
      (text) => `${pick(PREFIXES)}${pick(["bash -c", "sh -ec", "/bin/bash -lc"])} ${pick(QUOTES)(text)}`,
      (text) => `eval ${pick(QUOTES)(text)}`,
      (text) => `trap ${pick(QUOTES)(text)} EXIT`,
      (text) => `bash <<< ${pick(QUOTES)(text)}`,
      (text) => `printf '%s\\n' ${pick(QUOTES)(text)} | sh`,
      (text) => `bash <<'END${text.length}'\n${text}\nEND${text.length}`,
      (text) => `(\n${text}\n)`,
      (text) => `true && {\n${text}\n}`,
      (text) => `if true; then\n${text}\nfi`,
      (text) => `for once in 1; do\n${text}\ndone`,
      (text) => `step${text.length}() {\n${text}\n}\nstep${text.length}`,
      (text) => `out=$(\n${text}\n)`,
    ];
    const wrap = (text, depth) => depth ? wrap(pick(wrappers)(text), depth - 1) : text;
    expect(await wrongAmong(rows.map((row) => ({ ...row, command: wrap(row.command, 1 + below(3)) })))).toEqual([]);
  });

  test("quoting its words keeps its verdict", async () => {
    const { pick } = seeded(seed);
    const plain = rows.filter(({ command }) => /^[a-z/][\w./-]* [\w ./=:-]+$/.test(command));
    const requote = (command) =>
      pick(PREFIXES) + command.split(/ +/).map((word) => pick(QUOTES)(word)).join(pick([" ", "  ", " \\\n"]));
    expect(plain.length).toBeGreaterThan(100);
    expect(await wrongAmong(plain.map((row) => ({ ...row, command: requote(row.command) })))).toEqual([]);
  });

  test("mentioning a command is allowed by every guard", async () => {
    const { pick } = seeded(seed);
    const mentions = [
      (text) => `echo ${pick(QUOTES)(text)}`,
      (text) => `git commit -m ${pick(QUOTES)(text)}`,
      (text) => `git commit -m "$(cat <<'MESSAGE'\n${text}\nMESSAGE\n)"`,
      (text) => `cat > NOTES.md <<'NOTE'\n${text}\nNOTE`,
      (text) => text.replace(/^/gm, "# "),
    ];
    for (const { command } of rows) {
      const mention = pick(mentions)(command);
      expect(await objectionsTo(mention, project), mention).toEqual([]);
      expect(await zeugnisVerdict({ kind: "install", command: mention }), mention).toBe("allow");
    }
  });

  test("no mangled command makes a guard fail", async () => {
    const { pick, below } = seeded(seed);
    const debris = [
      "'",
      '"',
      "`",
      "$(",
      ")",
      "${",
      "}",
      "{",
      "\\",
      "<<",
      "\n",
      "[",
      "*",
      "\0",
      "\uffff",
      "\ufdd00\ufdd0",
      " -- ",
      "''",
      "$x",
      "constructor ",
    ];
    for (const { command } of rows) {
      const [cut, other] = [below(command.length), pick(rows).command];
      const mangled = command.slice(0, cut) + pick(debris) +
        pick([command.slice(cut), "", other.slice(below(other.length))]);
      await expect(objectionsTo(mangled, project)).resolves.toBeInstanceOf(Array);
    }
  });
});
