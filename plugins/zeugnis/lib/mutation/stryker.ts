/** Drives StrykerJS, with vitest, jest, a runner of the project's own or any test command. */
import process from "node:process";
import { JS_FILE } from "#kit/formats/js_ast.ts";
import { readDocument } from "#kit/formats/json_documents.ts";
import { isObject } from "#kit/formats/schema.ts";
import { exists, replaceFile } from "#kit/fs/files.ts";
import { Refusal, Unreadable } from "#kit/util/errors.ts";
import { dirname, join } from "#kit/util/path.ts";
import { shellLine } from "#kit/util/quote.ts";
import type { Adapter, Shard } from "./adapter.ts";
import { EVENTS, progressOf, readEvents, REPORTER } from "./stryker_output.ts";

const VERSION = "9.6.1";
const CORE = "@stryker-mutator/core";
const CONFIG_FILE = ".zeugnis-stryker.json";
const REPORTER_FILE = ".zeugnis-reporter.mjs";
const WORK_FOLDER = ".stryker-tmp";
const MAX_PATTERN_LENGTH = 30_000;
const INSTALLERS = [["pnpm-lock.yaml", "pnpm add"], ["yarn.lock", "yarn add"], ["bun.lock", "bun add"]];

type Options = Record<string, unknown>;

function objectIn(file: string): Options {
  const value = readDocument(file);
  if (!isObject(value)) throw new Unreadable(`${file}: expected an object`);
  return value;
}

const part = (value: unknown): Options => isObject(value) ? value : {};
const list = (value: unknown): unknown[] => Array.isArray(value) ? value : [];

function installed(folder: string, name: string): string | undefined {
  const path = join(folder, "node_modules", name);
  if (exists(join(path, "package.json"))) return path;
  return dirname(folder) === folder ? undefined : installed(dirname(folder), name);
}

/** How the project in `folder` runs its tests. `line` is a shell line with `{tests}`, if there is any. */
function setupOf(folder: string, shard: Shard): { runner: string; options: Options; line?: string } {
  const given = shard.toolConfig ? objectIn(join(folder, shard.toolConfig)) : {};
  const manifest = exists(join(folder, "package.json")) ? objectIn(join(folder, "package.json")) : {};
  const script = `${part(manifest.scripts).test ?? ""}`;
  const declared = { ...part(manifest.dependencies), ...part(manifest.devDependencies) };
  const hasScript = script !== "" && !script.includes("no test specified");
  const known = ["vitest", "jest"];
  const found = known.find((name) => new RegExp(`\\b${name}\\b`).test(script)) ?? known.find((name) => declared[name]);
  const ownLine = shard.testCommand ?? part(given.commandRunner).command as string | undefined;
  const runner = `${given.testRunner ?? (ownLine ? "command" : found ?? "command")}`;
  if (!known.includes(runner)) {
    return { runner, options: given, line: ownLine ?? (hasScript ? "npm test -- {tests}" : undefined) };
  }
  const configFile = part(given[runner]).configFile ?? /\s(?:--config|-c)[= ]\s*["']?([^\s"']+)/.exec(script)?.[1];
  const words = runner === "vitest" ? ["vitest", "run", "--coverage.enabled=false"] : ["jest", "--coverage=false"];
  const nodeFlag = script.includes("--experimental-vm-modules") ? ["--experimental-vm-modules"] : [];
  const line = (nodeFlag.length ? `NODE_OPTIONS=${nodeFlag} ` : "") +
    shellLine([...words, ...configFile ? [`--config=${configFile}`] : []]) +
    (runner === "jest" ? " {jest-tests}" : " {tests}");
  const options = { testRunnerNodeArgs: nodeFlag, ...given, [runner]: { configFile, ...part(given[runner]) } };
  return { runner, options, line: ownLine ?? line };
}

function withTests(line: string, tests: string[]): string {
  const files = shellLine(tests.map((file) => file[0] === "-" ? `./${file}` : file));
  // Without that option, jest reads each path as a regular expression.
  return line.replace(/\{(jest-)?tests\}/g, (_, jest) => jest && files ? `--runTestsByPath ${files}` : files);
}

/** Stryker turns backslashes into slashes, so a class is the only escape. */
const literal = (file: string): string => file.replace(/[[*?()]/g, "[$&]").replace(/[{},]|^!/g, "?");

export const stryker: Adapter = {
  name: "stryker",
  mutates: (file) => JS_FILE.test(file) && !/\.d\.[cm]?ts$/.test(file),

  locate({ root, shard }): string {
    const { runner, line } = setupOf(root, shard);
    const needed = [CORE, ...runner === "vitest" || runner === "jest" ? [`@stryker-mutator/${runner}-runner`] : []];
    const missing = needed.filter((name) => !installed(root, name));
    if (missing.length) {
      const installer = INSTALLERS.find(([lock]) => exists(join(root, lock)))?.[1] ?? "npm install";
      const packages = missing.map((name) => `${name}@${VERSION}`).join(" ");
      throw new Refusal(`StrykerJS is not fully installed in this project. Run: ${installer} -D ${packages}`);
    }
    if (!line) throw new Refusal(`${root} has no vitest, jest or "test" script. Name a command with --test-command.`);
    if (shard.tests.length && runner === "command" && !line.includes("{tests}")) {
      throw new Refusal("--test needs {tests} in the test command, where the files are to go");
    }
    return `${objectIn(join(installed(root, CORE)!, "package.json")).version ?? "unknown"}`;
  },

  configure({ root, copy, shard }): void {
    const { runner, options, line } = setupOf(copy, shard);
    const patterns = shard.files.map(literal);
    const mutated = patterns.length > 1 ? `{${patterns}}` : patterns[0];
    const own = runner === "vitest" || runner === "jest"
      ? installed(root, `@stryker-mutator/${runner}-runner`)
      : undefined;
    replaceFile(join(copy, REPORTER_FILE), REPORTER);
    const config = {
      disableTypeChecks: runner !== "vitest" && (mutated.length > MAX_PATTERN_LENGTH || mutated),
      ...runner === "command" ? {} : { testFiles: shard.tests.map(literal) },
      ...options,
      testRunner: runner,
      commandRunner: { command: withTests(line!, shard.tests) },
      // Stryker takes no range on a pattern; the lines are picked out afterwards then.
      mutate: shard.files.flatMap((file) =>
        literal(file) === file && shard.lines?.[file]?.map(([from, to]) => `${file}:${from}-${to}`) || literal(file)
      ),
      appendPlugins: [
        ...list(options.appendPlugins),
        ...own ? [join(own, "dist/src/index.js")] : [],
        `./${REPORTER_FILE}`,
      ],
      reporters: [...list(options.reporters), "zeugnis"],
      // The copy is the sandbox already.
      inPlace: true,
      tempDirName: WORK_FOLDER,
      incremental: false,
      allowConsoleColors: false,
      thresholds: { break: null },
    };
    replaceFile(join(copy, CONFIG_FILE), JSON.stringify(config, null, 2));
  },

  hasRun: (copy) => [EVENTS, WORK_FOLDER].some((name) => exists(join(copy, name))),

  command: ({ root }, workers) => ({
    argv: [
      process.versions.deno ? "node" : process.execPath,
      join(installed(root, CORE)!, "bin/stryker.js"),
      "run",
      CONFIG_FILE,
      `--concurrency=${workers}`,
    ],
  }),

  progress: progressOf,
  read: readEvents,
  outputs: () => [EVENTS],
  testCommand: ({ copy, shard }, tests) => ({ argv: ["sh", "-c", withTests(setupOf(copy, shard).line!, tests)] }),
};
