// What all four audits share: files, ids, suppressions, outputs and independent verification.
import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { expect, test } from "vitest";
import { builtPlugin, installedProject, read, run, send, tempFolder, write } from "./support/projects.ts";
import { sarifErrors } from "./support/sarif.ts";

const BROKEN = 'it("adds", () => {\n  expect(add(1));\n});\n';
const SOUND = 'it("adds", () => {\n  expect(add(1)).toBeGreaterThan(0);\n});\n';

const audit = (root, args = [], input) =>
  run(process.execPath, [join(builtPlugin("zeugnis"), "scripts/assertion_audit.js"), root, ...args], { input });
const summary = (root) => JSON.parse(audit(root, ["--json"]).stdout);
const places = (root) => summary(root).findings.map(({ evidence }) => evidence);

function folderWith(files) {
  const root = join(tempFolder(), "my app");
  write(root, files);
  return root;
}

test("ignored files are left out, however a file is saved it reads alike, and one that cannot be read is listed", () => {
  const root = folderWith({
    ".gitignore": "out/\n",
    "out/a.test.js": BROKEN,
    "crlf.test.js": `\ufeff${BROKEN.replaceAll("\n", "\r\n")}`,
    "test_a.py": "def test_a():\r\n    assert True\r\n",
    "test_b.py": "def test_b(:\n",
    "torn.test.js": 'it("a", () => {',
    "huge.test.js": BROKEN.repeat(100_000),
  });
  const { findings, unchecked } = summary(root);
  expect(findings.map(({ evidence }) => evidence)).toEqual(["crlf.test.js:2", "test_a.py:2"]);
  expect(unchecked.map(({ file }) => file)).toEqual(["huge.test.js", "test_b.py", "torn.test.js"]);
  expect(read(root, "analysis/zeugnis/reports/ASSERTION_AUDIT.md")).toMatch(/## Not checked[^]*torn.test.js/);
});

test("an id survives a line shift, and twins differ", () => {
  const root = folderWith({ "a.test.js": BROKEN + BROKEN });
  const ids = () => summary(root).findings.map(({ id }) => id);
  const before = ids();
  write(root, { "a.test.js": `// More\n\n${BROKEN}${SOUND}${BROKEN}` });
  expect([ids(), new Set(before).size]).toEqual([before, 2]);
});

test("a suppression needs its reason", () => {
  const root = folderWith({
    "a.test.js": BROKEN.replace("  expect", "  // zeugnis-ignore missing-matcher: kept as an example\n  expect"),
    "b.test.js": BROKEN.replace("));", ")); // zeugnis-ignore"),
    "c.test.js": BROKEN.replace("));", ")); // zeugnis-ignore tautology: another rule"),
    "old/d.test.js": BROKEN,
    ".claude/zeugnis.jsonc": '// Ours\n{ "suppress": [{ "path": "old", "reason": "to be deleted" }] }',
  });
  expect(places(root)).toEqual(["b.test.js:2", "c.test.js:2"]);
  expect(summary(root).suppressed.map(({ reason }) => reason)).toEqual(["kept as an example", "to be deleted"]);
  expect(audit(root).stderr).toContain("b.test.js:2: a suppression without a reason");
  write(root, { ".claude/zeugnis.jsonc": '{ "suppress": [{ "path": "old" }] }' });
  expect(audit(root)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/zeugnis\.jsonc: suppress.0.reason/),
  });
});

test("SARIF is valid, Markdown keeps text as text, and CI fails by severity", () => {
  const root = folderWith({ "a b#.test.js": 'it("[x](y) | <b>", () => { add(); });', "torn.test.js": "it(" });
  const log = JSON.parse(audit(root, ["--sarif"]).stdout);
  expect([sarifErrors(log), log.runs[0].results.length]).toEqual([[], 1]);
  expect(sarifErrors({ ...log, runs: [{ ...log.runs[0], results: [{ level: "bad" }] }] })).not.toEqual([]);
  expect(read(root, "analysis/zeugnis/reports/ASSERTION_AUDIT.md")).toContain("\\[x\\](y) \\| \\<b\\>");
  const flags = [[], ["--fail-on", "high"], ["--fail-on", "Medium"], ["--fail-on-unchecked"], ["--fail-on", "severe"]];
  expect(flags.map((args) => audit(root, args).status)).toEqual([0, 0, 1, 1, 2]);
});

test("nothing is written through a link", () => {
  const [root, outside] = [folderWith({ "a.test.js": BROKEN }), tempFolder()];
  symlinkSync(outside, join(root, "analysis"));
  expect([audit(root).status, readdirSync(outside)]).toEqual([1, []]);
});

const CLAIM = {
  severity: "Medium",
  title: "Any number passes",
  evidence: "a.test.js:2",
  category: "weak-assertion",
  fixability: "advisory",
  toolSource: "llm-reasoned",
};

test("an agent's invalid finding is dropped with a warning, and its own word verifies nothing", () => {
  const root = folderWith({ "a.test.js": SOUND });
  const changes = [
    { evidence: "a.test.js:99" },
    { evidence: "../x:1" },
    { severity: "medium" },
    { fixability: "fixable" },
    { toolSource: "static" },
    { quote: "absent" },
  ];
  const findings = [
    { ...CLAIM, verification: "confirmed", verifiedBy: ["me"] },
    null,
    ...changes.map((change) => ({ ...CLAIM, ...change })),
  ];
  const { stdout, stderr } = audit(root, ["--json", "--agent-findings", "-"], JSON.stringify({ findings }));
  expect(stderr.match(/is dropped/g)).toHaveLength(7);
  expect(JSON.parse(stdout)).toMatchObject({
    unverifiedCount: 1,
    findings: [{ verification: "unverified", verifiedBy: [] }],
  });
  write(root, { "a.test.js": `\n${SOUND}` });
  expect(places(root)).toEqual(["a.test.js:3"]);
  write(root, { "a.test.js": SOUND.replace("GreaterThan(0)", "(2)") });
  expect(places(root)).toEqual([]);
  expect(existsSync(join(root, "analysis/zeugnis/hand-ins/.gitignore"))).toBe(true);
});

test("only an agent that started after a finding came in can confirm or refute it, and only for the file as it was", () => {
  const root = installedProject({ "a.test.js": SOUND });
  const event = (hook_event_name, agent_id, more) =>
    send(root, { hook_event_name, agent_id, agent_type: "zeugnis:assertion-auditor", ...more });
  audit(root);
  event("SubagentStart", "finder");
  const [{ id }] =
    JSON.parse(audit(root, ["--json", "--agent-findings", "-"], JSON.stringify([CLAIM])).stdout).findings;
  const says = (agent, confirmed) => {
    event("SubagentStart", agent);
    event("SubagentStop", agent, {
      last_assistant_message: JSON.stringify({ agent_id: "someone-else", verdicts: [{ id, confirmed }] }),
    });
    return summary(root).findings.map(({ verification }) => verification);
  };
  expect([says("finder", true), says("second", true), says("third", false)]).toEqual([["unverified"], ["confirmed"], [
    "unverified",
  ]]);
  write(root, { "a.test.js": `${SOUND}// Changed\n` });
  expect(says("fourth", false)).toEqual([]);
});
