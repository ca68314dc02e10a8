import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  bash,
  installedProject,
  launcher,
  newRepository,
  read,
  riegel,
  send,
  traceOf,
  write,
} from "./support/projects.ts";
import { sendTogether } from "./support/racing.ts";

const RESET = bash("git reset --hard");

function granted(payload = RESET) {
  const root = installedProject();
  const [, code] = /allow_once (\w+)/.exec(send(root, payload).reason);
  expect(launcher(root, ["allow_once", code]).status).toBe(0);
  return root;
}

test("exactly that call goes through, once, and it is traced", () => {
  const root = granted();
  expect(send(root, bash("git reset --hard HEAD")).status).toBe(2);
  expect(send(root, { ...RESET, cwd: join(root, "src") }).status).toBe(2);
  const retry = {
    tool_name: "Bash",
    tool_input: { description: "Again", command: "git reset --hard" },
    tool_use_id: "retry",
  };
  expect(send(root, retry)).toMatchObject({ status: 0, stdout: "" });
  expect(traceOf(root).at(-1)).toMatchObject({ event: "gate_override", hook: "destructive_guard" });
  expect(send(root, retry).status, "one tool_use_id is one call").toBe(0);
  expect(send(root, RESET).status).toBe(2);
});

test("explain spends nothing", () => {
  const root = granted();
  expect(launcher(root, ["explain", "git reset --hard"]).stdout).toContain("allowed once");
  expect(send(root, RESET).status).toBe(0);
});

test("a grant lasts 15 minutes", () => {
  const root = granted();
  const file = `state/grants/${readdirSync(join(root, "state/grants"))[0]}`;
  const grant = JSON.parse(read(root, file));
  expect(Math.round((grant.expires - Date.parse(traceOf(root).at(-1).ts)) / 60_000)).toBe(15);
  write(root, { [file]: JSON.stringify({ ...grant, expires: Date.now() - 1 }) });
  expect(send(root, RESET).status).toBe(2);
});

test("of racing calls exactly one gets it", async () => {
  const codes = await sendTogether(granted(), Array(16).fill(RESET));
  expect(codes.toSorted()).toEqual([0, ...Array(15).fill(2)]);
});

test("an allowed change to a guarded file does not trip integrity_guard", () => {
  const change = bash("echo '{}' > harness/data/rules.jsonc && make", { tool_use_id: "change" });
  const root = granted(change);
  expect(send(root, change).status).toBe(0);
  write(root, { "harness/data/rules.jsonc": "{}" });
  expect(send(root, change, { event: "PostToolUse" })).toMatchObject({ status: 0, stdout: "" });
  expect(send(root, bash("make")).status).toBe(0);
});

test("right after an install, the first denial is the only one pending", () => {
  const root = newRepository();
  expect(riegel(["install", root]).stdout).toContain("denied");
  send(root, RESET);
  expect(launcher(root, ["allow_once"])).toMatchObject({ status: 0, stdout: expect.stringContaining("reset --hard") });
  expect(send(root, RESET).status).toBe(0);
});
