/** Finds the file behind a Python import: in the project, or in its virtual environment. */
import { dirname, join } from "#kit/util/path.ts";
import { NEEDS_LATER_PYTHON, STANDARD } from "../languages/python_standard.ts";
import type { Repo } from "../languages/repo.ts";
import { foldersAround, type Resolution, UNKNOWN } from "./resolution.ts";

/** A folder of one of these names is the project's, even without an `__init__.py`. */
const OWN_FOLDER = /^(?:src|app|backend)$/;

/** What `names` lead to below a folder. A folder without an `__init__.py` is given by the one that it could have. */
export function moduleBelow(repo: Repo, folder: string, names: string[]): Resolution {
  const isInstalled = folder.includes("site-packages");
  let file = join(folder, "__init__.py");
  for (const [index, name] of names.entries()) {
    const [here, path] = [dirname(file), join(dirname(file), name)];
    const init = repo.text(join(here, "__init__.py"));
    if (repo.has(`${path}/__init__.py`)) file = `${path}/__init__.py`;
    else if (
      [...repo.entries(here)].some((each) => each.startsWith(`${name}.`) && /\.(?:pyi|pyx|so|pyd)$/.test(each))
    ) return UNKNOWN;
    else if (repo.has(`${path}.py`)) {
      return index < names.length - 1 ? UNKNOWN : { kind: "files", files: [`${path}.py`], isInstalled };
    } else if (repo.hasFolder(path)) file = `${path}/__init__.py`;
    else if (
      /__path__|sys\.(?:modules|meta_path)|declare_namespace/.test(init ?? "") || (isInstalled && init === undefined)
    ) return UNKNOWN;
    else return { kind: "missing", path, isInstalled };
  }
  return { kind: "files", files: [file], isInstalled };
}

export function pythonResolver(repo: Repo): (from: string, dotted: string) => Resolution {
  const sitesIn = repo.memo((folder) =>
    [".venv", "venv"].map((name) => join(folder, name, "lib")).filter((lib) => repo.hasFolder(dirname(lib)))
      .flatMap((lib) => [...repo.entries(lib)].map((name) => join(lib, name, "site-packages")))
  );
  const requirementsIn = repo.memo((folder) =>
    new Set(
      ["requirements.txt", "pyproject.toml", "setup.py"].flatMap((name) =>
        repo.text(join(folder, name))?.toLowerCase().match(/(?<=^\s*["']?|[[,]\s*["'])[\w-]+/gm) ?? []
      ),
    )
  );
  const needsLaterPython = repo.memo((folder) =>
    ["pyproject.toml", "setup.py", "setup.cfg"].some((name) =>
      NEEDS_LATER_PYTHON.test(repo.text(join(folder, name)) ?? "")
    )
  );
  return (from, dotted) => {
    const [, dots, rest] = /^(\.*)(.*)$/s.exec(dotted)!;
    const names = rest ? rest.split(".") : [];
    if (dots) {
      const folder = join(dirname(from), ...Array(dots.length - 1).fill(".."));
      return folder.startsWith("..") ? UNKNOWN : moduleBelow(repo, folder, names);
    }
    const [top] = names;
    if (top === "__main__") return UNKNOWN;
    const around = foldersAround(from);
    if (STANDARD.has(top)) {
      const mayDiffer = (folder: string): boolean =>
        needsLaterPython(folder) ||
        [folder, join(folder, "src")].some((each) =>
          repo.hasFolder(each) && (repo.has(join(each, `${top}.py`)) || repo.hasFolder(join(each, top)))
        );
      return around.some(mayDiffer) ? UNKNOWN : { kind: "standard", name: dotted };
    }
    const holds = (folder: string): boolean => repo.has(join(folder, top, "__init__.py"));
    const isRequired = around.some((folder) => requirementsIn(folder).has(top.toLowerCase()));
    const isSourceAPackage = (folder: string): boolean =>
      repo.has(join(folder, "src/__init__.py")) &&
      (isRequired || [...repo.entries(join(folder, "src"))].some((name) => /^[a-z].*\.py$/.test(name)));
    const roots = from.includes("site-packages")
      ? []
      : around.filter((folder) => folder === "." || !repo.has(join(folder, "__init__.py"))).flatMap((
        folder,
      ) => isSourceAPackage(folder) ? [folder] : [folder, join(folder, "src")]);
    const homes = [...new Set(roots)].filter((folder) =>
      repo.hasFolder(folder) &&
      (repo.hasFolder(join(folder, top))
        ? holds(folder) || OWN_FOLDER.test(top)
        : !isRequired && repo.has(join(folder, `${top}.py`)) && join(folder, `${top}.py`) !== from)
    );
    if (homes.length) {
      const movesPath = repo.text(from)!.includes("sys.path") && !holds(homes[0]);
      // A nearer folder of that name may be meant, as a namespace package.
      const isShadowed = around.some((folder) => folder.length > homes[0].length && repo.hasFolder(join(folder, top)));
      return homes.length > 1 || movesPath || isShadowed ? UNKNOWN : moduleBelow(repo, homes[0], names);
    }
    const site = around.flatMap(sitesIn).find((each) =>
      repo.hasFolder(join(each, top)) || repo.has(join(each, `${top}.py`))
    );
    return site ? moduleBelow(repo, site, names) : { kind: "not installed" };
  };
}
