/** Runs selftests, each in a process of its own. */
import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import process from "node:process";
import { command, runScriptIfMain } from "#kit/cli/command.ts";
import { harnessOf } from "#kit/engine/registry.ts";
import { filesBelow, statOf } from "#kit/fs/files.ts";
import { LAYOUT, layoutAt } from "#kit/project/layout.ts";
import { isInstalledAt } from "#kit/project/project.ts";
import { unknownName } from "#kit/util/did_you_mean.ts";
import { UsageError } from "#kit/util/errors.ts";
import { basename, join } from "#kit/util/path.ts";

const TIMEOUT_MS = 300_000;

const nameOf = (path: string): string => basename(path).replace(/_selftest\.[jt]s$/, "");

function runtimeFor(path: string): string[] {
  if ("Deno" in globalThis) return ["run", "-A"];
  return path.endsWith(".ts") ? [createRequire(path).resolve("tsx/cli")] : [];
}

function runOne(path: string, args: string[]): Promise<{ ok: boolean; output: string }> {
  const child = spawn(process.execPath, [...runtimeFor(path), path, ...args], {
    // tsx and Deno take their settings from the current folder, and the project's own must not apply.
    cwd: harnessOf(import.meta),
    stdio: ["ignore", "pipe", "pipe"],
    timeout: TIMEOUT_MS,
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => output += chunk);
  return new Promise((done) => {
    child.on("error", (error) => done({ ok: false, output: error.message }));
    child.on("close", (code) => done({ ok: code === 0, output: output.trim() }));
  });
}

/** One that ends without its count has not passed, whatever its exit code. */
export function tally(ok: boolean, output: string): { passed: number; failed: number } {
  const [, passed = 0, failed = 1] = /^(\d+) passed, (\d+) failed$/m.exec(output) ?? [];
  return { passed: Number(passed), failed: Math.max(Number(failed), ok ? 0 : 1) };
}

export const script = command({
  summary: "Runs all selftests, or the named ones. In an installed project the sabotages are left out.",
  operands: "[name...]",
  async run({ operands, print }): Promise<number> {
    const root = join(harnessOf(import.meta), "..");
    const installed = isInstalledAt(root);
    const all = (installed ? [LAYOUT.code] : ["scripts", LAYOUT.code, "plugins"]).flatMap((top) =>
      filesBelow(join(root, top), (path) => path === "node_modules" || path === "local").filter((path) =>
        /_selftest\.[jt]s$/.test(path)
      )
        .map((path) => join(root, top, path))
    );
    const wanted = operands.map((name) => name.replace(/_selftest$/, ""));
    const unknown = wanted.find((name) => !all.map(nameOf).includes(name));
    if (unknown !== undefined && statOf(join(layoutAt(root).ownGuards, `${unknown}_selftest.ts`))) {
      throw new UsageError(`${unknown} is a guard of your own, whose selftest \`riegel build_local\` runs`);
    }
    if (unknown !== undefined) throw new UsageError(unknownName("selftest", unknown, all.map(nameOf)));
    const queue = all.filter((path) => wanted.length === 0 || wanted.includes(nameOf(path)));
    let passed = 0, failed = 0;
    await Promise.all(Array.from({ length: availableParallelism() }, async () => {
      for (let path = queue.shift(); path; path = queue.shift()) {
        const { ok, output } = await runOne(path, installed ? ["--no-sabotage"] : []);
        const counts = tally(ok, output);
        passed += counts.passed;
        failed += counts.failed;
        print(
          counts.failed
            ? `FAIL  ${nameOf(path)}\n${output.replace(/^/gm, "      ")}`
            : `ok    ${nameOf(path)} (${counts.passed})`,
        );
      }
    }));
    print(`${passed} passed, ${failed} failed`);
    return failed || passed === 0 ? 1 : 0;
  },
});

runScriptIfMain(import.meta, script);
