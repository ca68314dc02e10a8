// A run in a scratch repository, in which the test does what the agents would.
import { chmodSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { invoke } from "#kit/cli/command.ts";
import { expect } from "vitest";
import { sampleSpec } from "../../plugins/arbeitsplan/lib/spec/sample.ts";
import { script as arbeitsplan } from "../../plugins/arbeitsplan/scripts/arbeitsplan.ts";
import { script as compileSpec } from "../../plugins/arbeitsplan/scripts/compile_spec.ts";
import { git, newRepository, read, tempFolder, write } from "../support/projects.ts";

export const ID = sampleSpec().runId;
export const GOOD = { "src/app.ts": "good\n" };
export const BAD = { "src/app.ts": "bad\n" };

const KINDS = {
  "fanout-redundant": { writes: "worktree", agentType: "arbeitsplan:candidate" },
  "single-writer": { writes: "worktree", agentType: "arbeitsplan:synthesizer" },
  "referee-fixture": { writes: "shared", agentType: "arbeitsplan:fixture-writer" },
  "fanout-blind": { writes: "none", agentType: "arbeitsplan:referee" },
  "fanout-readonly": { writes: "none", agentType: "arbeitsplan:reader" },
  script: { writes: "none", script: { runtime: "sh", command: "true" } },
};
export const ALL_KINDS = Object.keys(KINDS);

export function phase(id, kind, pattern, fanOut = 1, more = {}) {
  const angles = kind === "fanout-redundant" ? Array.from({ length: fanOut }, (_, at) => `way ${at}`) : undefined;
  return {
    id,
    kind,
    pattern,
    mode: "auto",
    requires: [],
    marker: `${id}-done`,
    fanOut,
    angles,
    ...KINDS[kind],
    ...more,
  };
}

export const build = (fanOut = 2, more) => phase("build", "fanout-redundant", "best-of-n", fanOut, more);
export const referee = (more) => phase("referee", "fanout-blind", "blind-referee", 1, more);

export function specOf(phases, { check = "grep -q good src/app.ts", ...more } = {}) {
  const spec = { ...sampleSpec(), phases, budget: { totalDispatches: 20, wallClockMinutes: 5 }, ...more };
  spec.problem.acceptance[0].check = check;
  return spec;
}

/** A Claude Code that solves the problem only when its prompt has the second angle. */
const CLAUDE = `#!/bin/sh
cat > /dev/null
case "$*" in *"way 1"*) echo good > src/app.ts ;; esac
echo '{"type":"system","subtype":"init","model":"m","plugins":[]}'
echo '{"type":"result","subtype":"success","is_error":false,"result":"done","total_cost_usd":0}'
`;

export class Trial {
  constructor(phases, { files, ...more } = {}) {
    this.root = newRepository(undefined, files);
    for (const pair of [["user.name", "T"], ["user.email", "t@example.com"]]) this.git("config", ...pair);
    this.home = tempFolder();
    write(this.home, { claude: CLAUDE });
    chmodSync(join(this.home, "claude"), 0o755);
    this.env = { PATH: `${this.home}:${process.env.PATH}`, HOME: this.home };
    this.edit(phases, more);
  }

  git = (...words) => git(this.root, ...words);
  read = (path) => read(this.root, path);
  write = (files) => write(this.root, files);

  edit(phases, more) {
    const spec = specOf(phases, more);
    this.id = spec.runId;
    this.file = `analysis/arbeitsplan/${this.id}/workflow.json`;
    this.write({ [this.file]: JSON.stringify(spec) });
  }

  async call(script, words) {
    let [out, err] = ["", ""];
    const streams = { out: (text) => out += text, err: (text) => err += text };
    const code = await invoke("script", script, words, { cwd: this.root, env: this.env, ...streams });
    return { ...out && JSON.parse(out), code, err };
  }

  compile = (...words) => this.call(compileSpec, [this.file, "--json", ...words]);

  /** What a verb printed, with its exit code. */
  async attempt(...words) {
    const result = await this.call(arbeitsplan, words);
    if (result.dispatches?.map) Object.assign(this, { seats: result.dispatches, work: result.workFolder });
    return result;
  }

  async step(...words) {
    const result = await this.attempt(...words);
    expect(result.code, result.err + result.why).toBe(0);
    return result;
  }

  open = (...words) => this.step("open", this.id, ...words);

  /** Each open seat writes its files, and the step is closed. */
  next(...works) {
    works.forEach((files, at) => write(join(this.work, this.seats[at].label), files));
    return this.attempt("next");
  }
}

export const verdicts = (...words) => ({
  "verdict.json": JSON.stringify(
    Object.fromEntries(words.map((verdict, at) => [`change-${at + 1}`, { verdict, reason: "So." }])),
  ),
});
