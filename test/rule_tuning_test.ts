import { expect, test } from "vitest";
import { bash, installedProject, launcher, send, traceOf } from "./support/projects.ts";

const tuned = (hooks) => installedProject({ "harness/data/harness-hooks.jsonc": JSON.stringify({ hooks }) });
const destructive = (rules, more) => tuned({ destructive_guard: { rules, ...more } });
function outcomes(root, ...commands) {
  return commands.map((command) => send(root, bash(command)))
    .map(({ decision, answer }) => decision ?? (answer.hookSpecificOutput?.additionalContext ? "warn" : "pass"));
}

test("a denial and its record name the rule", () => {
  const root = installedProject();
  expect(send(root, bash("git stash clear")).reason).toMatch(/^\[destructive_guard\] .* \(rule: git-stash-clear\)$/m);
  expect(traceOf(root).at(-1)).toMatchObject({
    event: "gate_block",
    hook: "destructive_guard",
    rule: "git-stash-clear",
  });
  expect(launcher(root, ["log"]).stdout).toContain("git-stash-clear");
});

test("a rule is tuned alone, in either direction, and the loosening is traced", () => {
  const root = destructive({
    "git-reset-hard": { mode: "ask" },
    "git-stash-clear": { enabled: false },
    "git-prune": { mode: "advisory" },
    "git-stash-drop": { mode: "blocking" },
  });
  expect(outcomes(root, "git reset --hard", "git stash clear", "git prune", "git stash drop", "git clean -fd"))
    .toEqual(["ask", "pass", "warn", "deny", "deny"]);
  expect(traceOf(root).filter(({ event }) => event === "gate_config_loaded").map(({ rule }) => rule))
    .toEqual(["git-reset-hard", "git-stash-clear", "git-prune"]);
  const { rules } = JSON.parse(launcher(root, ["hooks", "--rules", "--json"]).stdout);
  expect(rules.filter(({ mode }) => mode !== "default").map(({ mode }) => mode).sort())
    .toEqual(["advisory", "ask", "blocking", "off"]);
});

test("a rule's mode outranks its guard's, but a guard that is off takes it along", () => {
  const rules = { "git-reset-hard": { mode: "blocking" } };
  expect(outcomes(destructive(rules, { mode: "advisory" }), "git reset --hard", "git prune")).toEqual(["deny", "warn"]);
  expect(outcomes(destructive(rules, { enabled: false }), "git reset --hard")).toEqual(["pass"]);
});

test("a rule that is off hides no other", () => {
  const off = { enabled: false };
  const root = tuned({
    destructive_guard: { rules: { "git-push-mirror": off, "delete-project": off, "git-clean-paths": off } },
    secret_read_guard: { rules: { "read-env-file": off } },
    verify_bypass_guard: { rules: { "no-verify": off } },
    write_guard: { rules: { "change-riegel": off } },
  });
  expect(send(root, bash("git push --prune -f origin topic")).reason).toContain("(rule: git-push-force)");
  expect(send(root, bash("HUSKY=0 git commit -n")).reason).toContain("(rule: hooks-off-switch)");
  expect(send(root, bash("find . -name '*.json' -delete")).reason).toContain("[write_guard]");
  expect(send(root, bash("rm -rf /")).reason).toContain("(rule: delete-outside)");
  expect(send(root, bash("git clean -fdx . dist")).reason).toContain("(rule: git-clean-all)");
  expect(send(root, bash("cp ~/.ssh/id_rsa .env")).reason).toContain("(rule: read-private-key)");
  expect(launcher(root, ["explain", "cat .env"]).stdout).toContain("switched off\n  read-env-file");
});

test("a project's own rule is not tuned here, and the message says where", () => {
  const root = tuned({ rule_guard: { rules: { "no-yarn": { mode: "ask" } } } });
  expect(launcher(root, ["verify_install"]).stdout).toContain("own rule in rules.jsonc");
});

test.each([
  [{ "git-reset-hrad": { mode: "ask" } }, 'did you mean "git-reset-hard"?'],
  [{ "git-prune": { mode: "off" } }, "expected one of blocking, ask, advisory"],
  [{ "no-verify": { mode: "ask" } }, "belongs to verify_bypass_guard"],
])("a wrong id is named, and loosens nothing: %j", (rules, message) => {
  const root = destructive(rules);
  expect(launcher(root, ["verify_install"]).stdout).toContain(message);
  expect(outcomes(root, "git reset --hard")).toEqual(["deny"]);
});
