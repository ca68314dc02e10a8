import { guardSelftest } from "#kit/guard_cases.ts";
import { story } from "../../lib/testing/nudge_cases.ts";
import { hook } from "./unaudited_dependency.ts";

const npm = (dependencies: object): Record<string, string> => ({
  "package.json": JSON.stringify({ dependencies }, null, 2),
});
const had = npm({ a: "1" });

guardSelftest(import.meta, hook, {
  warn: [
    story("npm install", {
      had,
      steps: ["npm audit", (p) => p.write(npm({ a: "1", left: "1" })), "npm i left"],
      says: "dependency left.",
    }),
    story("others", {
      steps: [{
        "Cargo.toml": '[dependencies]\nserde = "1"\nown = { path = "x" }\n',
        "Gemfile": 'gem "rake"\n',
        "go.mod": "require (\n\tx.org/y v1.0.0\n\tx.org/z v1.0.0 // indirect\n)\n",
        "pyproject.toml": '[project]\ndependencies = ["Flask>=3"]\n',
        "requirements.txt": "-r b.txt\r\nrich==1 # why\r\n",
      }],
      says: "serde, rake, x.org/y, flask, rich.",
    }),
  ],
  pass: [
    story("audited", { had, steps: [npm({ a: "1", b: "1" }), "harness/riegel dependency_audit"] }),
    story("a new version, and a sibling", { had, steps: [npm({ a: "2", b: "workspace:*" })] }),
  ],
  sabotages: [{ edit: ['"audit", note', '"audit", 0'], breaks: ["npm install"] }],
});
