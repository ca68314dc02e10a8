import assert from "node:assert/strict";
import { scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { script } from "./log.ts";

const line = (note: string, hook = "write_guard"): string =>
  `${
    JSON.stringify({ ts: "2026-01-02T03:04:05.000Z", actor: "user:a", event: "gate_block", hook, note, code: "c" })
  }\n`;

const traced = (earlier: string, later = "") =>
  scratchProject({
    "state/.gitignore": "# Riegel\n*\n",
    "state/trace/trace-20260101.jsonl": earlier,
    "state/trace/trace-20260102.jsonl": later,
  });

async function notes(...args: string[]): Promise<string> {
  const scratch = traced(line("a", "rule_guard") + line("b"), line("c") + line("d"));
  const { records } = JSON.parse((await scratch.run(script, "--json", ...args)).out);
  return records.map(({ note }: { note: string }) => note).join("");
}

selftest(import.meta, {
  async "prints a record for people"() {
    const { out } = await traced(line("why")).run(script);
    assert.equal(out, "2026-01-02 03:04:05  denied  write_guard  user:a  code c\n    why\n");
  },
  async "prints a record that is about no tool call"() {
    const record = {
      ts: "2026-01-02T03:04:05Z",
      actor: "user:a",
      event: "receipt_written",
      target: "a",
      status: "PASS",
    };
    const { out } = await traced(`${JSON.stringify(record)}\n`).run(script);
    assert.equal(out, "2026-01-02 03:04:05  receipt_written  PASS  user:a\n    a\n");
  },
  "keeps the newest across days, oldest first": async () => assert.equal(await notes("--limit", "3"), "bcd"),
  "filters before it counts": async () => assert.equal(await notes("--limit", "1", "--hook", "rule_guard"), "a"),
  async "survives a torn line and counts it"() {
    assert.match((await traced(`{"ts":"20\n${line("kept")}`).run(script)).out, /kept\n1 torn line /);
  },
  async "keeps control characters from the terminal"() {
    assert.ok(!(await traced(line("\x1b[2J")).run(script)).out.includes("\x1b"));
  },
  "says when there is nothing": async () => assert.match((await scratchProject().run(script)).out, /^No decisions/),
  async "takes only a whole limit"() {
    for (const limit of ["0", "1.5", "x"]) assert.equal((await traced("").run(script, "--limit", limit)).code, 2);
  },
});
