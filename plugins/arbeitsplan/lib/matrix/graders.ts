/** Grades a reply, and the folder that the call left behind. */
import { runInNewContext } from "node:vm";
import { type RunOptions, runWithTimeout } from "#kit/process/run_with_timeout.ts";
import { excerpt } from "#kit/util/quote.ts";
import type { Grader } from "./file.ts";

const REGEX_MS = 2000;
/** The shell's codes for a program that is not executable, and not found. */
const NOT_STARTED = [126, 127];

export interface Grade {
  outcome: "PASS" | "FAIL" | "UNMEASURED";
  reason?: string;
}

const verdict = (passed: boolean, reason: string): Grade => passed ? { outcome: "PASS" } : { outcome: "FAIL", reason };

async function runCheck(check: string, box: RunOptions): Promise<Grade> {
  const { exit, failure, stdout, stderr } = await runWithTimeout(["/bin/sh", "-c", check], box);
  const output = excerpt(stdout + stderr, Infinity).trim().slice(-200);
  const reason = `the check "${check}" ended with ${exit === undefined ? failure ?? "a timeout" : `exit ${exit}`}`;
  const told = output ? `${reason}: ${output}` : reason;
  if (exit === undefined || NOT_STARTED.includes(exit)) return { outcome: "UNMEASURED", reason: told };
  return verdict(exit === 0, told);
}

function matchRegex(pattern: RegExp, reply: string): Grade {
  try {
    const matched = runInNewContext("pattern.test(reply)", { pattern, reply }, { timeout: REGEX_MS });
    return verdict(matched, `the reply does not match ${pattern}`);
  } catch {
    return { outcome: "UNMEASURED", reason: `${pattern} did not finish within ${REGEX_MS} ms` };
  }
}

function gradeText({ contains, notContains, equals, regex, ignoreCase }: Grader, reply: string): Grade {
  const fold = (text: string): string => (ignoreCase ? text.toLowerCase() : text).normalize();
  if (regex) return matchRegex(new RegExp(regex, ignoreCase ? "im" : "m"), reply);
  if (contains) return verdict(fold(reply).includes(fold(contains)), `the reply lacks "${contains}"`);
  if (notContains) return verdict(!fold(reply).includes(fold(notContains)), `the reply has "${notContains}"`);
  return verdict(fold(reply).trim() === fold(equals!).trim(), `the reply is not "${equals}"`);
}

/** The first grader that does not pass decides. */
export async function grade(graders: Grader[], reply: string, box: RunOptions): Promise<Grade> {
  for (const grader of graders) {
    const { outcome, reason } = grader.check ? await runCheck(grader.check, box) : gradeText(grader, reply);
    if (reason) return { outcome, reason: excerpt(reason, 600) };
  }
  return { outcome: "PASS" };
}
