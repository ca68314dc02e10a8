import { guardSelftest, tool } from "#kit/guard_cases.ts";
import { AFTER, story, wrote } from "../../lib/testing/nudge_cases.ts";
import { hook } from "./suppression_added.ts";

guardSelftest(import.meta, hook, {
  warn: [
    wrote("ts-ignore", "a.ts", "// @ts-ignore\nf();"),
    wrote("eslint", "a.js", "f(); // eslint-disable-line no-undef, no-new"),
    {
      name: "an edit",
      call: tool("Edit", { file_path: "a.py", old_string: "f()", new_string: "f()  # type: ignore[misc]" }, AFTER),
    },
    story("by shell", { steps: [(p) => p.write({ "a.rs": "#[allow(dead_code)]\n" }), "sed -i 1d a.rs"] }),
  ],
  pass: [
    wrote("with a reason", "a.js", "// eslint-disable-next-line no-new -- registers itself"),
    wrote("there before", "a.py", "g()  # noqa", "f()  # noqa"),
    wrote("in a string", "a.ts", 'const mark = "// @ts-ignore";'),
    wrote("in a manual", "a.md", "// @ts-ignore"),
    wrote("outside the project", "/elsewhere/a.ts", "// @ts-ignore"),
  ],
  sabotages: [{ edit: ["exec(unquoted(line))", "exec(line)"], breaks: ["in a string"] }],
});
