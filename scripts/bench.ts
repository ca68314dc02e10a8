/** What Riegel adds to a tool call in the real Claude Code, and to each hook line alone, beside cc-safety-net. */
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import process from "node:process";
import { command, JSON_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { join } from "#kit/util/path.ts";
import { age } from "./lib/bench/aged_project.ts";
import { timeHookLines } from "./lib/bench/hook_lines.ts";
import { addRules, RULE_COUNT } from "./lib/bench/many_rules.ts";
import { installedProject, peerLine, plainProject, projectWithHook } from "./lib/bench/projects.ts";
import { CALLS_A_SESSION, KINDS, timeWholeCalls } from "./lib/bench/whole_calls.ts";

const DEFAULT_ROUNDS = 100;
/** `call` is for a whole shell call and `rules` for many rules against none. The other two are for one hook line. */
const TARGETS = { call: 0.6, rules: 1.5, node: 1.5, peer: 0.7 };
const SUBJECTS = ["no hooks", "an empty Node hook", "cc-safety-net", "Riegel", "Riegel, after a year"];

const cells = (...texts: string[]): string =>
  texts.map((text, index) => index ? text.padStart(16) : text.padEnd(34)).join("");

export const script = command({
  summary: "Times tool calls in the real Claude Code, and the hook lines alone. Exits 1 when the target is missed.",
  options: { "--rounds <n>": `how many calls of each kind (${DEFAULT_ROUNDS})`, ...JSON_OPTION },
  run({ count, report, err }): number {
    const rounds = count("rounds") ?? DEFAULT_ROUNDS;
    const sessions = Math.ceil(rounds / CALLS_A_SESSION);
    const progress = (what: string, all: number) => (done: number): void => {
      if (process.stderr.isTTY) err(`${what} ${Math.max(done + 1, 0)} of ${all}  \r`);
    };
    const folder = mkdtempSync(join(tmpdir(), "riegel-bench-"));
    try {
      const [fresh, aged, ruled] = ["fresh", "aged", "ruled"].map((name) => installedProject(join(folder, name)));
      age(aged, `${aged}.jsonl`);
      addRules(ruled);
      const home = join(folder, "home");
      mkdirSync(home);
      const roots = [
        plainProject(join(folder, "none")),
        projectWithHook(join(folder, "empty"), 'node "$CLAUDE_PROJECT_DIR/empty.cjs"'),
        projectWithHook(join(folder, "peer"), peerLine()),
        fresh,
        aged,
      ];
      const whole = timeWholeCalls(roots, folder, sessions, progress("session", sessions));
      const calls = whole.map((ms, at) => ({
        name: SUBJECTS[at],
        ms,
        added: Object.fromEntries(KINDS.map((kind) => [kind, ms[kind] - whole[0][kind]])),
        peer: (ms.shell - whole[0].shell) / (whole[2].shell - whole[0].shell),
      }));
      const lines = timeHookLines(
        { fresh, aged, ruled, home, peerLine: peerLine() },
        rounds,
        progress("round", rounds),
      );
      const rows = [...lines].map(([name, ms]) => ({
        name,
        ms,
        node: ms / lines.get("bare node")!,
        peer: ms / lines.get("cc-safety-net")!,
      }));
      const rules = Math.max(
        ...["shell", "edit"].map((kind) =>
          lines.get(`PreToolUse, ${kind}, ${RULE_COUNT} rules`)! / lines.get(`PreToolUse, ${kind}`)!
        ),
      );
      const isQuick = calls.slice(3).every(({ peer }) => peer <= TARGETS.call);
      const met = isQuick && rules <= TARGETS.rules;
      report({ rounds, calls, rows, rules, targets: TARGETS, met }, [
        `Medians of ${rounds} interleaved rounds; Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}`,
        cells("ms added to a call in Claude Code", ...KINDS, "x cc-safety-net"),
        ...calls.slice(1).map(({ name, added, peer }) =>
          cells(name, ...KINDS.map((kind) => added[kind].toFixed(1)), peer.toFixed(2))
        ),
        "",
        cells("one hook line alone", "ms", "x bare node", "x cc-safety-net"),
        ...rows.map(({ name, ms, node, peer }) => cells(name, ms.toFixed(1), node.toFixed(2), peer.toFixed(2))),
        `Target for a shell call: at most ${TARGETS.call} x cc-safety-net: ${isQuick ? "met" : "MISSED"}`,
        `${RULE_COUNT} rules cost ${rules.toFixed(2)} x none, of at most ${TARGETS.rules}: ${
          rules <= TARGETS.rules ? "met" : "MISSED"
        }`,
      ]);
      return met ? 0 : 1;
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  },
});

runScriptIfMain(import.meta, script);
