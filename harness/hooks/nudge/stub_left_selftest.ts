import { guardSelftest } from "#kit/guard_cases.ts";
import { story } from "../../lib/testing/nudge_cases.ts";
import { hook } from "./stub_left.ts";

const stub = { "src/a.ts": 'function a() { throw new Error("not implemented"); }\n' };

guardSelftest(import.meta, hook, {
  warn: [
    story("a throw", { steps: [stub], says: "src/a.ts" }),
    story("by shell, and committed", {
      steps: [(p) => p.write({ "a.py": "pass  # TODO: implement\n" }), "echo x >> a.py", (p) => p.commit()],
    }),
  ],
  pass: [
    story("finished since", { steps: [stub, { "src/a.ts": "function a() {}\n" }] }),
    story("an abstract method", { steps: [{ "a.py": "def run(self):\n  raise NotImplementedError\n" }] }),
    story("a test's double", { steps: [{ "test/a.ts": stub["src/a.ts"] }] }),
    story("uncommitted before the session", { dirty: stub, steps: [{ "src/a.ts": `${stub["src/a.ts"]}b();\n` }] }),
    story("moved to another file", { had: stub, steps: [{ "src/a.ts": null, "src/b.ts": stub["src/a.ts"] }] }),
    story("from another branch", {
      had: stub,
      steps: [(p) => p.git("switch", "-qc", "old", "HEAD~"), (p) => p.git("switch", "-q", "main"), {
        "src/a.ts": `${stub["src/a.ts"]}b();\n`,
      }],
    }),
  ],
  sabotages: [{ edit: [" && !isTest(name)", ""], breaks: ["a test's double"] }],
});
