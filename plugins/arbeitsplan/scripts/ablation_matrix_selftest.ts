import assert from "node:assert/strict";
import { invoke } from "#kit/cli/command.ts";
import { exists, filesBelow, readText, replaceFile } from "#kit/fs/files.ts";
import { scratchFolder } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { join } from "#kit/util/path.ts";
import type { MatrixReport } from "../lib/matrix/report.ts";
import { script } from "./ablation_matrix.ts";

/** Like the real program it reads stdin to its end, which a stub that only echoes would never show. */
const STUB = String.raw`#!/bin/sh
cat > /dev/null
printf '%s\0' "$@" > "$(mktemp "$ROOT/calls/XXXXXX")"
plugins= reply=plain error=false extra= code=0
for word; do
  if [ "$last" = --plugin-dir ]; then plugins="{\"name\":\"p\",\"path\":\"$word\"}" reply=helped; fi
  last=$word
done
case $last in *ready.) . "$ROOT/probe.sh" ;; *) . "$ROOT/cell.sh" ;; esac
printf '{"type":"system","subtype":"init","model":"m","plugins":[%s]%s}\n' "$plugins" "$extra"
[ -z "$filler" ] || head -c "$filler" /dev/zero
printf '\n{"type":"result","subtype":"success","is_error":%s,"result":"%s","total_cost_usd":0.25%s}\n' "$error" "$reply" "$extra"
exit $code
`;
const PLUGIN = "my plugins/sample x1f, 'ü' $HOME";
const apiError = (text: string): string => `reply='${text}' error=true code=1 extra=',"terminal_reason":"api_error"'`;
const caseWith = (...graders: object[]) => ({ id: "one", prompt: "--say it", graders });

function bench(changes: object = {}, files: Record<string, string> = {}) {
  const root = scratchFolder();
  const write = (more: Record<string, string>): void =>
    Object.entries(more).forEach(([path, text]) => replaceFile(join(root, path), text, 0o755));
  const arms = [{ id: "off" }, { id: "on", plugins: [PLUGIN] }];
  const matrix = { version: 1, repeats: 1, timeoutSeconds: 20, arms, cases: [caseWith({ contains: "helped" })] };
  const edit = (more: object): void => write({ "m.json": JSON.stringify({ ...matrix, ...changes, ...more }) });
  const plugin = join(root, PLUGIN);
  write({ stub: STUB, "probe.sh": "", "cell.sh": "", "calls/.keep": "", ...files });
  replaceFile(join(plugin, "skills/s/SKILL.md"), "One.");
  edit({});
  const run = async (...args: string[]) => {
    const seen = { out: "", err: "" };
    const code = await invoke("matrix", script, ["m.json", "--claude", "./stub", ...args], {
      cwd: root,
      env: { PATH: "/usr/bin:/bin", HOME: root, ROOT: root, CLAUDECODE: "1" },
      out: (text) => seen.out += text,
      err: (text) => seen.err += text,
    });
    return { code, ...seen };
  };
  const calls = (): string[][] =>
    filesBelow(join(root, "calls"), (name) => name === ".keep")
      .map((name) => readText(join(root, "calls", name))!.split("\0").slice(0, -1));
  const report = async (): Promise<MatrixReport> => JSON.parse((await run("--json")).out);
  return { root, plugin, write, edit, run, calls, report };
}

const passes = ({ arms }: MatrixReport): string =>
  arms.map(({ passed, measured }) => `${passed}/${measured}`).join(" ");

const UNMEASURED: [string, string, RegExp][] = [
  ["an auth failure", apiError("Not logged in"), /Not logged in/],
  ["a rate limit", apiError("API Error: 429"), /429/],
  ["an empty reply", "reply=' '", /empty/],
  ["a crash", "echo broken >&2; exit 3", /exit 3.*broken/],
  ["a plugin that is silently absent", "plugins=", /did not load/],
  ["a plugin that fails to load", `extra=',"plugin_errors":[{"plugin":"p","message":"bad hook"}]'`, /bad hook/],
  ["a plugin that leaks in", `plugins="$plugins"',{"name":"other","path":"/other"}'`, /"other" leaked/],
];

const BAD_FILES: [object, RegExp][] = [
  [{ version: 2 }, /version/],
  [{ timeoutSecond: 5 }, /did you mean "timeoutSeconds"/],
  [{ arms: [] }, /arms: must not be empty/],
  [{ arms: [{ id: "../a" }] }, /arms.0.id/],
  [{ arms: [{ id: "a" }, { id: "A" }, { id: "b", plugins: "gone" }] }, /used twice[^]*no such folder/],
  [{ arms: [{ id: "a", plugins: "calls" }] }, /is not a plugin/],
  [{ arms: [{ id: "a", systemPromptFile: "gone.md" }] }, /gone.md: missing/],
  [{ cases: [caseWith()] }, /needs a grader/],
  [{ cases: [caseWith({ regex: "(" })] }, /Invalid regular expression/],
  [{ cases: [caseWith({ contains: "a", regex: "b" })] }, /exactly one/],
  [{ repeats: 1000, arms: [..."abcdef"].map((id) => ({ id })) }, /limit of 5000/],
];

const GRADERS: [object, string][] = [
  [{ equals: "HELPED", ignoreCase: true }, "0/1 1/1"],
  [{ notContains: "help" }, "1/1 0/1"],
  [{ regex: "^p.*n$" }, "1/1 0/1"],
  [{ check: 'grep -q helped "$MATRIX_REPLY"' }, "0/1 1/1"],
  [{ check: "no-such-program" }, "0/0 0/0"],
];

selftest(import.meta, {
  async "each arm gets exactly its own arguments, with paths whole, and is scored under its own name"() {
    const { report, calls, plugin } = bench();
    assert.equal(passes(await report()), "0/1 1/1");
    const shared = [
      ...["-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence"],
      ...["--setting-sources", "", "--strict-mcp-config", "--permission-mode", "acceptEdits"],
    ];
    assert.deepEqual(calls().sort(), [
      [...shared, "--allowedTools", "Skill", "--", "--say it"],
      [...shared, "--allowedTools", "Skill", "--", "Reply with the word ready."],
      [...shared, "--plugin-dir", plugin, "--allowedTools", "Skill", "--", "--say it"],
    ]);
  },
  async "a prompt, a system prompt and a model reach only their arm"() {
    const arms = [{ id: "a" }, { id: "b", model: "haiku", promptPrefix: "/p:s", systemPromptFile: "rules.md" }];
    const { run, calls } = bench({ arms }, { "rules.md": "\ufeffBe\r\nbrief." });
    await run();
    assert.deepEqual(calls().map((words) => words.slice(10).join("|")).sort(), [
      "--allowedTools|Skill|--|--say it",
      "--allowedTools|Skill|--|Reply with the word ready.",
      "--model|haiku|--append-system-prompt|Be\nbrief.|--allowedTools|Skill|--|/p:s --say it",
    ]);
  },
  async "a program that eats stdin loses no cell, and a surrounding session is no reason to refuse"() {
    const { report, calls } = bench({ repeats: 5, parallel: 1 }, { "cell.sh": '[ -z "$CLAUDECODE" ] || exit 1' });
    const found = await report();
    assert.deepEqual([passes(found), calls().length, found.costUsd], ["0/5 5/5", 11, 2.5]);
    assert.equal(found.comparisons[0].verdict, "better");
  },
  async "cells run at the same time"() {
    const meet = 'touch "$ROOT/$reply"; until [ -f "$ROOT/plain" -a -f "$ROOT/helped" ]; do sleep 0.05; done';
    assert.equal(passes(await bench({ parallel: 2 }, { "cell.sh": meet }).report()), "0/1 1/1");
  },
  async "--dry-run counts the calls, and makes and writes nothing"() {
    const { run, calls, root } = bench({ repeats: 3 });
    assert.match((await run("--dry-run")).out, /7 calls/);
    assert.deepEqual([calls(), exists(join(root, "m.results"))], [[], false]);
  },
  async "a failed probe says what it got, and starts no cell"() {
    const { run, calls } = bench({}, { "probe.sh": apiError("OAuth session expired") });
    const { code, err } = await run();
    assert.match(err, /3 calls[^]*OAuth session expired/);
    assert.deepEqual([code, calls().length], [1, 1]);
  },
  ...Object.fromEntries(UNMEASURED.map(([name, line, reason]) => [`${name} is UNMEASURED, and redone`, async () => {
    const { report, write, calls } = bench({}, { "cell.sh": `if [ $reply = helped ]; then ${line}; fi` });
    const first = await report();
    assert.deepEqual([passes(first), first.complete, first.comparisons[0].verdict], ["0/1 0/0", false, "unmeasured"]);
    assert.match(first.unmeasured[0].reason, reason);
    write({ "cell.sh": "" });
    const second = await report();
    assert.deepEqual([passes(second), calls().length, second.costUsd], ["0/1 1/1", 5, first.costUsd + 0.25]);
  }])),
  async "a call that hangs is UNMEASURED"() {
    const { unmeasured } = await bench({ timeoutSeconds: 2 }, { "cell.sh": "sleep 60" }).report();
    assert.match(unmeasured[0].reason, /no answer within 2 s/);
  },
  async "API errors in a row stop the run"() {
    const { run, calls } = bench({ repeats: 10, parallel: 1 }, { "cell.sh": apiError("429") });
    assert.deepEqual([(await run()).code, calls().length], [1, 6]);
  },
  async "a very long session is still measured"() {
    assert.equal(passes(await bench({}, { "cell.sh": "filler=9000000" }).report()), "0/1 1/1");
  },
  async "a second run redoes only what is new, damaged or changed"() {
    const { run, edit, write, plugin, root } = bench({ repeats: 2 }, { "f/a": "1" });
    const due = async (): Promise<number> => JSON.parse((await run("--dry-run", "--json")).out).calls;
    await run();
    assert.equal(await due(), 0);
    edit({ repeats: 3, parallel: 1 });
    assert.equal(await due(), 3);
    edit({ model: "other" });
    assert.equal(await due(), 5);
    edit({ cases: [caseWith({ contains: "else" })] });
    assert.equal(await due(), 5);
    edit({ cases: [{ ...caseWith({ contains: "helped" }), fixture: "f" }] });
    await run();
    write({ "f/a": "2" });
    assert.equal(await due(), 5);
    edit({});
    replaceFile(join(plugin, "skills/s/SKILL.md"), "Two.");
    assert.match((await run("--dry-run")).out, /measured: one \/ on\n3 calls/);
    const folder = "m.results/cells/one/off";
    for (const name of filesBelow(join(root, folder))) write({ [`${folder}/${name}`]: "{" });
    assert.equal(await due(), 5);
  },
  async "each cell has a fresh copy of its fixture, without the answers"() {
    const check = '[ "$(cat notes)" = ab ] && [ ! -e m.json ] && [ ! -e m.results ]';
    const cases = [{ ...caseWith({ check }), fixture: "." }];
    const { report, root } = bench({ repeats: 2, parallel: 1, cases }, { notes: "a", "cell.sh": "printf b >> notes" });
    assert.deepEqual([passes(await report()), readText(join(root, "notes"))], ["2/2 2/2", "a"]);
  },
  async "a run that is under way is not doubled, and a dead one is no obstacle"() {
    const { run, write } = bench({}, { "m.results/running.pid": "1" });
    assert.match((await run()).err, /is running this matrix/);
    write({ "m.results/running.pid": "99999999" });
    assert.equal((await run()).code, 0);
  },
  async "secrets reach no record and no message"() {
    const secret = `ghp_${"aB3dE6gH9".repeat(4)}`;
    const cases = [caseWith({ check: 'cat "$MATRIX_REPLY"; false' })];
    const { run, root } = bench({ cases }, { "cell.sh": `reply='key ${secret}'` });
    const { out, err } = await run();
    const stored = filesBelow(join(root, "m.results")).map((name) => readText(join(root, "m.results", name))).join();
    assert.match(stored, /exit 1: key /);
    assert.ok(!(out + err + stored).includes(secret));
  },
  ...Object.fromEntries(GRADERS.map(([grader, expected]) => [`grades by ${JSON.stringify(grader)}`, async () => {
    assert.equal(passes(await bench({ cases: [caseWith(grader)] }).report()), expected);
  }])),
  ...Object.fromEntries(BAD_FILES.map(([changes, message]) => [`refuses a file: ${message.source}`, async () => {
    const { run, calls } = bench(changes);
    const { code, err } = await run();
    assert.match(err, message);
    assert.deepEqual([code, calls()], [1, []]);
  }])),
});
