/** Groups files by the nearest manifest, so that a schema is held only against the code that may serve it. */
import { dirname } from "#kit/util/path.ts";
import type { Repo } from "../languages/repo.ts";
import { addTo } from "./drift.ts";
import { isIn } from "../languages/language.ts";

const MANIFEST = /(?:^|\/)(?:package\.json|pyproject\.toml|setup\.py|requirements\.txt)$/;
export const TEST = /(?:^|\/)(?:(?:__)?(?:tests?|mocks?)(?:__)?\/|test_)|[._](?:test|spec)\.(?:[cm]?[jt]sx?|py)$/;

export const isCode = (file: string): boolean => isIn("js", file) || isIn("py", file);

/** The files of each service that has a target. Tests are left out, as their schemas and handlers are partial. */
export function servicesOf(repo: Repo): string[][] {
  const homes = new Set(repo.files.filter((file) => MANIFEST.test(file)).map((file) => dirname(file)));
  const services = new Map<string, string[]>();
  for (const file of repo.files.filter((each) => !TEST.test(each))) {
    let home = dirname(file);
    while (home !== "." && !homes.has(home)) home = dirname(home);
    addTo(services, home, file);
  }
  const targets = new Set(repo.targets);
  return [...services.values()].filter((files) => files.some((file) => targets.has(file)));
}
