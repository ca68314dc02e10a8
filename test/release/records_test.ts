// What the release has recorded still opens after the upgrade, and still has its effect.
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { bash, git, installedProject, read, run, tempFolder, traceOf } from "../support/projects.ts";
import { describeReleases, lost, releasedProject, upgrade } from "./releases.ts";
import { attempt, beginWork, fieldsIn, readRecords, SETTINGS_FILES, TASK, terminal } from "./work.ts";

describeReleases((release) => {
  let root, riegel, work, before, after, trace, upgraded;

  const reasonFor = (command, more) => attempt(root, bash(command, more)).reason;

  // The upgrade stays uncommitted: a commit of it is new content, for which the evidence rightly does not count.
  beforeAll(async () => {
    root = await releasedProject(release);
    // The author reviews their own work, as the release let them.
    work = await beginWork(terminal(root), "tester");
    await readRecords(before = terminal(root));
    trace = traceOf(root);
    upgraded = await upgrade(root);
    await readRecords(after = terminal(root));
    ({ riegel } = terminal(root));
  });

  test("the project now runs the working tree's code", () => {
    const [now, fresh] = [root, installedProject()].map((each) =>
      Object.entries(JSON.parse(read(each, "harness/manifest.json")).files).filter(([path]) => path.endsWith(".js"))
    );
    expect(fresh).not.toEqual([]);
    expect(now).toEqual(fresh);
  });

  test("each report on the old records has every field that it had", () => {
    expect(fieldsIn(before)).toContain("claims list --json $.claims[].task_id: string");
    expect(lost(fieldsIn(before), fieldsIn(after))).toEqual([]);
  });

  test("the settings are as they were written, and apply", () => {
    for (const [path, text] of Object.entries(SETTINGS_FILES)) expect(read(root, path)).toBe(text);
    expect(reasonFor("git push --force origin develop")).toContain("[protected_ref_guard]");
    expect(attempt(root, bash("cat config/master.yml")).decision).toBe("ask");
    expect(reasonFor("touch db/migrations/1.sql")).toContain("[write_guard]");
    expect(reasonFor("touch src/a.ts", { agent_id: "a", agent_type: "docs-writer" })).toContain("[agent_lane_guard]");
  });

  test("the rule denies, and lets its exception through", () => {
    expect(reasonFor("npm install zod")).toMatch(/\[rule_guard\].*This project uses pnpm/);
    expect(attempt(root, bash("npm install --dry-run zod")).status).toBe(0);
  });

  test("the trace is kept, and the log shows its denials", () => {
    expect(trace).toContainEqual(expect.objectContaining({ event: "gate_block", hook: "rule_guard" }));
    expect(traceOf(root).slice(0, trace.length)).toEqual(trace);
    const [logged, now] = [before, after].map(({ answers }) => answers.get("log --limit 100 --json").records);
    expect(logged).toContainEqual(expect.objectContaining({ hook: "rule_guard" }));
    expect(now.slice(0, logged.length)).toMatchObject(logged);
  });

  test("the grant lets its call through, once", () => {
    expect([1, 2].map(() => attempt(root, bash("npm install yaml")).status)).toEqual([0, 2]);
  });

  test("the claim reserves its files until its holder releases it", async () => {
    expect(reasonFor("touch src/auth/login.ts")).toMatch(/\[claim_guard\].*T-42/);
    const other = { status: 1, env: { HARNESS_USER: "other" } };
    expect(await riegel("claims acquire T-42 --json", other)).toMatchObject({ reason: "exists", claim: work.claim });
    await riegel(`claims release T-42 --claim-id ${work.claim.claim_id}`);
    expect(reasonFor("touch src/auth/login.ts")).not.toContain("[claim_guard]");
  });

  test("the approval, the receipt and the review open the gate", () => {
    expect(before.answers.get("plan show --json")).toMatchObject({ approved: true });
    expect(after.answers.get("plan show --json")).toMatchObject({ approved: true });
    expect(attempt(root, bash("gh pr create --fill"))).toMatchObject({ status: 0, reason: "" });
  });

  test("the upgrade only prints the line that takes receipts out of git, and that line works", () => {
    const clone = join(tempFolder(), "clone");
    git(root, "clone", "-q", root, clone);
    expect(git(root, "status", "-s", "--", ".gitignore", "plans")).toBe("");
    expect(run("sh", ["-c", /printf .*verification\.json'/.exec(upgraded)[0]], { cwd: clone }).status).toBe(0);
    expect(git(clone, "status", "-s")).toMatch(/^ M \.gitignore\nD {2}plans\/\S+\/verification\.json\n$/);
  });

  test("a plain marker and a step's marker open their beats, and no other", () => {
    expect(["make ui", "make api"].map((command) => attempt(root, bash(command)).status)).toEqual([0, 0]);
    expect(reasonFor("make db")).toMatch(/\[beat_guard\].*Audit it first/);
  });

  test("the adept still covers its files", () => {
    expect(after.answers.get("adept which src/upload.js --json").adepts).toEqual(["uploads"]);
  });

  test("the zeugnis cycle goes on with its second pass, and keeps the first", async () => {
    const ledger = () => JSON.parse(read(root, "analysis/zeugnis/ledger.json"));
    const { passNumber, domain, mode } = await riegel("cycle_engine plan-next-pass .");
    expect([passNumber, mode]).toEqual([2, "propose"]);
    await riegel("cycle_engine record-pass-result . --pass-json -", { json: { domain, mode, outcomes: [] } });
    expect(ledger().passes.map((pass) => pass.domain)).toEqual(["dependency_audit", domain]);
    expect(ledger().findings[work.findingId]).toMatchObject({ status: "open" });
  });

  test("the zirkel run resumes after its recorded checks", async () => {
    const { result } = await riegel("zirkel run-start -", { json: TASK });
    expect(result).toMatchObject({
      run_id: work.zirkelRun,
      resumed: true,
      unchecked: ["Revise"],
    });
  });

  // This one is last, as landing changes the content that the evidence is for.
  test("the arbeitsplan run holds its scope and lands, and the old evidence does not cover that commit", async () => {
    expect(reasonFor("touch notes.txt")).toContain("[run_guard]");
    await riegel("arbeitsplan next");
    await riegel("arbeitsplan land");
    expect(git(root, "show", "HEAD:src/retry.ts")).toBe("export {};\n");
    expect(attempt(root, bash("touch notes.txt")).status).toBe(0);
    expect(reasonFor("gh pr create --fill")).toContain("[stage_gate]");
    expect(attempt(root, bash("make deploy")).status, "the stage policy asks nothing of it").toBe(0);
  });
});
