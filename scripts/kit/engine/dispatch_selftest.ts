import assert from "node:assert/strict";
import { statOf } from "../fs/files.ts";
import { projectAt } from "../project/project.ts";
import { readTraceFile, traceFiles } from "../project/trace.ts";
import { respond } from "../start/run_hooks.ts";
import { type Scratch, scratchProject } from "../testing/scratch.ts";
import { selftest } from "../testing/selftest.ts";
import { join } from "../util/path.ts";
import type { Effect } from "./decision.ts";
import { ask, deny, type Hook, type HookEntry, type Tier } from "./verdict.ts";

function entry(name: string, tier: Tier, judge: Hook["judge"]): HookEntry {
  const on = { PreToolUse: ["*"], Stop: ["*"] };
  return { name, tier, on, load: () => ({ tier, on, purpose: "", judge }) };
}

const crash = (): never => {
  throw new Error("boom");
};
const refusing = entry("refusing", "compliance", () => deny("No", "Do that."));
const effects = (name: string, ...list: Effect[]): HookEntry => entry(name, "compliance", () => ({ effects: list }));
const configured = (hooks: unknown): Scratch =>
  scratchProject({ "harness/data/harness-hooks.jsonc": JSON.stringify({ hooks }) });

async function send(entries: HookEntry[], project = scratchProject(), event = "PreToolUse") {
  const payload = JSON.stringify({ cwd: project.root, tool_name: "Bash", tool_input: { command: "ls" } });
  const reply = await respond(payload, entries, "all", project.env, event);
  const events = traceFiles(projectAt(project.root)).flatMap((file) => readTraceFile(file).records).map(({ event }) =>
    event
  );
  return { ...reply, events };
}

selftest(import.meta, {
  "no objection says nothing and writes nothing": async () => {
    const project = scratchProject();
    assert.deepEqual(await send([entry("quiet", "compliance", () => {})], project), {
      stdout: "",
      stderr: "",
      exitCode: 0,
      events: [],
    });
    assert.equal(statOf(join(project.root, "state/trace")), undefined);
  },
  "a denial lists every objecting hook, and outranks a question": async () => {
    const { exitCode, stderr, events } = await send([entry("asking", "compliance", () => ask("Sure", "")), refusing]);
    assert.match(stderr, /^\[asking\] Sure\.\n\[refusing\] No\. Do that\.\n.*allow_once [0-9a-f]{8}\n$/);
    assert.deepEqual([exitCode, events], [2, ["gate_ask", "gate_block"]]);
  },
  "a compliance hook's failure denies, with the cause": async () => {
    const { exitCode, stderr, events } = await send([entry("broken", "compliance", crash)]);
    assert.match(stderr, /\[broken\] .*boom.*RIEGEL_DISABLE/);
    assert.deepEqual([exitCode, events], [2, ["hook_failure", "gate_block"]]);
  },
  "but never blocks a stop": async () =>
    assert.equal((await send([entry("broken", "compliance", crash)], undefined, "Stop")).exitCode, 0),
  "other tiers fail silently, and are recorded": async () => {
    const { exitCode, stdout, events } = await send([entry("a", "nudge", crash), entry("b", "telemetry", crash)]);
    assert.deepEqual([exitCode, stdout, events], [0, "", ["hook_failure", "hook_failure"]]);
  },
  "other tiers cannot deny": async () => {
    const { exitCode, stdout } = await send([
      entry("a", "nudge", () => deny("Hint", "")),
      entry("b", "telemetry", () => deny("No", "")),
    ]);
    assert.deepEqual([exitCode, JSON.parse(stdout).hookSpecificOutput], [0, {
      hookEventName: "PreToolUse",
      additionalContext: "[a] Hint.",
    }]);
  },
  "modes soften a denial": async () => {
    assert.deepEqual((await send([refusing], configured({ refusing: { mode: "ask" } }))).events, ["gate_ask"]);
    assert.deepEqual((await send([refusing], configured({ refusing: { mode: "advisory" } }))).events, [
      "gate_advisory",
    ]);
    assert.equal((await send([refusing], configured({ refusing: { enabled: false } }))).stdout, "");
  },
  "settings cannot change a tier": async () => {
    const { exitCode, stdout } = await send([refusing], configured({ refusing: { tier: "telemetry" } }));
    assert.equal(exitCode, 2);
    assert.match(JSON.parse(stdout).systemMessage, /unknown key "tier"/);
    assert.match(
      (await send([entry("a", "nudge", () => {})], configured({ a: { mode: "blocking" } }))).stdout,
      /a nudge hook has no mode/,
    );
  },
  "a denial leaves effects undone": async () => {
    let spent = 0;
    await send([effects("budget", { run: () => void spent++ }), refusing]);
    assert.equal(spent, 0);
    await send([effects("budget", { run: () => void spent++ })]);
    assert.equal(spent, 1);
  },
  "a lost race denies, and undoes the others": async () => {
    let spent = 0;
    const won = effects("first", { run: () => void spent++, undo: () => spent--, lost: "Spent" });
    const { exitCode, stderr } = await send([
      won,
      effects("second", { run: () => false, lost: "Another call was quicker" }),
    ]);
    assert.deepEqual([exitCode, stderr, spent], [2, "[second] Another call was quicker.\n", 0]);
  },
});
