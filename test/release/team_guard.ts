// A guard that a team has written against the first release. Its text must never be brought up to date.
import { expect } from "vitest";
import { bash, send } from "../support/projects.ts";

const GUARD = `/** Refuses to push tags, and to write lock files. */
import type { Call } from "#kit/call.ts";
import { gitCalls } from "#kit/git.ts";
import { compliance, deny, runIfMain } from "#kit/hook.ts";
import { extname } from "#kit/path.ts";
import type { Payload } from "#kit/payload.ts";
import { shellLine } from "#kit/quote.ts";
import { plural } from "#kit/text.ts";

const sender = (payload: Payload, tool: string): string =>
  \`\${tool} in \${payload.session_id} with \${Object.keys(payload.tool_input ?? {}).join("+")}\`;

export const hook = compliance({
  purpose: "Refuses to push tags, and to write lock files.",
  on: { PreToolUse: ["shell", "write"] },
  judge(call: Call) {
    const from = sender(call.payload, call.tool);
    if (gitCalls(call.shell).some((git) => git.verb === "push" && git.has("--tags"))) {
      return deny(\`\${from} would start a release\`, \`Run \${shellLine(["git", "push"])}.\`);
    }
    const locks = call.changes.filter(({ path }) => extname(path) === ".lock");
    if (locks.length) return deny(\`\${from} would change \${plural(locks.length, "lock file")}\`, "Leave that to us.");
  },
});

runIfMain(import.meta, hook);
`;

const SELFTEST = `import { guardSelftest } from "#kit/guard_cases.ts";
import { hook } from "./house_rules.ts";

guardSelftest(import.meta, hook, {
  deny: ["git push --tags", "touch a.lock"],
  pass: ["git push", "echo git push --tags"],
  sabotages: [{ edit: [' && git.has("--tags")', ""], breaks: ["git push"] }],
});
`;

export const TEAM_GUARD = {
  "harness/local/house_rules.ts": GUARD,
  "harness/local/house_rules_selftest.ts": SELFTEST,
};

export function expectTeamGuard(root) {
  expect(send(root, bash("git push --tags")).reason).toContain(
    "[house_rules] Bash in s with command would start a release. Run git push.",
  );
  const writing = { tool_name: "Write", tool_input: { file_path: `${root}/a.lock`, content: "" } };
  expect(send(root, writing).reason).toContain(
    "[house_rules] Write in s with file_path+content would change 1 lock file",
  );
  expect(send(root, bash("echo git push --tags"))).toMatchObject({ status: 0, stdout: "" });
}
