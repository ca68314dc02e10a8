/** `install --import-from`: works an old harness's settings into the tree that is about to be installed. It only reads. */
import { Buffer } from "node:buffer";
import { isDeepStrictEqual } from "node:util";
import { setJson } from "#kit/formats/json_edit.ts";
import { parse } from "#kit/formats/jsonc.ts";
import { decode } from "#kit/fs/files.ts";
import { realPath } from "#kit/fs/real_path.ts";
import type { Manifest } from "#kit/install/manifest.ts";
import { isInstalledAt } from "#kit/project/project.ts";
import { messageOf, Refusal } from "#kit/util/errors.ts";
import { contentHash } from "#kit/util/hash.ts";
import { join } from "#kit/util/path.ts";
import { excerpt, shellLine } from "#kit/util/quote.ts";
import { findSecrets } from "#kit/util/secrets.ts";
import type { Tree } from "../build/dist.ts";
import { importHooks } from "./hooks.ts";
import { isOldHarness, OldHarness, shownName } from "./old_harness.ts";
import { importSettings, type Translation } from "./settings.ts";

const MAX_SHOWN_VALUE = 400;

/** The install that is about to be written. */
interface Target {
  tree: Tree;
  manifest: Manifest;
}

export interface ImportReport {
  folder: string;
  carried: string[];
  skipped: string[];
}

/** Riegel needs the name `harness/`, and moves nobody's folder unasked. */
export function refuseOldHarness(root: string): void {
  const [harness, aside] = [join(root, "harness"), join(root, "harness-old")];
  if (isInstalledAt(root) || !isOldHarness(harness)) return;
  throw new Refusal(
    `${harness} is an older harness, and Riegel needs its place. Close Claude Code there, run ` +
      `\`${shellLine(["mv", harness, aside])}\`, and install with \`${shellLine(["--import-from", aside])}\``,
  );
}

/** Masking errs on the safe side, and would also hide the variable's name in `token_env`. */
const shownValue = (json: string): string =>
  json.length > MAX_SHOWN_VALUE || findSecrets(json)[0] ? excerpt(json, MAX_SHOWN_VALUE) : json;

function valueAt(tree: Tree, file: string, path: string[]): unknown {
  try {
    // An edit makes an object of a file that has only comments.
    const top = parse(setJson(decode(tree.get(file) ?? Buffer.from("")), ["absent"], undefined));
    return path.reduce(
      (value, key) => Object.hasOwn(Object(value), key) ? Object(value)[key] : undefined,
      top as unknown,
    );
  } catch (error) {
    throw new Refusal(`${file}: ${messageOf(error)}`);
  }
}

/** Lists are added to. A value that the project has already changed from its default stays. */
function translationInto({ tree, manifest }: Target, defaults: Tree, report: ImportReport): Translation {
  const fileOf = (name: string): string => `harness/data/${name}.jsonc`;
  const line = (name: string, path: string[], value: unknown): string =>
    `${name}.jsonc: ${shownName(path.join("."))} = ${shownValue(JSON.stringify(value))}`;
  const write = (name: string, path: string[], value: unknown): void => {
    const file = fileOf(name);
    const before = tree.get(file);
    const after = Buffer.from(setJson(decode(before ?? defaults.get(file)!), path, value));
    tree.set(file, after);
    // The installer vouches for its own edit, but not for an earlier one in the same file.
    if (before && manifest.files[file] === contentHash(before)) manifest.files[file] = contentHash(after);
    report.carried.push(line(name, path, value));
  };
  return {
    skip: (text) => void report.skipped.push(text),
    set(name, path, value): void {
      if (value === undefined) return;
      const present = valueAt(tree, fileOf(name), path);
      if (isDeepStrictEqual(present, value)) return;
      if (present === undefined || isDeepStrictEqual(present, valueAt(defaults, fileOf(name), path))) {
        write(name, path, value);
      } else report.skipped.push(`${line(name, path, value)}: the project has its own value there, which stays`);
    },
    add(name, path, items = []): void {
      const present = [valueAt(tree, fileOf(name), path) ?? []].flat();
      const added = [...new Set(items)].filter((item) => !present.includes(item));
      if (added.length) write(name, path, [...present, ...added]);
    },
  };
}

function hookTiers(tree: Tree): Map<string, string> {
  return new Map([...tree.keys()].flatMap((path) => {
    const [, tier, name] = /\/hooks\/(compliance|nudge|telemetry)\/(\w+)(?<!_selftest)\.[jt]s$/.exec(path) ?? [];
    return name ? [[name, tier]] : [];
  }));
}

/** `defaults` is the tree as it was before the project's own settings went in. */
export function importInto(next: Target, defaults: Tree, from: string, mayChooseProfile: boolean): ImportReport {
  const old = new OldHarness(realPath(from));
  const report: ImportReport = { folder: old.folder, carried: [], skipped: [] };
  const translation = translationInto(next, defaults, report);
  try {
    importHooks(old, hookTiers(next.tree), translation);
    importSettings(old, translation, mayChooseProfile);
  } catch (error) {
    if (!(error instanceof Refusal) || error.message.startsWith("harness/")) throw error;
    throw new Refusal(`${old.folder}/${error.message}`);
  }
  report.skipped.push(...old.remainder());
  if (valueAt(next.tree, "harness/data/project.jsonc", ["profile"]) !== "team") {
    report.skipped.push("blocking at hard stages: under the profile solo the gate only advises; see --profile team");
  }
  return report;
}

export function importLines({ folder, carried, skipped }: ImportReport, dry: boolean): string[] {
  const listed = (lines: string[]): string[] => lines.map((line) => `  ${line}`);
  return [
    "",
    `${dry ? "Would import" : "Imported"} from ${folder}, which stays as it is:`,
    ...listed(carried.length ? carried : ["nothing that differs from the project's settings"]),
    ...skipped.length ? ["", "Not carried over:", ...listed(skipped)] : [],
  ];
}
