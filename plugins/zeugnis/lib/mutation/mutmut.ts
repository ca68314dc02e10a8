/** Drives mutmut 3. Its plain tests are pytest's, under the Python that mutmut itself runs in. */
import { spawnSync } from "node:child_process";
import { Refusal } from "#kit/errors.ts";
import { exists, peek, statOf } from "#kit/files.ts";
import { dirname, join, resolve } from "#kit/path.ts";
import { physical } from "#kit/places.ts";
import type { Adapter, Site } from "./adapter.ts";
import { GENERATED, outputsOf, progressOf, readOutput } from "./mutmut_output.ts";
import { pytestArguments, writeSettings } from "./mutmut_settings.ts";

const INSTALL = "Install it beside the project's own packages: python -m pip install 'mutmut>=3.6,<4'";
const VERSION_TIMEOUT_MS = 20_000;
/** Where mutmut looks for modules. */
const IMPORT_ROOTS = ["source", "src", "."];

type Place = Pick<Site, "root" | "env">;

function program({ root, env }: Place): string {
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

function python(place: Place): string {
  const mutmut = physical(program(place));
  const named = /^#!(\/\S*\/python[\d.]*)\s/.exec(peek(mutmut) ?? "")?.[1];
  return [named, join(dirname(mutmut), "python")].find((path) => path && exists(path)) ?? "python3";
}

export const mutmut: Adapter = {
  name: "mutmut",
  mutates: (file) => file.endsWith(".py"),
  locate(site) {
    if (site.shard.testCommand) {
      throw new Refusal("mutmut runs pytest itself, so Python files take no --test-command. Select tests with --test.");
    }
    // `mutmut --version` crashes in a project whose source folder it cannot guess.
    const ask = "import importlib.metadata as m; print(m.version('mutmut'))";
    const { stdout } = spawnSync(python(site), ["-B", "-c", ask], {
      cwd: "/",
      env: site.env,
      encoding: "utf8",
      timeout: VERSION_TIMEOUT_MS,
    });
    const version = /^\d\S*/.exec(stdout ?? "")?.[0];
    if (version && !version.startsWith("3.")) throw new Refusal(`mutmut ${version} is not mutmut 3. ${INSTALL}`);
    return version ?? "unknown";
  },
  configure: ({ copy, shard }) => writeSettings(copy, shard),
  hasRun: (copy) => exists(join(copy, GENERATED)),
  command: (site, workers) => ({
    argv: [program(site), "run", "--max-children", String(workers)],
    env: { PYTHONDONTWRITEBYTECODE: "1" },
  }),
  progress: progressOf,
  read: readOutput,
  outputs: outputsOf,
  testCommand: (site, tests) => ({
    // A mutant that breaks an import then gives exit 1, like any other failure.
    argv: [
      python(site),
      "-m",
      "pytest",
      "-x",
      "-q",
      "--rootdir=.",
      "--continue-on-collection-errors",
      ...pytestArguments(site.copy, tests),
    ],
    env: {
      // Ahead of an editable install, which leads to the user's unmutated tree.
      PYTHONPATH: [...IMPORT_ROOTS.map((folder) => join(site.copy, folder)), site.env.PYTHONPATH].filter(Boolean)
        .join(":"),
      // Python would take a mutant of the same size, written within a second, for the file that it has compiled.
      PYTHONDONTWRITEBYTECODE: "1",
    },
  }),
};
