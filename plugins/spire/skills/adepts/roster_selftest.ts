import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { type Scratch, scratchFolder, scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { readDomains } from "../../lib/domains.ts";
import { driftOf } from "../../lib/drift.ts";
import { parseIndex } from "../../lib/index_file.ts";
import { findWorkpad } from "../../lib/workpad.ts";
import { script } from "./roster.ts";

const at = (path: string): string => `.workpad/adepts/${path}`;
const roster = async (project: Scratch) => JSON.parse((await project.run(script, "--json")).out).adepts;
const headOf = (project: Scratch): string => project.git("rev-parse", "HEAD").trim();
const domain = (name: string, covers: string[], handoff: string): Record<string, string> => ({
  [at(`${name}/CLAUDE.md`)]: `---\ncovers: ${JSON.stringify(covers)}\n---\n`,
  [at(`${name}/handoff.md`)]: handoff,
});

function change(project: Scratch, ...paths: string[]): void {
  project.write(Object.fromEntries(paths.map((path) => [path, headOf(project)])));
  project.commit();
}

const INDEXES: [text: string, summary: string, covers?: string[]][] = [
  ["---\nsummary: Login\nstatus: active\nrelated: [a]\ncovers: src/a/, src/b*\n---\n", "Login", ["src/a/", "src/b*"]],
  ["---\nsummary: Login flow: the auth chain\ncovers:\n  - src/auth/\n  - *.pem\n---\n", "Login flow: the auth chain", [
    "src/auth/",
    "*.pem",
  ]],
  ["# Title\nsummary: prose\n", ""],
  ["---\nsummary: Open\ncovers: [src]\n\n# Title\nText: more: text\n", "Open", ["src"]],
  ["---\nsummary:\nstatus: active\n---\n", ""],
  ["---\r\nSummary: >\r\n  Two\r\n  lines\r\n# note\r\ncovers:\r\n- 'a b/'\r\n---\r\n", "Two lines", ["a b/"]],
  ["---\nsummary: [WIP]\n---\n", "[WIP]"],
  ["", ""],
];

selftest(import.meta, {
  ...Object.fromEntries(INDEXES.map(([text, summary, covers = []]) => [JSON.stringify(text), () => {
    const index = parseIndex(text);
    assert.deepEqual([index.summary, index.covers], [summary, covers]);
  }])),
  async "counts distinct hours in the journal and at the root, and a bad domain hides no other"() {
    const names = [
      "a/journal/2026-01-02-09-x.md",
      "a/journal/2026-01-02-09-y.md",
      "a/2026-01-03-10-old.md",
      "a/key-files.md",
      "b/CLAUDE.md/x",
      "c/2026-01-01-01-x.md",
    ];
    const [a, b, c] = await roster(
      scratchProject({
        ...Object.fromEntries(names.map((name) => [at(name), ""])),
        [at("a/CLAUDE.md")]: INDEXES[0][0],
      }),
    );
    assert.deepEqual(a, {
      domain: "a",
      summary: "Login",
      status: "active",
      related: ["a"],
      newest: "2026-01-03-10",
      sessions: 2,
      drift: "unknown",
    });
    assert.deepEqual([b.problem, b.newest, c.sessions], ["CLAUDE.md is not a regular file", null, 1]);
  },
  async "says so without a workpad"() {
    assert.deepEqual(await scratchProject().run(script), {
      code: 0,
      out: "This project has no workpad, and so no adepts.\n",
      err: "",
    });
  },
  "takes the workpad in order"() {
    const project = scratchProject();
    const steps: [() => unknown, string][] = [
      [() => project.write({ ".workpad/x": "" }), ".workpad"],
      [() => project.write({ "docs/x": "" }), "docs/workpad"],
      [() => project.write({ ".claude/spire/project.md": "- **Workpad:** `my notes` (tracked)\r\n" }), "my notes"],
      [() => project.write({ ".claude/spire/project.md": "---\nworkpad: pad\n---\nWorkpad: other\n" }), "pad"],
      [
        () => (project.write({ "bin/just": "#!/bin/sh\necho by-just\n" }),
          chmodSync(`${project.root}/bin/just`, 0o755)),
        "by-just",
      ],
      [() => project.env.WORKPAD_FOLDER = "by-env", "by-env"],
    ];
    project.env.PATH = `${project.root}/bin`;
    for (const [step, folder] of steps) {
      assert.equal((step(), findWorkpad(project.root, project.env)?.folder), `${project.root}/${folder}`);
    }
  },
  "drift is git's own count, also where one run serves all domains"() {
    const project = scratchProject();
    const specs = [
      "src/auth/",
      "src/auth",
      "src/auth*",
      "*.ts",
      "src/*/a.ts",
      "src/**/a.ts",
      "**/a.ts",
      "./docs",
      "src/[a-b]uth/?.ts",
      "src/auth/*/",
      "app/[id]",
      ".",
      "../x",
    ];
    const handoff = `Run git log ${headOf(project).slice(0, 9)}..HEAD`;
    project.git("switch", "-qc", "side");
    change(project, "src/auth/a.ts");
    project.git("switch", "-q", "main");
    change(project, "src/author.md", "docs/ü b.md");
    const later = `---\ncommit: ${headOf(project)}\n---\n`;
    change(project, "a.ts", "app/[id]/x", "src/auth/deep/a.ts");
    project.git("merge", "-q", "--no-edit", "side");
    project.write(
      Object.assign(
        {},
        ...specs.flatMap((
          spec,
          index,
        ) => [domain(`a${index + 10}`, [spec], handoff), domain(`b${index + 10}`, [spec], later)]),
      ),
    );
    const domains = readDomains(`${project.root}/.workpad`);
    const counts = (singly: boolean): string =>
      driftOf(project.root, domains, singly).map((drift) => "count" in drift ? drift.count : "?").join("");
    assert.deepEqual([counts(true), counts(false)], Array(2).fill("223222211013?222222201012?"));
  },
  async "a handoff that names no commit counts from its own, and a lost commit is unknown"() {
    const project = scratchProject(domain("own", ["src"], "Notes"));
    project.commit();
    change(project, "src/a.ts");
    const rebased = headOf(project);
    project.git("commit", "-q", "--amend", "-m", "Again");
    project.write({
      ...domain("rebased", ["src"], `Commit: ${rebased}`),
      ...domain("gone", ["src"], "commit: 1234567"),
      ...domain("shallow", ["src"], `sha: ${project.git("rev-parse", "HEAD~2")}`),
    });
    project.commit();
    const drifts = async (each: Scratch): Promise<unknown[]> =>
      (await roster(each)).map(({ drift }: { drift: unknown }) => drift);
    assert.deepEqual(await drifts(project), ["unknown", 1, "unknown", 1]);
    const clone = scratchFolder();
    project.git("clone", "-q", "--depth", "1", `file://${project.root}`, clone);
    assert.ok(driftOf(clone, readDomains(`${clone}/.workpad`)).every((drift) => "unknown" in drift));
  },
});
