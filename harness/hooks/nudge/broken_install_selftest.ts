import { guardSelftest } from "#kit/guard_cases.ts";
import { START } from "../../lib/testing/nudge_cases.ts";
import { hook } from "./broken_install.ts";

guardSelftest(import.meta, hook, {
  warn: [
    {
      name: "changed code",
      files: { "harness/hooks/dispatch.js": "" },
      call: START,
      says: "changed: harness/hooks/dispatch.js",
    },
    { name: "no registration", files: { ".claude/settings.json": "{}" }, call: START },
    { name: "a torn manifest", files: { "harness/manifest.json": "{" }, call: START, says: "manifest.json" },
  ],
  pass: [{ name: "intact", call: START }, {
    name: "the user's settings",
    files: { "harness/data/harness-hooks.jsonc": "{ }" },
    call: START,
  }],
  sabotages: [{ edit: ["!isUserFile(path)", "path"], breaks: ["the user's settings"] }],
});
