import { chmodSync, lstatSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { projectHandler } from "#kit/hosts/claude/hook_command.ts";
import { withRegistration } from "#kit/hosts/claude/register.ts";
import { launcher, read, write } from "../support/projects.ts";
import { install, OK, repositoryWith, snapshot, succeeds, verify } from "./support.ts";

const own = (command) => ({ matcher: "Bash", hooks: [{ type: "command", command }] });
const SETTINGS = {
  hooks: { PreToolUse: [own("./check.sh")], Stop: [own("say 'déjà' $HOME")] },
  permissions: { allow: ["Bash(ls)"], deny: [] },
  unknown: { kept: [1, null] },
};
const PRETTY = `${JSON.stringify(SETTINGS, null, 2)}\n`;
const LAYOUTS = {
  "two spaces": PRETTY,
  "a byte order mark": `\ufeff${PRETTY}`,
  "CRLF": PRETTY.replaceAll("\n", "\r\n"),
  "tabs": JSON.stringify(SETTINGS, null, "\t"),
  "one line": JSON.stringify(SETTINGS),
  "no hooks": '{\n    "permissions": { "allow": ["Bash(ls)"] },\n    "big": 12345678901234567890, "e": "\\u00e9"\n}',
  "an empty object": "{}\n",
};

const wanted = (form) => Object.fromEntries(["PreToolUse", "SessionStart"].map((on) => [on, projectHandler(on, form)]));
const parsed = (text) => JSON.parse(text.replace(/^\ufeff/, ""));

test.each(Object.entries(LAYOUTS))("settings with %s lose nothing, and come back byte for byte", (_, text) => {
  const merged = withRegistration(text, wanted("built"));
  const { hooks = {}, ...rest } = parsed(text);
  const ours = (event) => ({ hooks: [wanted("built")[event]] });
  expect(parsed(merged)).toEqual({
    ...rest,
    hooks: {
      ...hooks,
      PreToolUse: [...hooks.PreToolUse ?? [], ours("PreToolUse")],
      SessionStart: [ours("SessionStart")],
    },
  });
  expect(withRegistration(merged, wanted("built"))).toBe(merged);
  expect(withRegistration(merged, wanted("source"))).toBe(withRegistration(text, wanted("source")));
  expect(withRegistration(merged, {})).toBe(text);
});

test("new lines follow the file's indentation and line ends", () => {
  const tabs = withRegistration(LAYOUTS.tabs, wanted("built"));
  expect(tabs).toBe(JSON.stringify(JSON.parse(tabs), null, "\t"));
  expect(withRegistration(LAYOUTS.CRLF, wanted("built"))).not.toMatch(/[^\r]\n/);
});

test("a hook that the user has put beside Riegel's stays", () => {
  const mine = { type: "command", command: "./check.sh" };
  const text = JSON.stringify({ hooks: { PreToolUse: [{ hooks: [wanted("built").PreToolUse, mine] }] } }, null, 2);
  expect(JSON.parse(withRegistration(text, {}))).toEqual({ hooks: { PreToolUse: [{ hooks: [mine] }] } });
});

test("a linked settings file keeps its link and its mode, and a second run changes nothing", () => {
  const root = repositoryWith({ "config/claude.json": `\ufeff${LAYOUTS.CRLF}` });
  write(root, { ".claude/settings.local.json": LAYOUTS["one line"] });
  symlinkSync("../config/claude.json", join(root, ".claude/settings.json"));
  chmodSync(join(root, "config/claude.json"), 0o660);
  expect(install(root)).toContain("add harness config/claude.json ");
  expect(lstatSync(join(root, ".claude/settings.json")).isSymbolicLink()).toBe(true);
  expect(statSync(join(root, "config/claude.json")).mode & 0o777).toBe(0o660);
  expect(verify(root).stdout).toBe(OK);

  const installed = snapshot(root);
  expect(install(root)).toMatch(/^Riegel \S+ is up to date in .*\n$/);
  expect(snapshot(root)).toEqual(installed);

  succeeds(launcher(root, ["uninstall"]));
  expect(read(root, ".claude/settings.json")).toBe(`\ufeff${LAYOUTS.CRLF}`);
  expect(read(root, ".claude/settings.local.json")).toBe(LAYOUTS["one line"]);
});
