/** Rules of every common shape, none of which objects to the benchmark's calls. */
import { replaceFile } from "#kit/fs/files.ts";
import { settingsPath } from "#kit/project/layout.ts";
import { join } from "#kit/util/path.ts";

export const RULE_COUNT = 500;

const SHAPES: ((n: number) => object)[] = [
  (n) => ({ program: `tool${n}` }),
  (n) => ({ program: "npm", verb: `task${n}`, unless_via: "mise exec" }),
  (n) => ({ program: "git", verb: "push", args: [`--option${n}`] }),
  (n) => ({ path: `generated/part${n}` }),
  (n) => ({ path: `packages/*/migrations${n}`, file: "existing" }),
  (n) => ({ path: "src/**/*.ts", unless_path: "*.test.ts", content: `\\bbanned${n}\\(`, in: "code" }),
  (n) => ({ text: { of: "commit", must_not: `^Trailer-${n}:` } }),
  (n) => ({ tool: `mcp__server${n}__*` }),
  (n) => ({ path: `products/p${n}`, needs: { read: `products/p${n}/README.md` } }),
  (n) => ({ changed: `queries${n}/*.sql`, needs: { ran: `make gen${n}` }, before: ["commit", "stop"] }),
];

export function addRules(root: string): void {
  const rules = Array.from({ length: RULE_COUNT }, (_, n) => ({
    id: `rule-${n}`,
    action: "deny",
    message: "This project does it another way. Read the page on contributing, and do as it says.",
    ...SHAPES[n % SHAPES.length](n),
    must_match: [`example ${n}`],
    must_not_match: [{ path: "src/a.ts", content: "x" }],
  }));
  replaceFile(join(root, settingsPath("rules.jsonc")), JSON.stringify({ rules }, null, 2));
}
