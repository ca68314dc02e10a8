// Seeded damage to all that Riegel reads. FUZZ_ROUNDS raises the number of rounds.
import { Buffer } from "node:buffer";
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import process from "node:process";
import { runInNewContext } from "node:vm";
import { describe, expect, test } from "vitest";
import { parsePayload } from "#kit/hosts/claude/payload.ts";
import { TooComplex } from "#kit/shell/model.ts";
import { readShell } from "#kit/shell/reader/read_shell.ts";
import { Refusal } from "#kit/util/errors.ts";
import { Violation } from "../plugins/zirkel/lib/check.ts";
import { rowsOf } from "./support/corpus.ts";
import { read, REPO, tempFolder, write } from "./support/projects.ts";
import { seeded } from "./support/random.ts";
import { READERS } from "./support/readers.ts";

const ROUNDS = Number(process.env.FUZZ_ROUNDS ?? 100);
/** Far beyond any honest reading on a busy machine. It makes a hang a failure, and measures no speed. */
const HANG_MS = 20_000;
const DEBRIS = [
  ..."\"'`{}[](),:;|&<>$\\#*!=-\0\r\n\t\ufeff\uffff\ud800",
  "$(",
  "${",
  "<<",
  "/*",
  "---\n",
  "```",
  "&a *a",
];
const VALUES = [
  ...["null", "true", "[]", "{}", "[null]", "[[]]", "-1", "0.5", "1e999", "9e15", '""', '" "', '"("', '"../.."'],
  ...['"constructor"', '"__proto__"', '"\\u0000"', '{"toString":1}', '{"__proto__":{"a":1}}'],
];

function mangled(text, { below, pick }) {
  const [at, length] = [below(text.length), below(30)];
  const swap = (pattern) => {
    const found = pick([...text.matchAll(pattern)]);
    return found ? text.slice(0, found.index) + pick(VALUES) + text.slice(found.index + found[0].length) : text;
  };
  return pick([
    () => text.slice(0, at),
    () => text.slice(0, at) + text.slice(at + length),
    () => text.slice(0, at) + text.slice(at, at + length).repeat(3) + text.slice(at),
    () => text.slice(0, at) + pick(DEBRIS) + text.slice(at),
    () => text.slice(0, at) + pick(DEBRIS).repeat(100) + text.slice(at),
    () => swap(/"[^"\n]*"|\w+/g),
    () => swap(/(?<=[:=] ?)(?:"[^"\n]*"|\w+)/g),
    () => swap(/\[[^[\]]*\]|\{[^{}]*\}/g),
  ])();
}

/** The result, or the refusal. Any other error is thrown with its input. */
function outcome(work, input, Expected = Refusal) {
  try {
    return { value: work() };
  } catch (error) {
    if (error instanceof Expected || error instanceof Violation) return { refusal: error.message };
    throw new Error(`${error.stack}\non ${JSON.stringify(String(input).slice(0, 2000))}`);
  }
}

const withoutHanging = (work) => runInNewContext("work()", { work }, { timeout: HANG_MS });

describe.each(READERS)("$file", (reader) => {
  const root = tempFolder();
  const attempt = (content) => {
    write(root, { [reader.file]: content });
    const result = outcome(() => reader.read(root), content);
    if ("refusal" in result) expect(result.refusal).toContain(basename(reader.file));
    return result;
  };

  test("damage gives a reading, or a refusal that names the file", () => {
    expect(attempt(reader.sample)).toEqual({ value: expect.anything() });
    const random = seeded(1);
    withoutHanging(() => {
      for (let round = 0; round < ROUNDS; round++) {
        const once = mangled(reader.sample, random);
        attempt(round % 4 ? once : mangled(once, random));
      }
    });
    attempt(Buffer.from(Array.from({ length: 300 }, () => random.below(256))));
  });

  if (!/\.jsonc?$|takt/.test(reader.file)) return;
  test("one that is cut short is refused", () => {
    const [start, end] = [reader.sample.search(/^\{/m) + 1, reader.sample.lastIndexOf("}")];
    const { below } = seeded(2);
    for (let round = 0; round < ROUNDS / 10; round++) {
      expect(attempt(reader.sample.slice(0, start + below(end - start)))).toHaveProperty("refusal");
    }
  });
});

describe("forms that people save", () => {
  const readerOf = (file) => READERS.find((reader) => reader.file === file);
  const readingOf = (file, text, root = tempFolder()) => (write(root, { [file]: text }), readerOf(file).read(root));

  test("zeugnis's settings with nothing in them are the defaults", () => {
    expect(readingOf(".claude/zeugnis.jsonc", "// nothing yet\n")).toEqual({});
  });

  test("an index's lines are counted whatever ends them", () => {
    expect(readingOf("adepts/api/CLAUDE.md", "---\rsummary: a\r---\r# A\r").lines).toBe(4);
  });

  test("a repeated key in YAML is refused with its line, however long the map", () => {
    const keys = Array.from({ length: 3000 }, (_, index) => `k${index}: a\n`).join("");
    const text = `verdict: FAIL\n${keys}verdict: PASS\n`;
    expect(() => readingOf("plans/p/artifacts/review-decision.json", text)).toThrow(/line 3002: Map keys/);
  });

  test("zirkel's settings past their limit are refused by name", () => {
    expect(() => readingOf(".claude/zirkel.local.md", "x".repeat(2 ** 20 + 1))).toThrow(Violation);
  });

  test.each([
    [".claude/takt.local.md", "```json\n{\n// ", "`", ' x\n"beats": [] }\n```\n'],
    [".claude/zirkel.local.md", "", "\n", "x"],
    ["requirements.txt", "rich", " ", "x"],
  ])("a long run in %s does not hang its reader", (file, before, unit, after) => {
    expect(withoutHanging(() => readingOf(file, before + unit.repeat(250_000) + after))).toBeDefined();
  });
});

test("a damaged payload is refused, or has the types that the guards rely on", () => {
  const folder = join(REPO, "test/fixtures/payloads");
  const samples = readdirSync(folder).filter((name) => name.startsWith("PreToolUse")).map((name) => read(folder, name));
  const random = seeded(3);
  for (let round = 0; round < ROUNDS * 20; round++) {
    const text = mangled(random.pick(samples), random);
    const { value } = outcome(() => parsePayload(text, "PreToolUse"), text);
    if (!value) continue;
    expect(value.tool_name).toMatch(/[^]/);
    const needed = { Bash: "command", Write: "file_path", Edit: "file_path", Read: "file_path" };
    if (Object.hasOwn(needed, value.tool_name)) expect(value.tool_input[needed[value.tool_name]]).toBeTypeOf("string");
  }
});

test("no damage to later lines hides a command from the shell reader", () => {
  const rows = rowsOf(join(REPO, "test/fixtures/more_commands.jsonl"));
  const context = { cwd: tempFolder(), env: { HOME: tempFolder() } };
  const random = seeded(4);
  for (let round = 0; round < ROUNDS * 20; round++) {
    const text = `first-command\n${mangled(mangled(random.pick(rows).command, random), random)}`;
    const { value } = outcome(() => readShell(text, context), text, TooComplex);
    if (value) expect(value.runs.map(({ program }) => program), text).toContain("first-command");
  }
});
