/** Tells a run of a test runner from other programs. */
import type { Run } from "#kit/activity.ts";

const RUNNERS = "vitest jest mocha ava jasmine pytest py.test unittest tox nox rspec phpunit ctest bats gotestsum"
  .split(" ");
/** These run tests when given a task of that name. */
const TOOLS =
  "npm pnpm yarn bun deno cargo go make just task mvn mvnw gradle gradlew dotnet mix swift rake rails composer bazel sbt flutter dart zig playwright hatch"
    .split(" ");
const BEFORE_A_TASK = ["run", "run-script", "task", "clean", "exec"];
const VALUED = ["-C", "--prefix", "-w", "--workspace", "--filter", "--cwd", "--dir"];

/** A name from the tables above, and never the command's own text. */
export function runnerOf({ program, args }: Run): string | undefined {
  if (args.some((arg) => ["--help", "--version", "--collect-only"].includes(arg))) return undefined;
  const name = program.startsWith("python") && args.includes("-m") ? args[args.indexOf("-m") + 1] : program;
  if (RUNNERS.includes(name)) return name;
  if (program === "node" && args.includes("--test")) return "node --test";
  if (program === "cypress" && args[0] === "run") return program;
  const task =
    args.find((arg, index) =>
      !/^[-+]/.test(arg) && !BEFORE_A_TASK.includes(arg) && !VALUED.includes(args[index - 1])
    ) ?? "";
  const tests = /^(?:tests?|nextest)(?:$|[:_-])/.test(task) ||
    ["npm t", "make check", "mvn verify"].includes(`${program} ${task}`);
  return TOOLS.includes(program) && tests ? `${program} test` : undefined;
}
