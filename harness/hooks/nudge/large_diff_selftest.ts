import { guardSelftest } from "#kit/guard_cases.ts";
import { story } from "../../lib/testing/nudge_cases.ts";
import { hook } from "./large_diff.ts";

const LONG = Array.from({ length: 1001 }, (_, index) => `f(${index});\n`).join("");

guardSelftest(import.meta, hook, {
  warn: [story("much new code", { steps: [{ "a.ts": LONG }], says: "1001 lines" })],
  pass: [
    story("just under", { steps: [{ "a.ts": LONG.replace("f(0);", "") }] }),
    story("data", { steps: [{ "a.csv": LONG }] }),
    story("a rename", { had: { "a.ts": LONG }, steps: [{ "a.ts": null, "b.ts": LONG }] }),
  ],
  sabotages: [{ edit: ["isCode(name)", "name"], breaks: ["data"] }],
});
