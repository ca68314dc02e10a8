/** Times the registered hook commands beside bare Node and cc-safety-net, interleaved, so that load hits all alike. */
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import process from "node:process";
import { command, JSON_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { git } from "#kit/git/process.ts";
import { readManifest } from "#kit/install/manifest.ts";
import { Refusal } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import { shellLine } from "#kit/util/quote.ts";
import { age } from "./lib/bench/aged_project.ts";
import { median } from "./lib/bench/median.ts";
import { packageFolder, SOURCE_ROOT } from "./lib/source.ts";

const DEFAULT_ROUNDS = 100;
const WARM_UP_ROUNDS = 3;
const TARGETS = { node: 1.5, peer: 0.7 };
const ORDINARY = "cd src && npm test -- --run 2>&1 | tail -20 > /tmp/out.txt; git status --short";

interface Subject {
  name: string;
  line: string;
  root: string;
  payload: Record<string, unknown>;
  /** A run that exits otherwise has not done the work, and ends the benchmark. */
  status: number;
}

/** `aged` is a second install, with a year of records. */
function subjectsFor(root: string, aged: string): Subject[] {
  const { PreToolUse, PostToolUse } = readManifest(root).registration;
  const peer = packageFolder("cc-safety-net");
  if (!peer) throw new Refusal("cc-safety-net is not installed; run npm ci");
  const bash = (text: string) => ({ tool_name: "Bash", tool_input: { command: text } });
  const edit = {
    tool_name: "Edit",
    tool_input: { file_path: join(root, "src/a.ts"), old_string: "a", new_string: "b" },
  };
  const usual = { root, payload: bash(ORDINARY), status: 0 };
  const after = { ...usual.payload, hook_event_name: "PostToolUse", tool_response: { stdout: "", stderr: "" } };
  const peerLine = shellLine(["node", join(peer, "dist/bin/cc-safety-net.js"), "hook", "--claude-code"]);
  return [
    { ...usual, name: "bare node", line: "node empty.cjs" },
    { ...usual, name: "cc-safety-net", line: peerLine },
    { ...usual, name: "PreToolUse, shell", line: PreToolUse.command },
    { ...usual, name: "PostToolUse, shell", line: PostToolUse.command, payload: after },
    { ...usual, name: "PreToolUse, shell, after a year", line: PreToolUse.command, root: aged },
    { ...usual, name: "PostToolUse, shell, after a year", line: PostToolUse.command, root: aged, payload: after },
    { ...usual, name: "PreToolUse, edit", line: PreToolUse.command, payload: edit },
    { ...usual, name: "PreToolUse, denial", line: PreToolUse.command, payload: bash("git reset --hard"), status: 2 },
  ];
}

function installedIn(root: string): string {
  mkdirSync(join(root, "src"), { recursive: true });
  writeFileSync(join(root, "empty.cjs"), "");
  git(root, ["init", "-q"]);
  const installed = spawnSync("node", [join(SOURCE_ROOT, "scripts/bin.js"), "install", root], { encoding: "utf8" });
  if (installed.status !== 0) throw new Refusal(`the install failed: ${installed.stderr}`);
  return root;
}

function measure(folder: string, rounds: number, progress: (round: number) => void): Map<string, number> {
  const [fresh, aged] = ["fresh", "aged"].map((name) => installedIn(join(folder, name)));
  mkdirSync(join(folder, "home"));
  writeFileSync(`${fresh}.jsonl`, "");
  age(aged, `${aged}.jsonl`);
  const subjects = subjectsFor(fresh, aged).map((subject) => ({ ...subject, times: [] as number[] }));
  for (let round = -WARM_UP_ROUNDS; round < rounds; round++) {
    progress(round);
    for (const { name, line, root, payload, status, times } of subjects) {
      // A bare environment: NODE_EXTRA_CA_CERTS, say, would slow the others down and flatter Riegel.
      const env = { PATH: process.env.PATH, HOME: join(folder, "home"), CLAUDE_PROJECT_DIR: root };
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
  run({ count, report, err }): number {
    const rounds = count("rounds") ?? DEFAULT_ROUNDS;
    const folder = mkdtempSync(join(tmpdir(), "riegel-bench-"));
    try {
      const medians = measure(
        folder,
        rounds,
        (round) => process.stderr.isTTY && err(`round ${Math.max(round + 1, 0)} of ${rounds}\r`),
      );
      const rows = [...medians].map(([name, ms]) => ({
        name,
        ms,
        node: ms / medians.get("bare node")!,
        peer: ms / medians.get("cc-safety-net")!,
      }));
      const met = rows.filter(({ name }) => name.includes(", shell"))
        .every(({ node, peer }) => node <= TARGETS.node && peer <= TARGETS.peer);
      const cells = (...texts: string[]): string =>
        texts.map((text, index) => index ? text.padStart(16) : text.padEnd(34)).join("");
      report({ rounds, rows, targets: TARGETS, met }, [
        `Medians of ${rounds} interleaved rounds; Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}`,
        cells("", "ms", "x bare node", "x cc-safety-net"),
        ...rows.map(({ name, ms, node, peer }) => cells(name, ms.toFixed(1), node.toFixed(2), peer.toFixed(2))),
        `Target for each shell row: at most ${TARGETS.node} x bare node and ${TARGETS.peer} x cc-safety-net: ${
          met ? "met" : "MISSED"
        }`,
      ]);
      return met ? 0 : 1;
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  },
});

runScriptIfMain(import.meta, script);
