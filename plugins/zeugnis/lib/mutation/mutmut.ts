/** Drives mutmut 3. Its plain tests are pytest's, under the Python that mutmut itself runs in. */
import { spawnSync } from "node:child_process";
import { exists, peek, statOf } from "#kit/fs/files.ts";
import { realPath } from "#kit/fs/real_path.ts";
import { Refusal } from "#kit/util/errors.ts";
import { dirname, join, resolve } from "#kit/util/path.ts";
import type { Adapter, Workspace } from "./adapter.ts";
import { GENERATED, outputsOf, progressOf, readOutput } from "./mutmut_output.ts";
import { pytestArguments, writeSettings } from "./mutmut_settings.ts";
import { isIn } from "../languages/language.ts";

const INSTALL = "Install it beside the project's own packages: python -m pip install 'mutmut>=3.6,<4'";
const VERSION_TIMEOUT_MS = 20_000;
/** Where mutmut looks for modules. */
const IMPORT_ROOTS = ["source", "src", "."];

type ProjectAndEnv = Pick<Workspace, "root" | "env">;

function program({ root, env }: ProjectAndEnv): string {
  const environments = [env.VIRTUAL_ENV, join(root, ".venv"), join(root, "venv")];
  const folders = [...environments.map((each) => each && join(each, "bin")), ...env.PATH?.split(":") ?? []];
  const named = env.ZEUGNIS_MUTMUT;
  const candidates = named?.includes("/")
    ? [resolve(root, named)]
    : folders.flatMap((folder) => folder ? [resolve(root, folder, named || "mutmut")] : []);
  const found = candidates.find((path) => statOf(path)?.isFile());
  if (found) return found;
  throw new Refusal(`${named ? `ZEUGNIS_MUTMUT names ${named}, which is not there` : "mutmut is missing"}. ${INSTALL}`);
}

function python(place: ProjectAndEnv): string {
  const mutmut = realPath(program(place));
  const named = /^#!(\/\S*\/python[\d.]*)\s/.exec(peek(mutmut) ?? "")?.[1];
  return [named, join(dirname(mutmut), "python")].find((path) => path && exists(path)) ?? "python3";
}

export const mutmut: Adapter = {
  name: "mutmut",
  mutates: (file) => isIn("py", file),
  locate(workspace) {
    if (workspace.shard.testCommand) {
      throw new Refusal("mutmut runs pytest itself, so Python files take no --test-command. Select tests with --test.");
    }
    // `mutmut --version` crashes in a project whose source folder it cannot guess.
    const ask = "import importlib.metadata as m; print(m.version('mutmut'))";
    const { stdout } = spawnSync(python(workspace), ["-B", "-c", ask], {
      cwd: "/",
      env: workspace.env,
      encoding: "utf8",
      timeout: VERSION_TIMEOUT_MS,
    });
    const version = /^\d\S*/.exec(stdout ?? "")?.[0];
    if (version && !version.startsWith("3.")) throw new Refusal(`mutmut ${version} is not mutmut 3. ${INSTALL}`);
    return version ?? "unknown";
  },
  configure: ({ copy, shard }) => writeSettings(copy, shard),
  hasRun: (copy) => exists(join(copy, GENERATED)),
  command: (workspace, workers) => ({
    argv: [program(workspace), "run", "--max-children", String(workers)],
    env: { PYTHONDONTWRITEBYTECODE: "1" },
  }),
  progress: progressOf,
  read: readOutput,
  outputs: outputsOf,
  testCommand: (workspace, tests) => ({
    // A mutant that breaks an import then gives exit 1, like any other failure.
    argv: [
      python(workspace),
      "-m",
      "pytest",
      "-x",
      "-q",
      "--rootdir=.",
      "--continue-on-collection-errors",
      ...pytestArguments(workspace.copy, tests),
    ],
    env: {
      // Ahead of an editable install, which leads to the user's unmutated tree.
      PYTHONPATH: [...IMPORT_ROOTS.map((folder) => join(workspace.copy, folder)), workspace.env.PYTHONPATH].filter(
        Boolean,
      )
        .join(":"),
      // Python would take a mutant of the same size, written within a second, for the file that it has compiled.
      PYTHONDONTWRITEBYTECODE: "1",
    },
  }),
};
