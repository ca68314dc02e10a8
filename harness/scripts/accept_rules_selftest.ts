import assert from "node:assert/strict";
import { exists, readText } from "#kit/fs/files.ts";
import { type Scratch, scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { ruleSettings } from "../lib/rules/rules.ts";
import { script } from "./accept_rules.ts";

const rule = (id: string, more = {}): object => ({
  id,
  action: "deny",
  message: "So.",
  program: id,
  must_match: [id],
  must_not_match: ["ls"],
  ...more,
});
const SETTINGS = `// Ours.\r\n{\r\n  "rules": [\r\n    ${JSON.stringify(rule("old"))} // Keep this.\r\n  ]\r\n}\r\n`;
const sentences = [{ file: "CLAUDE.md", sentence: "Be kind.", left_to: "judgement" }];

const drafted = (...rules: object[]): Scratch =>
  scratchProject({ "harness/data/rules.jsonc": SETTINGS, "rules.draft.jsonc": JSON.stringify({ rules, sentences }) });
const textIn = ({ root }: Scratch): string => readText(`${root}/harness/data/rules.jsonc`)!;
const idsIn = (project: Scratch): string[] => ruleSettings.parse(textIn(project)).rules!.map(({ id }) => id);

selftest(import.meta, {
  async "alone, it shows what is new and changes nothing"() {
    const project = drafted(rule("old", { action: "warn" }), rule("npm"));
    assert.match(
      (await project.run(script)).out,
      /old \(warn\), which REPLACES[^]*npm \(deny\)[^]*Nothing is accepted/,
    );
    assert.equal(textIn(project), SETTINGS);
  },
  async "it takes a part, and then the rest, and keeps the user's comments"() {
    const project = drafted(rule("old"), rule("npm"), rule("yarn"), rule("bun"));
    await project.run(script, "yarn");
    assert.deepEqual(idsIn(project), ["old", "yarn"]);
    await project.run(script, "--all", "--except", "bun");
    assert.deepEqual([idsIn(project), exists(`${project.root}/rules.draft.jsonc`)], [["old", "yarn", "npm"], true]);
    await project.run(script, "--all");
    assert.deepEqual([idsIn(project).length, exists(`${project.root}/rules.draft.jsonc`)], [4, false]);
    assert.deepEqual(ruleSettings.parse(textIn(project)).sentences, sentences);
    assert.match(textIn(project), /\/\/ Ours\.[^]*\/\/ Keep this\./);
  },
  async "a wrong example or an unknown id accepts nothing"() {
    const project = drafted(rule("npm"), rule("yarn", { must_match: ["ls"] }));
    for (const [arg, cause] of [["--all", /does not match its must_match/], ["yarm", /did you mean "yarn"/]] as const) {
      assert.match((await project.run(script, arg)).err, cause);
    }
    assert.equal(textIn(project), SETTINGS);
  },
});
