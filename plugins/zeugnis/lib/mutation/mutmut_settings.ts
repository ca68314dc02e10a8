/** Points a copy's `[tool.mutmut]` at one shard. */
import { parse, stringify } from "smol-toml";
import { isObject } from "#kit/formats/schema.ts";
import { entriesOf, exists, filesBelow, readText, replaceFile } from "#kit/fs/files.ts";
import { messageOf, Unreadable } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import { PYTHON_TEST_FILE } from "../languages/test_files.ts";
import { COPY_MARKER } from "../marked_copy.ts";
import type { Shard } from "./adapter.ts";
import { GENERATED } from "./mutmut_output.ts";

type Table = Record<string, unknown>;

const list = (text: string): string[] => text.split("\n").map((line) => line.trim()).filter(Boolean);
const flag = (text: string): boolean => /^(?:1|t|true)$/i.test(text.trim());

/**
 * The project's own settings that still hold, and how each is read from setup.cfg. The others choose files, or hide
 * untested mutants as `mutate_only_covered_lines` does.
 */
const KEPT: Record<string, (text: string) => unknown> = {
  do_not_mutate_patterns: list,
  pytest_add_cli_args: list,
  pytest_add_cli_args_test_selection: list,
  type_check_command: list,
  max_stack_depth: Number,
  timeout_multiplier: Number,
  timeout_constant: Number,
  use_setproctitle: flag,
  debug: flag,
};

/** mutmut no longer looks at it once pyproject.toml has a section. */
function fromSetupCfg(copy: string): Table {
  const text = (readText(join(copy, "setup.cfg")) ?? "").replaceAll("\r", "").replace(/^[ \t]*[#;].*\n?/gm, "");
  const section = text.split(/^(?=\[)/m).find((part) => part.startsWith("[mutmut]")) ?? "";
  return Object.fromEntries(
    [...section.matchAll(/^(\w+)[ \t]*[=:](.*(?:\n+[ \t].*)*)/gm)].flatMap(([, name, value]) => {
      const key = name.toLowerCase();
      return Object.hasOwn(KEPT, key) ? [[key, KEPT[key](value.replaceAll("%%", "%"))]] : [];
    }),
  );
}

/** mutmut tests in a second copy, which holds only what it is told to take. It follows links, so packages stay out. */
function alsoCopied(copy: string, { files, tests }: Shard): string[] {
  const isNeeded = (name: string): boolean => [...files, ...tests].some((file) => file.startsWith(`${name}/`));
  const holdsPackages = (name: string): boolean =>
    name === "node_modules" || ["pyvenv.cfg", "node_modules"].some((sign) => exists(join(copy, name, sign)));
  return entriesOf(copy).map(({ name }) => name).filter((name) =>
    ![GENERATED, COPY_MARKER, ".git"].includes(name) && (isNeeded(name) || !holdsPackages(name))
  ).sort();
}

function settingsIn(copy: string): { project: Table; tool: Table; own: Table } {
  let project: Table;
  try {
    project = parse(readText(join(copy, "pyproject.toml")) ?? "");
  } catch (error) {
    throw new Unreadable(`pyproject.toml: ${messageOf(error)}`);
  }
  const tool: Table = isObject(project.tool) ? project.tool : {};
  return { project, tool, own: isObject(tool.mutmut) ? tool.mutmut : fromSetupCfg(copy) };
}

/** What mutmut would give pytest to run these files, or all of the project's choice. */
export function pytestArguments(copy: string, tests: string[]): string[] {
  const { own } = settingsIn(copy);
  const chosen = tests.length ? tests.map((file) => file.replace(/^-/, "./-")) : own.pytest_add_cli_args_test_selection;
  return [chosen ?? [], own.pytest_add_cli_args ?? []].flat().map(String);
}

const collectsModules = (copy: string): boolean =>
  ["pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini"].some((name) =>
    readText(join(copy, name))?.includes("--doctest-modules")
  );

export function writeSettings(copy: string, shard: Shard): void {
  const { project, tool, own } = settingsIn(copy);
  // With doctests pytest imports every module, and one such as docs/conf.py may put the unmutated code on the path.
  const selected = shard.testPaths.length
    ? shard.tests
    : collectsModules(copy) && !own.pytest_add_cli_args_test_selection
    ? filesBelow(copy, (path) => /(?:^|\/)(?:\.[^/]*|node_modules|venv)$/.test(path)).filter((file) =>
      PYTHON_TEST_FILE.test(file)
    )
    : [];
  const mutmut = {
    ...Object.fromEntries(Object.entries(own).filter(([key]) => Object.hasOwn(KEPT, key))),
    source_paths: shard.files,
    // Its name before 3.6.
    paths_to_mutate: shard.files,
    also_copy: alsoCopied(copy, shard),
    ...selected.length > 0 && { pytest_add_cli_args_test_selection: selected },
  };
  replaceFile(join(copy, "pyproject.toml"), `${stringify({ ...project, tool: { ...tool, mutmut } })}\n`);
}
