import { guardSelftest } from "#kit/guard_cases.ts";
import { story } from "../../lib/testing/nudge_cases.ts";
import { hook } from "./stale_lockfile.ts";

const npm = (version: string, a: string): Record<string, string> => ({
  "package.json": JSON.stringify({ version, dependencies: { a } }, null, 2),
});
const had = { ...npm("1", "1"), "yarn.lock": "a@1\n" };

guardSelftest(import.meta, hook, {
  warn: [story("a new range", { had, steps: [npm("1", "2")], says: "yarn install" })],
  pass: [
    story("no dependency changed", { had, steps: [npm("2", "1")] }),
    story("installed since", { had, steps: [npm("1", "2"), "yarn"] }),
    story("both changed", { had, steps: [{ "yarn.lock": "a@2\n" }, npm("1", "2")] }),
    story("no lockfile", { had: npm("1", "1"), steps: [npm("1", "2")] }),
  ],
  sabotages: [{ edit: ["?.differs", ""], breaks: ["no dependency changed"] }],
});
