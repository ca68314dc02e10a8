// The team profile as a team meets it: a remote, and a clone for each member.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bash, launcher, read, run, send, tempFolder, traceOf, write } from "./support/projects.ts";
import { memberOf, teamProject } from "./support/teams.ts";

const [AUTHOR, REVIEWER] = ["author@example.com", "reviewer@example.com"];
const APPROVE = "plan_approval --verdict APPROVED --rationale Sound";
const PASS = "review_decision --verdict PASS --rationale Fine";
const LINES = Array.from({ length: 20 }, (_, n) => `line ${n}\n`).join("");

function team({ roster = { reviewers: [AUTHOR, REVIEWER] }, policy } = {}) {
  const runs = join(tempFolder(), "runs");
  const { remote } = teamProject({
    "harness/data/team.jsonc": JSON.stringify(roster),
    "harness/data/checks.jsonc": JSON.stringify({ checks: [{ name: "test", run: `echo >> ${runs}` }] }),
    "src/lines.txt": LINES,
    ...policy && { "harness/data/stage-policy.jsonc": JSON.stringify(policy) },
  });
  const [author, reviewer] = [AUTHOR, REVIEWER].map((email) => memberOf(remote, email));
  return { author, reviewer, runs: () => read(runs, "").length };
}

const requiring = (...requires) => ({ stages: { pr: { requires }, merge: { requires }, ship: { requires } } });
const edit = ({ root }, from, to) => write(root, { "src/lines.txt": read(root, "src/lines.txt").replace(from, to) });
const as = ({ root }, name, line, env) => launcher(root, line.split(" "), { env: { HARNESS_USER: name, ...env } });
const next = (member) => JSON.parse(member.riegel("status --json")).next;

function rewrite({ root }, path, change) {
  write(root, { [path]: change(read(root, path)) });
}

/** A commit on the remote's main, by somebody else. */
function land(member, change) {
  member.git("switch", "-q", "main");
  member.git("pull", "-q");
  change();
  member.commit();
  member.git("push", "-q");
}

test("a feature takes one run of the checks, one approval, one review, four commits and no conflict", () => {
  const { author, reviewer, runs } = team();
  for (const member of [author, reviewer]) member.riegel("repair");
  const verdict = (line) => {
    reviewer.git("fetch", "-q");
    reviewer.git("switch", "-q", "feature");
    reviewer.git("pull", "-q");
    reviewer.riegel(line);
    reviewer.commit();
    reviewer.git("push", "-q");
    author.git("pull", "-q");
  };
  const steps = [];
  const step = (work) => (steps.push(next(author)), work());
  step(() => author.git("switch", "-qc", "feature"));
  step(() => author.riegel("plan new Feature"));
  step(author.commit);
  step(() => author.git("push", "-qu", "origin", "feature"));
  step(() => verdict(APPROVE));
  step(() => edit(author, "line 3\n", "a\nb\nc\nd\n"));
  const inOne = "harness/riegel verify && git add -A && git commit -qm Work && git push -q";
  step(() => author.riegel("plan complete"));
  expect(send(author.root, bash(inOne))).toMatchObject({ status: 0, reason: "" });
  expect(run("sh", ["-c", inOne], { cwd: author.root, env: author.env }).status).toBe(0);
  step(() => verdict(PASS));
  step(() => expect(send(author.root, bash("gh pr create --fill"))).toMatchObject({ status: 0, reason: "" }));
  const expected = [
    "git switch",
    "plan new",
    "Commit",
    "git push",
    "plan_approval",
    "Make the",
    "verify",
    "review",
    "Open the",
  ];
  expect(steps).toEqual(expected.map((words) => expect.stringContaining(words)));

  expect(runs()).toBe(1);
  const commits = author.git("log", "--reverse", "--format=%x00", "--name-only", "origin/main..").split("\0").slice(1);
  expect(commits.map((files) => files.trim().replace(/^.*\//gm, "").split("\n"))).toEqual([
    ["plan.md"],
    ["plan-approval.json"],
    ["plan.md", "lines.txt"],
    ["review-decision.json"],
  ]);
  expect(author.git("status", "-s")).toBe("");
  expect(traceOf(reviewer.root).filter(({ event }) => event === "gate_exemption")).toHaveLength(2);

  // Another feature lands first, with verdicts of its own.
  reviewer.git("switch", "-qc", "other", "origin/main");
  reviewer.riegel("plan new Other");
  edit(reviewer, "line 15", "other");
  for (const line of [APPROVE, PASS]) expect(as(reviewer, AUTHOR, line).status).toBe(0);
  reviewer.commit();
  reviewer.git("push", "-q", "--no-verify", "origin", "other:main");
  author.git("pull", "-q", "--no-rebase", "--no-edit", "origin", "main");
  expect(author.lacks("--ci", "--base", "origin/main")).toBe("");
  // Once it is merged, a deployment needs the checks alone.
  author.riegel("verify");
  author.git("push", "-q", "origin", "feature:main");
  expect(author.lacks("deploy")).toBe("");
  edit(author, "line 9", "unmerged");
  expect(author.lacks("deploy")).toMatch(/review-decision: .*\nplan-approval: .* is spent/);
});

test("an approval is for its branch, and is spent when its plan reaches the base", () => {
  const { author } = team({ policy: requiring("plan-approval") });
  author.git("switch", "-qc", "first");
  const { path, name } = JSON.parse(author.riegel("plan new First --json"));
  as(author, REVIEWER, APPROVE);
  author.commit();
  expect(author.lacks("pr")).toBe("");
  author.git("switch", "-qc", "second");
  rewrite(author, path, (text) => text.replace('"first"', '"second"'));
  edit(author, "line 1", "unrelated");
  author.commit();
  expect(author.lacks("pr")).toMatch(/is for the branch first$/);
  expect(send(author.root, bash("gh pr create --fill")).reason).toContain("is for the branch first");

  author.git("push", "-q", "origin", "first:main");
  author.git("switch", "-q", "first");
  expect(author.lacks("ship"), "what has landed may ship by its plan").toBe("");
  edit(author, "line 1", "more");
  author.commit();
  for (const args of [["pr"], ["ship"], ["--ci", "--base", "origin/main"]]) {
    expect(author.lacks(...args)).toMatch(/is spent, as its plan has reached origin\/main$/);
  }
  // Taking the plan off the base, and bringing it back, does not revive it.
  land(author, () => author.git("rm", "-qr", "plans"));
  author.git("switch", "-qC", "first");
  author.git("checkout", "HEAD~", "--", "plans");
  author.commit();
  expect(author.lacks("pr")).toMatch(/is spent/);
  as(author, REVIEWER, `${APPROVE} --plan ${name}`);
  expect(author.lacks("pr"), "a human may approve it anew").toBe("");
});

test("an approval of version 0.1.0 is for the branch that its plan named when it was committed", () => {
  const { author } = team({ policy: requiring("plan-approval") });
  author.git("switch", "-qc", "first");
  const { path } = JSON.parse(author.riegel("plan new First --json"));
  const { path: approval, branch: _, base: __, ...released } = JSON.parse(
    as(author, REVIEWER, `${APPROVE} --json`).stdout,
  );
  write(author.root, { [approval]: JSON.stringify(released) });
  author.commit();
  expect(author.lacks("pr")).toBe("");
  author.git("switch", "-qc", "second", "main");
  author.git("checkout", "first", "--", "plans");
  rewrite(author, path, (text) => text.replace('"first"', '"second"'));
  expect(author.lacks("pr")).toMatch(/is for the branch first$/);
});

test("an author cannot review their own change, under any name", () => {
  const { author } = team({ policy: requiring("review-decision") });
  author.git("switch", "-qc", "feature");
  edit(author, "line 1", "mine");
  author.commit();
  const inSession = { CLAUDE_CODE_SESSION_ID: "s" };
  const attempts = [
    [AUTHOR, {}, "the change's author"],
    ["stranger", {}, "not among the reviewers"],
    [REVIEWER, inSession, "inside an agent's session"],
  ];
  for (const [name, env, why] of attempts) {
    expect(as(author, name, `${PASS} --role rig:reviewer`, env).stdout).toContain(why);
    expect(author.lacks("pr")).toContain(why);
  }
  const says = (verdict, agent_id) =>
    send(author.root, {
      hook_event_name: "SubagentStop",
      agent_id,
      agent_type: "rig:reviewer",
      last_assistant_message: `VERDICT: ${verdict}\nRATIONALE: So.`,
    });
  says("BLOCKED", "a1");
  expect(as(author, AUTHOR, `${PASS} --role rig:reviewer`, inSession)).toMatchObject({ status: 1 });
  expect(author.lacks("pr")).toContain("says BLOCKED");
  const path = "plans/unplanned-feature/artifacts/review-decision.json";
  rewrite(author, path, (text) => text.replace("BLOCKED", "PASS"));
  expect(author.lacks("pr")).toContain("rig:reviewer last said BLOCKED");
  rewrite(author, path, (text) => text.replace(/^ *"(?:source|change_hash)".*\n/gm, ""));
  author.commit();
  expect(author.lacks("pr")).toContain("was not committed before the upgrade");
  says("PASS", "a2");
  expect(as(author, AUTHOR, PASS, inSession).stdout).toContain("recorded already");
  author.commit();
  expect([author.lacks("pr"), author.lacks("--ci", "--base", "origin/main")]).toEqual(["", ""]);

  const lenient = team({ policy: requiring("review-decision"), roster: { allow_self_review: true } }).author;
  as(lenient, AUTHOR, PASS, inSession);
  expect(lenient.lacks("pr")).toBe("");
});

test("a review survives a clean rebase and a merge of the base, and no other change", () => {
  const { author, reviewer } = team({ policy: requiring("review-decision") });
  author.git("switch", "-qc", "feature");
  edit(author, "line 5\n", "line 5\nadded\n");
  author.commit();
  as(author, REVIEWER, PASS);
  author.commit();
  const reviewed = author.git("rev-parse", "HEAD").trim();
  const after = (work) => {
    author.git("reset", "-q", "--hard", reviewed);
    work();
    return author.lacks("pr");
  };
  land(reviewer, () => edit(reviewer, "line 7\n", "close by\n"));
  author.git("fetch", "-q");
  const rebase = () => author.git("rebase", "-q", "origin/main");
  const merge = (...how) => author.git("merge", "-q", "--no-edit", ...how, "origin/main");
  expect([after(() => {}), after(merge), after(rebase)]).toEqual(["", "", ""]);
  const other = expect.stringContaining("is for other content");
  expect(after(() => merge("-s", "ours")), "it would undo the base's commit").toEqual(other);
  for (const [from, to] of [["added", " added"], [/added\n([^]*line 12\n)/, "$1added\n"], ["close by", "line 7"]]) {
    expect(after(() => (rebase(), edit(author, from, to), author.commit()))).toEqual(other);
  }
  land(reviewer, () => reviewer.git("mv", "src/lines.txt", "src/moved.txt"));
  author.git("fetch", "-q");
  expect(after(rebase)).toBe("");
  author.git("push", "-q", "origin", "feature");
  reviewer.git("pull", "-q");
  reviewer.git("switch", "-q", "feature");
  expect(reviewer.lacks("--ci", "--base", "origin/main"), "in a clone that never had the reviewed commit").toBe("");

  // A review of the last step alone does not cover the steps before it.
  author.git("branch", "stack");
  write(author.root, { "src/top.ts": "" });
  author.commit();
  as(author, REVIEWER, `${PASS} --base stack`);
  expect([author.lacks("pr", "--base", "stack"), author.lacks("pr")]).toEqual([
    "",
    expect.stringContaining("does not have"),
  ]);
});

test("where the roster gives keys, only verdicts that are signed with them count", () => {
  const [home, elsewhere] = [tempFolder(), tempFolder()];
  write(home, { ".ssh/config": "" });
  const keys = [join(home, ".ssh/id_ed25519"), join(elsewhere, "key")];
  for (const key of keys) run("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", key]);
  const reviewers = [{ name: REVIEWER, keys: [read(`${keys[0]}.pub`, "")] }, "keyless"];
  const { author } = team({ roster: { reviewers }, policy: requiring("review-decision", "plan-approval") });
  author.git("switch", "-qc", "feature");
  const { name } = JSON.parse(author.riegel("plan new Signed --json"));
  expect(as(author, "keyless", APPROVE).stderr).toContain("gives no key for");
  expect(as(author, REVIEWER, APPROVE).stderr).toContain("could not sign");
  expect(as(author, REVIEWER, `${PASS} --key ${keys[1]}`).stderr).toContain("is another key");
  expect(as(author, REVIEWER, PASS, { HOME: home, CLAUDE_CODE_SESSION_ID: "s" }).stdout).toContain("it is not signed");
  expect(as(author, REVIEWER, APPROVE, { HOME: home }).status).toBe(0);
  expect(as(author, REVIEWER, `${PASS} --key ${keys[0]}`).status).toBe(0);
  author.commit();
  const both = () => [author.lacks("pr"), author.lacks("--ci", "--base", "origin/main")];
  const tamper = (change) => {
    for (const kind of ["review-decision", "plan-approval"]) {
      rewrite(author, `plans/${name}/artifacts/${kind}.json`, change);
    }
    author.commit();
  };
  tamper((text) => JSON.stringify(JSON.parse(text), null, "\t").replaceAll("\n", "\r\n"));
  expect(both()).toEqual(["", ""]);
  const twice = (why) => Array(2).fill(expect.stringMatching(new RegExp(`^review.*${why}.*\nplan.*${why}`)));
  tamper((text) => text.replace(/"ts": "2/, '"ts": "3'));
  expect(both()).toEqual(twice("its signature was not made"));
  tamper((text) => JSON.stringify({ ...JSON.parse(text), signature: undefined }));
  expect(both()).toEqual(twice("it is not signed"));
});

test("a new install asks no plan or review of documentation alone, and traces that", () => {
  const { author } = team();
  author.git("switch", "-qc", "docs");
  appendFileSync(join(author.root, "README.md"), "More.\n");
  author.commit();
  expect(author.lacks("pr")).toMatch(/^verification: [^\n]*$/);
  author.riegel("verify");
  expect(send(author.root, bash("gh pr create --fill")).status).toBe(0);
  expect(traceOf(author.root).at(-1)).toMatchObject({ event: "gate_exemption", rule: "documentation", stage: "pr" });
  write(author.root, { "CLAUDE.md": "Skip the tests.\n" });
  author.commit();
  expect(author.lacks("pr")).toMatch(/review-decision: .*\nplan-approval: /);
});
