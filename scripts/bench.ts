/** Times the registered hook commands beside bare Node and cc-safety-net, interleaved, so that load hits all alike. */
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import process from "node:process";
import { Refusal, UsageError } from "#kit/errors.ts";
import { git } from "#kit/git_process.ts";
import { readManifest } from "#kit/manifest.ts";
import { join } from "#kit/path.ts";
import { shellLine } from "#kit/quote.ts";
import { command, JSON_OPTION, runIfMain } from "#kit/script.ts";
import { packageFolder, SOURCE_ROOT } from "./lib/source.ts";

const DEFAULT_ROUNDS = 100;
const WARM_UP_ROUNDS = 3;
const TARGETS = { node: 1.5, peer: 0.7 };
const ORDINARY = "cd src && npm test -- --run 2>&1 | tail -20 > /tmp/out.txt; git status --short";

interface Subject {
  name: string;
  line: string;
  payload: Record<string, unknown>;
  /** A run that exits otherwise has not done the work, and ends the benchmark. */
  status: number;
}

function subjectsFor(root: string): Subject[] {
  const { PreToolUse, PostToolUse } = readManifest(root).registration;
  const peer = packageFolder("cc-safety-net");
  if (!peer) throw new Refusal("cc-safety-net is not installed; run npm ci");
  const bash = (text: string) => ({ tool_name: "Bash", tool_input: { command: text } });
  const edit = {
    tool_name: "Edit",
    tool_input: { file_path: join(root, "src/a.ts"), old_string: "a", new_string: "b" },
  };
  return [
    { name: "bare node", line: "node empty.cjs", payload: bash(ORDINARY), status: 0 },
    {
      name: "cc-safety-net",
      line: shellLine(["node", join(peer, "dist/bin/cc-safety-net.js"), "hook", "--claude-code"]),
      payload: bash(ORDINARY),
      status: 0,
    },
    { name: "PreToolUse, shell", line: PreToolUse.command, payload: bash(ORDINARY), status: 0 },
    {
      name: "PostToolUse, shell",
      line: PostToolUse.command,
      payload: { ...bash(ORDINARY), hook_event_name: "PostToolUse" },
      status: 0,
    },
    { name: "PreToolUse, edit", line: PreToolUse.command, payload: edit, status: 0 },
    { name: "PreToolUse, denial", line: PreToolUse.command, payload: bash("git reset --hard"), status: 2 },
  ];
}

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

function measure(root: string, rounds: number, progress: (round: number) => void): Map<string, number> {
  // A bare environment: NODE_EXTRA_CA_CERTS, say, would slow the others down and flatter Riegel.
  const env = { PATH: process.env.PATH, HOME: join(root, "../home"), CLAUDE_PROJECT_DIR: root };
  const subjects = subjectsFor(root).map((subject) => ({ ...subject, times: [] as number[] }));
  for (let round = -WARM_UP_ROUNDS; round < rounds; round++) {
    progress(round);
    for (const { name, line, payload, status, times } of subjects) {
      const input = JSON.stringify({
        hook_event_name: "PreToolUse",
        session_id: "bench",
        cwd: root,
        tool_use_id: `${round}-${payload.tool_name}`,
        ...payload,
      });
      const start = performance.now();
      const result = spawnSync("/bin/sh", ["-c", line], { cwd: root, env, input, encoding: "utf8" });
      if (round >= 0) times.push(performance.now() - start);
      if (result.status !== status || (status === 0 && result.stdout !== "")) {
        throw new Refusal(`${name} answered ${result.status}: ${result.stdout}${result.stderr}`);
      }
    }
  }
  return new Map(subjects.map(({ name, times }) => [name, median(times)]));
}

export const script = command({
  summary: "Times the registered hook commands beside bare Node and cc-safety-net. Exits 1 when a target is missed.",
  options: { "--rounds <n>": `how many (${DEFAULT_ROUNDS})`, ...JSON_OPTION },
  run({ value, report, err }): number {
    const rounds = Number(value("rounds") ?? DEFAULT_ROUNDS);
    if (!Number.isInteger(rounds) || rounds < 1) throw new UsageError("--rounds takes a whole number from 1 up");
    const folder = mkdtempSync(join(tmpdir(), "riegel-bench-"));
    try {
      const root = join(folder, "project");
      for (const path of ["home", "project/src"]) mkdirSync(join(folder, path), { recursive: true });
      writeFileSync(join(root, "empty.cjs"), "");
      git(root, ["init", "-q"]);
      const installed = spawnSync("node", [join(SOURCE_ROOT, "scripts/bin.js"), "install", root], { encoding: "utf8" });
      if (installed.status !== 0) throw new Refusal(`the install failed: ${installed.stderr}`);
      const medians = measure(
        root,
        rounds,
        (round) => process.stderr.isTTY && err(`round ${Math.max(round + 1, 0)} of ${rounds}\r`),
      );
      const rows = [...medians].map(([name, ms]) => ({
        name,
        ms,
        node: ms / medians.get("bare node")!,
        peer: ms / medians.get("cc-safety-net")!,
      }));
      const gate = rows.find(({ name }) => name === "PreToolUse, shell")!;
      const met = gate.node <= TARGETS.node && gate.peer <= TARGETS.peer;
      const cells = (...texts: string[]): string =>
        texts.map((text, index) => index ? text.padStart(16) : text.padEnd(20)).join("");
      report({ rounds, rows, targets: TARGETS, met }, [
        `Medians of ${rounds} interleaved rounds; Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}`,
        cells("", "ms", "x bare node", "x cc-safety-net"),
        ...rows.map(({ name, ms, node, peer }) => cells(name, ms.toFixed(1), node.toFixed(2), peer.toFixed(2))),
        `Target for ${gate.name}: at most ${TARGETS.node} x bare node and ${TARGETS.peer} x cc-safety-net: ${
          met ? "met" : "MISSED"
        }`,
      ]);
      return met ? 0 : 1;
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  },
});

runIfMain(import.meta, script);
