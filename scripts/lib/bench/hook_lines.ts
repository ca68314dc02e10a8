/** Times the registered hook lines alone, beside bare Node and cc-safety-net. They take turns, so that load hits all alike. */
import { spawnSync } from "node:child_process";
import process from "node:process";
import { readManifest } from "#kit/install/manifest.ts";
import { Refusal } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import { sleepSync } from "#kit/util/stdio.ts";
import { RULE_COUNT } from "./many_rules.ts";
import { median } from "./median.ts";

const WARM_UP_ROUNDS = 3;
/** The end of a call starts a copy in the background, which must not be put down to the next line. */
const SETTLE_MS = 400;
const ORDINARY = "cd src && npm test -- --run 2>&1 | tail -20 > /tmp/out.txt; git status --short";

interface Subject {
  name: string;
  line: string;
  root: string;
  payload: Record<string, unknown>;
  /** A run that exits otherwise has not done the work, and ends the benchmark. */
  status: number;
}

/** `aged` is a second install, with a year of records, and `ruled` a third, with many rules. */
function subjectsFor(root: string, aged: string, ruled: string, peerLine: string): Subject[] {
  const { PreToolUse, PostToolUse } = readManifest(root).registration;
  const bash = (text: string) => ({ tool_name: "Bash", tool_input: { command: text } });
  const edit = (project: string) => ({
    tool_name: "Edit",
    tool_input: { file_path: join(project, "src/a.ts"), old_string: "a", new_string: "b" },
  });
  const usual = { root, payload: bash(ORDINARY), status: 0 };
  const after = { ...usual.payload, hook_event_name: "PostToolUse", tool_response: { stdout: "", stderr: "" } };
  return [
    { ...usual, name: "bare node", line: "node empty.cjs" },
    { ...usual, name: "cc-safety-net", line: peerLine },
    { ...usual, name: "PreToolUse, shell", line: PreToolUse.command },
    { ...usual, name: "PostToolUse, shell", line: PostToolUse.command, payload: after },
    { ...usual, name: "PreToolUse, shell, after a year", line: PreToolUse.command, root: aged },
    { ...usual, name: "PostToolUse, shell, after a year", line: PostToolUse.command, root: aged, payload: after },
    { ...usual, name: "PreToolUse, edit", line: PreToolUse.command, payload: edit(root) },
    { ...usual, name: `PreToolUse, shell, ${RULE_COUNT} rules`, line: PreToolUse.command, root: ruled },
    {
      ...usual,
      name: `PreToolUse, edit, ${RULE_COUNT} rules`,
      line: PreToolUse.command,
      root: ruled,
      payload: edit(ruled),
    },
    { ...usual, name: "PreToolUse, denial", line: PreToolUse.command, payload: bash("git reset --hard"), status: 2 },
  ];
}

/** The median of each line, in milliseconds. */
export function timeHookLines(
  { fresh, aged, ruled, peerLine, home }: {
    fresh: string;
    aged: string;
    ruled: string;
    peerLine: string;
    home: string;
  },
  rounds: number,
  progress: (round: number) => void,
): Map<string, number> {
  const subjects = subjectsFor(fresh, aged, ruled, peerLine).map((subject) => ({ ...subject, times: [] as number[] }));
  for (let round = -WARM_UP_ROUNDS; round < rounds; round++) {
    progress(round);
    for (const { name, line, root, payload, status, times } of subjects) {
      // A bare environment: NODE_EXTRA_CA_CERTS, say, would slow the others down and flatter Riegel.
      const env = { PATH: process.env.PATH, HOME: home, CLAUDE_PROJECT_DIR: root };
      const input = JSON.stringify({
        hook_event_name: "PreToolUse",
        session_id: "bench",
        cwd: root,
        transcript_path: `${root}.jsonl`,
        tool_use_id: `${round}-${payload.tool_name}`,
        ...payload,
      });
      const start = performance.now();
      const result = spawnSync("/bin/sh", ["-c", line], { cwd: root, env, input, encoding: "utf8" });
      if (round >= 0) times.push(performance.now() - start);
      if (payload.hook_event_name) sleepSync(SETTLE_MS);
      if (result.status !== status || (status === 0 && result.stdout !== "")) {
        throw new Refusal(`${name} answered ${result.status}: ${result.stdout}${result.stderr}`);
      }
    }
  }
  return new Map(subjects.map(({ name, times }) => [name, median(times)]));
}
