import { Buffer } from "node:buffer";
import { appendFileSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { expect, test } from "vitest";
import { bash, git, installedProject, launcher, read, send, traceOf, write } from "./support/projects.ts";
import { sendTogether } from "./support/racing.ts";

const RESET = bash("git reset --hard");
const traceFile = (root) => join("state/trace", readdirSync(join(root, "state/trace"))[0]);

test("a denial is recorded with who and when, even with telemetry off, and git sees none of it", () => {
  const root = installedProject();
  send(root, { ...RESET, agent_type: "worker" }, { env: { HARNESS_TELEMETRY_DISABLED: "1", HARNESS_USER: "ada" } });
  const [record] = traceOf(root);
  expect(record).toMatchObject({
    v: 1,
    event: "gate_block",
    hook: "destructive_guard",
    actor: "user:ada/agent:worker",
    target: "git reset --hard",
  });
  expect(traceFile(root)).toBe(`state/trace/trace-${record.ts.slice(0, 10).replaceAll("-", "")}.jsonl`);
  expect(git(root, "status", "--porcelain")).toBe("");
});

test.each(["x", "語", "\u0001", '"'])("a long run of %j is cut and marked within 4,096 bytes", (character) => {
  const root = installedProject();
  const long = character.repeat(50_000);
  send(root, bash(`git reset --hard # ${long}`, { session_id: long, tool_use_id: long, agent_type: long }));
  expect(Buffer.byteLength(read(root, traceFile(root)))).toBeLessThanOrEqual(4096);
  expect(traceOf(root)[0].target).toMatch(/^git reset --hard .*\[cut\]$/);
});

test("secrets reach neither the trace nor the answer nor any other record", () => {
  const root = installedProject();
  const [token, password] = [`ghp_${"k3Jq9ZxT7mW2".repeat(3)}`, "s3cr3t-Pa55"];
  const answers = [
    send(root, bash(`DB_PASSWORD=${password} git push -f https://me:${password}@example.com/a.git ${token}`)),
    send(root, { tool_name: "Write", tool_input: { file_path: "a.ts", content: token } }),
    send(root, `{"tool_input": ${token}`),
  ];
  expect(answers.map(({ status }) => status)).toEqual([2, 2, 2]);
  const everything = JSON.stringify(answers.map(({ stdout, stderr }) => stdout + stderr)) + read(root, traceFile(root));
  expect(everything).not.toContain(token.slice(4, 14));
  expect(everything).not.toContain(password);
});

test("a torn line is counted, and swallows no later record", () => {
  const root = installedProject();
  send(root, RESET);
  appendFileSync(join(root, traceFile(root)), '{"v":1,"ts":"20');
  send(root, bash("git clean -fd"));
  const { records, torn } = JSON.parse(launcher(root, ["log", "--json"]).stdout);
  expect([records.map(({ target }) => target), torn]).toEqual([["git reset --hard", "git clean -fd"], 1]);
});

test("64 concurrent writers in a project without state/ lose nothing", async () => {
  const root = installedProject();
  rmSync(join(root, "state"), { recursive: true });
  await sendTogether(root, Array.from({ length: 64 }, (_, index) => bash(`git reset --hard HEAD~0 # ${index}`)));
  expect(new Set(traceOf(root).map(({ target }) => target)).size).toBe(64);
});

test.runIf(process.platform === "linux")("a full disk leaves a denial a denial, and says so", () => {
  const root = installedProject();
  send(root, RESET);
  const file = join(root, traceFile(root));
  rmSync(file);
  symlinkSync("/dev/full", file);
  const { status, answer } = send(root, RESET);
  expect(status).toBe(2);
  expect(answer.systemMessage).toMatch(/Could not write the trace: ENOSPC/);
});

test("where no record can be written, ordinary work goes on and the user is told", () => {
  const root = installedProject();
  rmSync(join(root, "state/calls"), { recursive: true, force: true });
  write(root, { "state/calls": "", "state/trace": "" });
  const { status, answer, reason } = send(root, bash("npm test"));
  expect([status, reason]).toEqual([0, ""]);
  expect(answer.systemMessage).toMatch(/integrity_guard.*unchecked/);
  expect(send(root, RESET).status).toBe(2);
});

test("a secret that only the parsed command shows reaches neither the trace nor the reason", () => {
  const root = installedProject();
  const { reason } = send(root, bash(`echo sword'fish' | docker login --password-stdin; git reset --hard swordfish`));
  expect(reason).toContain("`git reset --hard [masked]`");
  send(root, bash(`zip -P swordfish ${"$(".repeat(100)}`));
  expect(traceOf(root).map(({ target }) => target)).toEqual([
    "echo [masked]' | docker login --password-stdin; git reset --hard [masked]",
    "zip …[not read]",
  ]);
});
