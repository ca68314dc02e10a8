import { guardSelftest } from "#kit/guard_cases.ts";
import { wrote } from "../../lib/testing/nudge_cases.ts";
import { hook } from "./vague_file_name.ts";

guardSelftest(import.meta, hook, {
  warn: [wrote("temp", "src/temp2.py", "x"), wrote("another go", "src/app_final.ts", "x")],
  pass: [
    wrote("no neighbour", "src/deep_copy.ts", "x"),
    wrote("a word that starts alike", "src/template.ts", "x"),
    wrote("there before", "src/misc.ts", "y", "x"),
    wrote("ignored by git", "ignored/tmp.py", "x"),
  ],
  sabotages: [{ edit: ["before !== undefined || ", ""], breaks: ["there before"] }],
});
