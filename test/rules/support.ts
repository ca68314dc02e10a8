import { hook as rule_guard } from "../../harness/hooks/compliance/rule_guard.ts";
import { agentIn } from "../support/agent.ts";
import { git, newRepository, tempFolder } from "../support/projects.ts";

export const rulesFile = (rules) => ({
  "harness/data/rules.jsonc": JSON.stringify({
    rules: [rules].flat().map((rule, at) => ({ id: `r${at || ""}`, action: "deny", message: "So it is.", ...rule })),
  }),
});

/** `make test` fails while a file under src/ says "bug". `make gen` copies the queries. */
const MAKEFILE = "test:\n\t@! grep -rq bug src\ngen:\n\t@cat queries/*.sql > generated.txt\n";

/** A repository on the branch `topic`, whose `main` is on a remote, and an agent in it. */
export function ruled(rules, files = {}) {
  const root = newRepository(undefined, {
    Makefile: MAKEFILE,
    "queries/a.sql": "select 1;\n",
    ...rulesFile(rules),
    ...files,
  });
  const remote = tempFolder();
  git(remote, "init", "-q", "--bare");
  git(root, "remote", "add", "origin", remote);
  git(root, "push", "-qu", "origin", "main");
  git(root, "switch", "-qc", "topic");
  const another = (fields, where = root) => agentIn(where, { rule_guard }, fields);
  return { root, remote, agent: another(), another };
}
