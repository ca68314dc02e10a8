/** A made-up week of telemetry and trace records, the same each time, for the benchmark and the page's picture. */

const SKILLS = [["plan", "cook", "test", "review", "ship"], ["plan", "cook", "test", "cook", "test"], ["cook", "ship"]];
const GUARDS = ["destructive_guard", "write_guard", "secret_read_guard", "stage_gate", "rule_guard", "claim_guard"];
const WEEK_MS = 7 * 86_400_000;

/** The lines of one session of so many. */
export function sampleSession(index: number, sessions: number): { usage: string[]; trace: string[] } {
  const ts = new Date(Date.now() - WEEK_MS * (1 - index / sessions)).toISOString();
  const actor = `user:dev${index % 3}@example.com`;
  const session = `00000000-0000-4000-8000-${`${index}`.padStart(12, "0")}`;
  const line = (event: string, fields: object): string =>
    `${JSON.stringify({ v: 1, ts, actor, session, event, ...fields })}\n`;
  const times = (count: number, make: (n: number) => string): string[] =>
    Array.from({ length: count }, (_, n) => make(index * count + n));
  const outcome = (n: number): string => n % 7 ? "passed" : "failed";
  return {
    usage: [
      line("session_start", { source: "startup" }),
      ...SKILLS[index % 3].map((name) => line("skill_invocation", { skill: `rig:${name}`, via: "typed" })),
      ...times(20, (n) => line("files_touched", { tool: "Edit", count: 1, paths: [`src/part_${n * n % 997}.ts`] })),
      ...times(
        15,
        (n) =>
          line("hook_latency", {
            on: "PreToolUse",
            sample: 8,
            process_ms: 30 + n % 17,
            hooks: Object.fromEntries(GUARDS.map((name, at) => [name, (n % 23 + 1) * (at + 1) / 100])),
          }),
      ),
      ...times(4, (n) => line("test_run", { runner: "vitest", outcome: outcome(n), ms: 900 + n % 400 })),
      ...times(2, (n) => line("script_run", { script: "verify", outcome: outcome(n), ms: 2000 + n % 900 })),
      line("session_summary", { duration_s: 300 + index * 37 % 3000, tools: { Bash: 40, Edit: 20, Read: 25 } }),
    ],
    trace: times(
      2,
      (n) =>
        line("gate_block", {
          hook: GUARDS[n % 5],
          target: `rm -rf part_${n}`,
          note: `It would lose part_${n}. Ask first.`,
        }),
    ),
  };
}
