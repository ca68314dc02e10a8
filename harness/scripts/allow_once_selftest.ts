import assert from "node:assert/strict";
import type { Call } from "#kit/engine/call.ts";
import { CODE_LENGTH } from "#kit/engine/decision.ts";
import { fingerprintOf, grantFor } from "#kit/engine/grants.ts";
import { sampleCall } from "#kit/hosts/hosts.ts";
import { projectAt } from "#kit/project/project.ts";
import { appendTrace, readTraceFile, traceFiles } from "#kit/project/trace.ts";
import { scratchProject } from "#kit/testing/scratch.ts";
import { selftest } from "#kit/testing/selftest.ts";
import { runningCalls } from "#kit/project/open_calls.ts";
import { script } from "./allow_once.ts";

const REFUSED = "git reset --hard";

function denied() {
  const scratch = scratchProject();
  const project = projectAt(scratch.root);
  const callOf = (command: string): Call => sampleCall({ command }, project, scratch.env);
  const fingerprint = fingerprintOf(callOf(REFUSED));
  const code = fingerprint.slice(0, CODE_LENGTH);
  appendTrace(project, { actor: "a", event: "gate_block", tool: "Bash", target: REFUSED, code, fingerprint });
  const isGranted = (command = REFUSED): boolean => !!grantFor(callOf(command), fingerprintOf(callOf(command)));
  return { scratch, project, code, isGranted };
}

selftest(import.meta, {
  async "grants that call and no other, shows it and traces it"() {
    const { scratch, project, code, isGranted } = denied();
    assert.match((await scratch.run(script, ` ${code.toUpperCase()} `)).out, /git reset --hard/);
    assert.deepEqual([isGranted(), isGranted(`${REFUSED} HEAD^`)], [true, false]);
    assert.equal(readTraceFile(traceFiles(project)[0]).records.at(-1)?.event, "grant_written");
  },
  async "refuses a code that no denial has"() {
    assert.match((await denied().scratch.run(script, "00000000")).err, /no recent denial/);
  },
  async "refuses a code that two calls share"() {
    const { scratch, project, code, isGranted } = denied();
    appendTrace(project, { actor: "a", event: "gate_block", code, fingerprint: `${code}ff` });
    assert.match((await scratch.run(script, code)).err, /two different calls/);
    assert.equal(isGranted(), false);
  },
  async "needs no code for the only pending denial, however often it was denied, and then has none pending"() {
    const { scratch, project, code, isGranted } = denied();
    const { fingerprint } = readTraceFile(traceFiles(project)[0]).records[0];
    appendTrace(project, { actor: "a", event: "gate_block", target: REFUSED, code, fingerprint });
    appendTrace(project, { actor: "a", event: "gate_ask", code: "11111111", fingerprint: "1" });
    appendTrace(project, {
      actor: "a",
      event: "gate_block",
      hook: "human_only_guard",
      code: "22222222",
      fingerprint: "2",
    });
    assert.match((await scratch.run(script)).out, /git reset --hard/);
    assert.equal(isGranted(), true);
    assert.match((await scratch.run(script)).err, /no denial .* is pending/);
  },
  async "lists several pending denials, and grants none"() {
    const { scratch, project, code, isGranted } = denied();
    appendTrace(project, { actor: "a", event: "gate_block", target: "rm -rf ~", code: "11111111", fingerprint: "1" });
    const answer = await scratch.run(script);
    assert.match(answer.err, new RegExp(`11111111 .*rm -rf ~\\n  ${code} .*git reset --hard`));
    assert.deepEqual([answer.code, isGranted()], [2, false]);
  },
  async "takes at most one code, a well-formed one"() {
    const { scratch, code } = denied();
    for (const args of [["../x"], [code, code]]) assert.equal((await scratch.run(script, ...args)).code, 2);
  },
  async "refuses inside an agent's running call"() {
    const { scratch, project, code, isGranted } = denied();
    runningCalls.replace(project, "call", { v: 1, session: "s", trace: { count: 0, size: 0 } });
    scratch.env.CLAUDE_CODE_SESSION_ID = "s";
    assert.match((await scratch.run(script, code)).err, /Only a human/);
    assert.equal(isGranted(), false);
  },
});
