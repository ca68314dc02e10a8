// The installed JSON Schemas, judged by ajv, agree with the defaults, with the manual and with Riegel's own reader.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import { settingsFiles } from "../harness/lib/catalog/settings_files.ts";
import { installedProject, read, REPO } from "./support/projects.ts";

const root = installedProject();
const manual = readdirSync(join(REPO, "docs")).filter((name) => name.endsWith(".md"))
  .map((name) => read(REPO, `docs/${name}`)).join("\n");
const examples = [...manual.matchAll(/^```jsonc (.+)\n([^]*?)^```/gm)];

const defaults = (name) => parse(read(root, `harness/data/${name}`));
const schemaOf = (name) => JSON.parse(read(root, join("harness/data", defaults(name).$schema)));

function errorsIn(name, value) {
  const validate = new Ajv().compile(schemaOf(name));
  return validate(value) ? [] : validate.errors;
}

test.each(readdirSync(join(REPO, "harness/data")))("%s: its default and its examples fit its schema", (name) => {
  const own = examples.filter(([, file]) => file === name).map(([, , text]) => parse(text));
  expect(own).not.toEqual([]);
  expect(schemaOf(name).title).toContain(name);
  expect([defaults(name), ...own].flatMap((value) => errorsIn(name, value))).toEqual([]);
  expect(errorsIn(name, { verison: 1 })).toMatchObject([{ keyword: "additionalProperties" }]);
});

test.each([
  ["harness-hooks.jsonc", { hooks: { write_guard: { mode: "loud" } } }],
  ["harness-hooks.jsonc", { hooks: { our_own_guard: { enabled: "no" } } }],
  ["project.jsonc", { profile: "crowd" }],
  ["project.jsonc", { version: 2 }],
  ["rules.jsonc", { rules: [{ program: "npm" }] }],
  ["checks.jsonc", { checks: [{ name: "test" }] }],
  ["stage-policy.jsonc", { stages: { push: { requires: ["luck"] } } }],
  ["stage-policy.jsonc", { stages: { psuh: {} } }],
  ["team.jsonc", { allow_self_review: "yes" }],
])("%s: the schema and the reader both refuse %j", (name, value) => {
  expect(errorsIn(name, value)).not.toEqual([]);
  expect(() => settingsFiles().find((file) => file.name === name).parse(JSON.stringify(value))).toThrow();
});

test("hooks are offered by name, and a team's own is allowed", () => {
  expect(schemaOf("harness-hooks.jsonc").properties.hooks.properties.write_guard.description).toMatch(/\w+ \w+/);
  expect(errorsIn("harness-hooks.jsonc", { hooks: { our_own_guard: { mode: "ask" } } })).toEqual([]);
});
