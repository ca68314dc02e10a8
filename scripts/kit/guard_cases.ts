/**
 * A guard's selftest: calls that it must refuse, near misses that it must let through, and sabotages, each of which
 * edits a copy of the guard's source and names the cases that must then fail.
 *
 * ```ts
 * guardSelftest(import.meta, hook, { deny: ["git commit -n"], pass: ["git commit"], sabotages: [...] });
 * ```
 */
import assert from "node:assert/strict";
import { respond } from "./engine/dispatch.ts";
import type { Hook } from "./engine/verdict.ts";
import { moduleName, modulePath } from "./process/entry_point.ts";
import { sabotaged } from "./testing/sabotage.ts";
import { type Scratch, scratchProject } from "./testing/scratch.ts";
import { selftest } from "./testing/selftest.ts";
import { dirname, resolve } from "./util/path.ts";

type Outcome = "deny" | "ask" | "warn" | "pass";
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

function senderFor(project: Scratch, name: string, hook: Hook): Send {
  return async (fields) => {
    const payload = JSON.stringify({ session_id: "s", cwd: project.root, tool_use_id: "t", ...fields });
    const { stdout, exitCode } = await respond(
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
  const cases = new Map<string, (subject: Hook) => Promise<void>>();
  let shared: Scratch | undefined;
  for (const expected of ["deny", "ask", "warn", "pass"] as const) {
    for (const entry of table[expected] ?? []) {
      const { call, files, before, says, name: title } = detailed(entry);
      assert.ok(!cases.has(title), `two cases are called ${title}`);
      cases.set(title, async (subject) => {
        const project = files || before
          ? scratchProject({ ...table.files, ...files })
          : shared ??= scratchProject(table.files);
        const send = senderFor(project, name, subject);
        await before?.(project, send);
        const { outcome, text } = await send(typeof call === "function" ? call(project) : call);
        assert.ok(outcome === expected, `expected ${expected}, got ${outcome} ${text}`);
        for (const part of [says ?? (expected === "pass" ? [] : `[${name}]`)].flat()) {
          assert.ok(text.includes(part), `the answer lacks "${part}": ${text}`);
        }
      });
    }
  }
  const sabotages = table.sabotages.map(({ edit, in: file, breaks }) => [`sabotage: ${edit.join(" => ")}`, async () => {
    const source = modulePath(meta).replace(/_selftest\.ts$/, ".ts");
    const subject = (await sabotaged(source, edit, file && resolve(dirname(source), file))).hook as Hook;
    assert.ok(breaks.length > 0, "the sabotage names no case");
    for (const title of breaks) {
      assert.ok(cases.has(title), `there is no case called ${title}`);
      await assert.rejects(cases.get(title)!(subject), /expected \w+, got|the answer lacks/, `"${title}" stays green`);
    }
  }]);
  selftest(
    meta,
    Object.fromEntries([...cases].map(([title, run]) => [title, () => run(hook)])),
    Object.fromEntries(sabotages),
  );
}
