import { guardSelftest } from "#kit/guard_cases.ts";
import { story } from "../../lib/testing/nudge_cases.ts";
import { hook } from "./stale_docs.ts";

const code = (head: string): Record<string, string> => ({ "src/a.ts": `export function ${head} {}\n` });
const had = { ...code("loadUser(id)"), "docs/api.md": "Call `loadUser(7)`.\n" };

guardSelftest(import.meta, hook, {
  warn: [
    story("renamed", { had, steps: [code("fetchUser(id)")], says: "docs/api.md names loadUser" }),
    story("other parameters", { had, steps: [code("loadUser(db, id)")], says: "other parameters" }),
    story("a deleted file", { had: { "README.md": "See src/app.ts." }, steps: [{ "src/app.ts": null }] }),
  ],
  pass: [
    story("one more parameter", { had, steps: [code("loadUser(id, more)")] }),
    story("the page follows", {
      had,
      steps: [code("fetchUser(id)"), { "docs/api.md": "`loadUser` is now `fetchUser`.\n" }],
    }),
    story("a namesake remains", { had: { ...had, "b.py": "def loadUser(id):\n" }, steps: [code("fetchUser(id)")] }),
    story("a changelog", {
      had: { ...code("loadUser(id)"), "CHANGELOG.md": "`loadUser`" },
      steps: [code("fetchUser(id)")],
    }),
  ],
  sabotages: [{ edit: ["!EXEMPT.test(file)", "true"], breaks: ["a changelog"] }],
});
