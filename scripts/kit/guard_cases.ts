/**
 * A guard's selftest: calls that it must refuse, near misses that it must let through, and sabotages, each of which
 * edits a copy of the guard's source and names the cases that must then fail. The examples of its rules run too.
 */
import assert from "node:assert/strict";
import { answer } from "./engine/dispatch.ts";
import type { Host } from "./engine/host.ts";
import type { Example } from "./engine/rule.ts";
import type { Hook } from "./engine/verdict.ts";
import { claude } from "./hosts/claude/host.ts";
import { moduleName, modulePath } from "./process/entry_point.ts";
import { sabotaged } from "./testing/sabotage.ts";
import { type Scratch, scratchProject } from "./testing/scratch.ts";
import { selftest } from "./testing/selftest.ts";
import { dirname, resolve } from "./util/path.ts";

const OUTCOMES = ["deny", "ask", "warn", "pass"] as const;
type Outcome = typeof OUTCOMES[number];
type Fields = Record<string, unknown>;

/** Sends a payload, which defaults to PreToolUse at the project's root. */
export type Send = (fields: Fields) => Promise<{ outcome: Outcome; text: string }>;

export interface Detailed {
  name: string;
  /** The payload's own fields. */
  call: Fields | ((project: Scratch) => Fields);
  files?: Record<string, string>;
  /** What happens before the call. */
  before?(project: Scratch, send: Send): unknown;
  /** What the answer must hold. */
  says?: string | string[];
  /** The denial comes from a failure or a lost race, so it names no rule. */
  byNoRule?: boolean;
}

export interface Sabotage {
  /** Source text that must occur, and what replaces it. */
  edit: [from: string, to: string];
  /** The file to edit, relative to the guard's. Without it, the guard's own. */
  in?: string;
  breaks: string[];
}

/** A shell command is its own name. */
type GuardCase = string | [command: string, ...says: string[]] | Detailed;

export type GuardTable = { [outcome in Outcome]?: GuardCase[] } & {
  /** Files that every case's project has. */
  files?: Record<string, string>;
  sabotages: Sabotage[];
};

export const bash = (command: string, more: Fields = {}): Fields => ({
  tool_name: "Bash",
  tool_input: { command },
  ...more,
});
export const tool = (tool_name: string, tool_input: Fields, more: Fields = {}): Fields => ({
  tool_name,
  tool_input,
  ...more,
});

function detailed(entry: GuardCase): Detailed {
  if (typeof entry !== "string" && !Array.isArray(entry)) return entry;
  const [command, ...says] = [entry].flat();
  return { name: command, call: bash(command), says: says.length ? says : undefined };
}

/** What a case is run against. */
type Subject = { hook: Hook; host: Host };

function senderFor(project: Scratch, name: string, { hook, host }: Subject): Send {
  return async (fields) => {
    const payload = JSON.stringify({ session_id: "s", cwd: project.root, tool_use_id: "t", ...fields });
    const { stdout, exitCode } = await answer(
      host,
      payload,
      [{ ...hook, name, load: () => hook }],
      "some",
      project.env,
    );
    // A guard that crashes denies too, which must not count as the denial that a case expects.
    assert.doesNotMatch(stdout, /This guard failed|_guard failed|could not be checked: /);
    const { permissionDecision, additionalContext } = JSON.parse(stdout || "{}").hookSpecificOutput ?? {};
    return {
      outcome: exitCode === 2 ? "deny" : permissionDecision ?? (additionalContext ? "warn" : "pass"),
      text: stdout,
    };
  };
}

export function guardSelftest(meta: ImportMeta, hook: Hook, table: GuardTable): void {
  const name = moduleName(meta).replace(/_selftest$/, "");
  const cases = new Map<string, (subject: Subject) => Promise<void>>();
  const ruleIds = hook.rules?.map(({ id }) => id);
  const intact = { hook, host: claude };
  let shared: Scratch | undefined;
  const answerTo = async ({ call, files, before }: Detailed, subject: Subject): ReturnType<Send> => {
    const project = files || before
      ? scratchProject({ ...table.files, ...files })
      : shared ??= scratchProject(table.files);
    const send = senderFor(project, name, subject);
    await before?.(project, send);
    return await send(typeof call === "function" ? call(project) : call);
  };
  const entries = OUTCOMES.flatMap((expected) =>
    (table[expected] ?? []).map((each) => ({ ...detailed(each), expected }))
  );
  for (const entry of entries) {
    const { says, name: title, expected } = entry;
    assert.ok(!cases.has(title), `two cases are called ${title}`);
    cases.set(title, async (subject) => {
      const { outcome, text } = await answerTo(entry, subject);
      assert.ok(outcome === expected, `expected ${expected}, got ${outcome} ${text}`);
      for (const part of [says ?? (expected === "pass" ? [] : `[${name}]`)].flat()) {
        assert.ok(text.includes(part), `the answer lacks "${part}": ${text}`);
      }
      const isNamed = !ruleIds || entry.byNoRule || outcome === "pass" ||
        ruleIds.some((id) => text.includes(`(rule: ${id})`));
      assert.ok(isNamed, `the answer names none of the guard's rules: ${text}`);
    });
  }
  const judgeExample = (example: Example): ReturnType<Send> => {
    if (typeof example === "string") return answerTo(detailed(example), intact);
    const entry = entries.find(({ name }) => name === example.scenario);
    assert.ok(entry, `there is no case called ${example.scenario}`);
    return answerTo(entry, intact);
  };
  const examples = (hook.rules ?? []).map(({ id, stops, passes }) => [`the examples of ${id}`, async () => {
    assert.ok(stops.length > 0 && passes.length > 0, "it needs one that it stops and one that passes");
    for (const example of stops) {
      const { text } = await judgeExample(example);
      assert.ok(text.includes(`(rule: ${id})`), `it does not stop ${JSON.stringify(example)}: ${text}`);
    }
    for (const example of passes) {
      const { outcome, text } = await judgeExample(example);
      assert.ok(outcome === "pass", `${JSON.stringify(example)} does not pass: ${text}`);
    }
  }]);
  const sabotages = table.sabotages.map(({ edit, in: file, breaks }) => [`sabotage: ${edit.join(" => ")}`, async () => {
    const source = modulePath(meta).replace(/_selftest\.ts$/, ".ts");
    const target = file && resolve(dirname(source), file);
    // A guard gets its host with the call, so a defect in the adapter is planted in a copy of that.
    const subject = target?.includes("/kit/hosts/claude/")
      ? { hook, host: (await sabotaged(resolve(target, "../host.ts"), edit, target)).claude as Host }
      : { ...intact, hook: (await sabotaged(source, edit, target)).hook as Hook };
    assert.ok(breaks.length > 0, "the sabotage names no case");
    for (const title of breaks) {
      assert.ok(cases.has(title), `there is no case called ${title}`);
      await assert.rejects(cases.get(title)!(subject), /expected \w+, got|the answer lacks/, `"${title}" stays green`);
    }
  }]);
  selftest(
    meta,
    Object.fromEntries([...[...cases].map(([title, run]) => [title, () => run(intact)]), ...examples]),
    Object.fromEntries(sabotages),
  );
}
