import assert from "node:assert/strict";
import { readText } from "#kit/fs/files.ts";
import { scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import type { Beat } from "../lib/beats/beats.ts";
import { sampleSpec } from "../lib/spec/sample.ts";
import { script } from "./emit_beats.ts";

const DECLARATION = ".claude/takt.local.md";
const ARTIFACT = { kind: "artifact", path: "brief.md", relativeTo: "output_dir" };

const plugin = (name: string, fields: object): Record<string, string> => ({
  [`plugins/${name}/.claude-plugin/beats.json`]: JSON.stringify({
    $schema: "arbeitsplan/beats/2",
    plugin: name,
    ...fields,
  }),
});

/** `b:build` waits for what `a:survey` makes. */
const pair = (evidence: object | undefined, requirement: object = {}): Record<string, string> => ({
  ...plugin("a", { produces: [{ marker: "brief", after: "survey", evidence }] }),
  ...plugin("b", { requires: [{ marker: "brief", from: "a", before: "build", ...requirement }] }),
});

async function emit(files: Record<string, string>, source = "--repo-only") {
  const project = scratchProject(files);
  const result = await project.run(script, source, "--write", "--plugins", "plugins");
  const text = readText(`${project.root}/${DECLARATION}`);
  const beats: Beat[] = JSON.parse(/```json\n([^]*?)```/.exec(text ?? "")?.[1] ?? "{}").beats ?? [];
  return { ...result, text, beats };
}

const refuses = (files: Record<string, string>, says: RegExp) => async (): Promise<void> => {
  const { code, err, text } = await emit(files);
  assert.deepEqual([code, text], [1, undefined]);
  assert.match(err, says);
};

selftest(import.meta, {
  async "an optional producer is found in any letter case"() {
    const { beats } = await emit(pair(ARTIFACT, { from: "A", optional: true }));
    assert.deepEqual(beats.map(({ id }) => id), ["build-after-brief"]);
  },
  async "gates on the real artifact, as a file, and outside any run's folder"() {
    const { code, beats } = await emit({
      ...pair(ARTIFACT, { reason: "See ```" }),
      "w.json": JSON.stringify(sampleSpec()),
    }, "w.json");
    assert.equal(code, 0);
    assert.deepEqual(beats.map(({ id, skills, require, requireKind }) => [id, ...skills, require, requireKind]), [
      ["build-after-brief", "b:build", "./analysis/a/brief.md", "file"],
      ["referee-after-built", "arbeitsplan:referee", "built", "file"],
    ]);
  },
  async "gates on a receipt at repository level"() {
    const { beats } = await emit({
      ...pair({ kind: "receipt", writtenBy: "x.js" }),
      "plugins/a/x.js": 'mark("brief")',
    });
    assert.equal(beats[0].require, ".takt/brief");
  },
  "refuses a receipt that nothing writes": refuses({
    ...pair({ kind: "receipt", writtenBy: "x.js" }),
    "plugins/a/x.js": "",
  }, /never mentions it/),
  "refuses to depend on kind none, and quotes its why": refuses(
    pair({ kind: "none", why: "It only talks." }),
    /"It only talks\."/,
  ),
  "refuses a duplicate of a rule in code": refuses(
    pair(ARTIFACT, { alreadyEnforcedBy: "core.py:741" }),
    /already enforced by core.py:741/,
  ),
  "refuses a marker that nothing produces": refuses(pair(ARTIFACT, { marker: "other" }), /a does not produce it/),
  "evidence is required": refuses(pair(undefined), /a\/.claude-plugin\/beats.json: produces.0: evidence is required/),
  "a first-version file opens, and cannot be depended on": refuses(
    {
      ...pair(ARTIFACT),
      ...plugin("a", { $schema: "arbeitsplan/beats/1", produces: [{ marker: "brief", after: "survey" }] }),
    },
    /declares no evidence/,
  ),
  "refuses a misspelt key": refuses(pair(ARTIFACT, { alreadyEnforcedby: "x" }), /did you mean "alreadyEnforcedBy"/),
  "refuses steps that wait for each other": refuses(
    plugin("a", {
      produces: [{ marker: "m", after: "s", evidence: ARTIFACT }],
      requires: [{ marker: "m", from: "a", before: "s" }],
    }),
    /neither could ever run/,
  ),
  async "with nothing to emit, writes nothing and says so"() {
    const { code, out, text } = await emit(pair({ kind: "none", why: "x" }, { from: "absent", optional: true }));
    assert.deepEqual([code, out, text], [0, "No beat compiles, so nothing is written.\n", undefined]);
  },
  async "never gates an agent that an earlier phase needs"() {
    const spec = sampleSpec();
    spec.phases[1].agentType = spec.phases[0].agentType;
    assert.deepEqual((await emit({ ...plugin("a", {}), "w.json": JSON.stringify(spec) }, "w.json")).beats, []);
  },
  async "never overwrites a hand-written declaration"() {
    for (const mine of ['```json\n{ "beats": [] }\n```\n', "Notes on arbeitsplan"]) {
      const { code, text } = await emit({ ...pair(ARTIFACT), [DECLARATION]: mine });
      assert.deepEqual([code, text], [1, mine]);
    }
  },
  async "replaces its own beats, and keeps those that were added"() {
    const earlier = { arbeitsplan: { beats: ["old"] }, beats: [{ id: "old" }, { id: "mine" }] };
    const { text, beats } = await emit({
      ...pair(ARTIFACT),
      [DECLARATION]: `My notes\n\`\`\`json\n${JSON.stringify(earlier)}\n\`\`\`\n`,
    });
    assert.deepEqual([text!.startsWith("My notes"), beats.map(({ id }) => id)], [true, ["build-after-brief", "mine"]]);
  },
  async "the graph calls a beat enforced only once takt has it, and its tiles add up"() {
    const project = scratchProject({
      ...pair(ARTIFACT),
      "w.json": JSON.stringify(sampleSpec()),
      [DECLARATION]: "Mine",
    });
    const tiles = async (...args: string[]): Promise<string> => {
      await project.run(script, "w.json", "--plugins", "plugins", "--html", "g.html", ...args);
      const page = readText(`${project.root}/g.html`)!;
      return /class="tiles"[^]*?Who waits/.exec(page)![0].replace(/<[^>]*>/g, " ").match(/\d+/g)!.join(" ");
    };
    assert.deepEqual([await tiles(), await tiles("--write")], ["2 0 2 0 0", "2 0 2 0 0"]);
    project.write({ [DECLARATION]: "" });
    assert.equal(await tiles("--write", "--out", "other.md"), "2 0 2 0 0");
    assert.deepEqual([await tiles("--write"), await tiles()], ["2 2 0 0 0", "2 2 0 0 0"]);
    project.write({ "w.json": JSON.stringify(sampleSpec("another")) });
    assert.equal(await tiles(), "2 1 1 0 0");
  },
  async "the graph has a row for each marker of a spec, also where no agent waits"() {
    const spec = sampleSpec();
    const step = {
      id: "lint",
      kind: "script",
      pattern: "script-step",
      agentType: undefined,
      marker: "linted",
    } as const;
    spec.phases.splice(1, 0, { ...spec.phases[1], ...step, script: { runtime: "sh", command: "true" } });
    spec.phases[2].requires = ["linted"];
    const matrix = {
      ...spec,
      backend: { kind: "matrix", why: [] },
      phases: spec.phases.map(({ agentType: _, ...rest }) => rest),
    };
    for (const each of [spec, matrix]) {
      const project = scratchProject({ ...plugin("a", {}), "w.json": JSON.stringify(each) });
      await project.run(script, "w.json", "--plugins", "plugins", "--html", "g.html");
      assert.match(
        readText(`${project.root}/g.html`)!,
        /of 2 orderings[^]*<code>built<[^]*<code>linted<[^]*<code>refereed</,
      );
    }
  },
  async "exits 2 on what it cannot read"() {
    assert.equal((await emit({ "plugins/a/.claude-plugin/beats.json": "{" })).code, 2);
  },
});
