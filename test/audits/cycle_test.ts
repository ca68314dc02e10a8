// A fixing cycle on real audits, within the default bounds.
import { expect, test } from "vitest";
import { script as agentic } from "../../plugins/zeugnis/scripts/agentic_reliability.ts";
import { script as assertion } from "../../plugins/zeugnis/scripts/assertion_audit.ts";
import { script as contract } from "../../plugins/zeugnis/scripts/contract_drift.ts";
import { script as engine } from "../../plugins/zeugnis/scripts/cycle_engine.ts";
import { script as dependency } from "../../plugins/zeugnis/scripts/dependency_audit.ts";
import { script as status } from "../../plugins/zeugnis/scripts/zeugnis_status.ts";
import { newRepository, read, write } from "../support/projects.ts";
import { call, folderWith } from "./projects.ts";

const AUDITS = {
  dependency_audit: [dependency, "--offline"],
  contract_drift: [contract],
  agentic_reliability: [agentic],
  assertion_audit: [assertion],
};
const MISTAKES = {
  "requirements.txt": ["reqeusts\n", "requests\n"],
  "get.py": ["import reqeusts\n", "import requests\n"],
  "fee.py": ["a", "cents"].map((name) => `def fee(cents):\n    """:param ${name}: How much."""\n    return cents\n`),
  ".claude/agents/r.md": ["Read, Edit", "Read"].map((tools) =>
    `---\nname: r\ntools: ${tools}\n---\nYou are a read-only reviewer.\n`
  ),
};
const flawed = () =>
  newRepository(undefined, Object.fromEntries(Object.entries(MISTAKES).map(([file, [text]]) => [file, text])));

/** Audits, and mends each file that the worklist names. With `looksAgain`, it does so until the list is empty. */
async function pass(root, domain, looksAgain = true) {
  const [script, ...options] = AUDITS[domain];
  await call(script, root, ...options);
  const outcomes = [];
  do {
    const { todo } = await call(
      engine,
      root,
      "worklist",
      ".",
      "--domain",
      domain,
      ...outcomes.length ? ["--recheck"] : [],
    );
    if (!todo.length) break;
    for (const { findingId, evidence } of todo) {
      const [file] = evidence.split(":");
      write(root, { [file]: MISTAKES[file][1] });
      outcomes.push({ findingId, outcome: "fixed" });
    }
  } while (looksAgain);
  const file = `${folderWith({ "pass.json": JSON.stringify({ domain, mode: "fix", outcomes }) })}/pass.json`;
  return call(engine, root, "record-pass-result", ".", "--pass-json", file);
}

test("with fixes in three audits, it converges within five passes", async () => {
  const root = flawed();
  let result = { ...await call(engine, root, "start", ".", "--mode", "fix"), shouldContinue: true };
  while (result.shouldContinue) result = await pass(root, (await call(engine, root, "plan-next-pass", ".")).domain);
  expect(result).toMatchObject({ state: "converged", totalPasses: 4 });
  expect(Object.values(JSON.parse(read(root, "analysis/zeugnis/ledger.json")).findings).map(({ status }) => status))
    .toEqual(Array(4).fill("closed"));
});

test("a corrected requirement that leaves its import behind is not fixed", async () => {
  const root = flawed();
  await call(engine, root, "start", ".", "--mode", "fix");
  expect(await pass(root, "dependency_audit", false)).toMatchObject({
    closed: 0,
    notFixed: [{ why: expect.stringContaining("get.py:1") }],
  });
  expect(await pass(root, "dependency_audit")).toMatchObject({ closed: 2, notFixed: [] });
});

test("an audit is stale once a file has changed, committed or not", async () => {
  const root = flawed();
  await call(contract, root);
  const state = async () => (await call(status, root, "--json")).audits[1].state;
  expect(await state()).toBe("fresh");
  await new Promise((resolve) => setTimeout(resolve, 20));
  write(root, { "fee.py": MISTAKES["fee.py"][1] });
  expect(await state()).toBe("stale");
});
