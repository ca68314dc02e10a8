/** A rule's `dependency`: a package that an edit of a manifest, or a package manager, would newly bring in. */
import { isKnown, parseOptions, type Run } from "#kit/activity.ts";
import { entriesOf, peek } from "#kit/fs/files.ts";
import { join } from "#kit/util/path.ts";
import type { FileChange } from "../changes/file_change.ts";
import { declaredIn, isManifest } from "../changes/manifests.ts";
import { globMatches } from "./commands.ts";
import type { FileOutcome } from "./findings.ts";
import { list, type Rule } from "./rules.ts";

/** The commands that add the packages which follow them. */
const ADDS =
  /^(?:(?:npm|pnpm|bun) (?:add|install|i)|yarn (?:workspace \S+ )?add|(?:deno|cargo|uv|poetry|pdm|rye|pixi|bundle) add|(?:uv pip|pip[\d.]*|pipenv|gem) install|go get|composer require|dotnet add (?:\S+ )?package) /;
const VALUED = "-r --requirement -c --constraint -e --editable -i --index-url --extra-index-url --index -t --target " +
  "--registry --prefix -C --dir --cwd --filter -F --features --workspace -p --package --python --group -G --optional " +
  "--extra --path --git --branch --tag --rev --rename -v --version --source " +
  "--loglevel --reporter --omit --include --only --save-prefix --install-strategy --before --cache --cache-dir " +
  "--cache-folder --store-dir --network-timeout --timeout --retries --proxy --cert --trusted-host --find-links " +
  "--only-binary --no-binary --upgrade-strategy --progress-bar --platform --python-version --root --log --config " +
  "--config-settings --manifest-path --directory --project --framework";
/** Environments come with these, so to upgrade one adds nothing. */
const INSTALLERS = /^(?:pip|setuptools|wheel)$/;

const plain = (name: string): string => name.toLowerCase().replace(/[_.]/g, "-");

function outcomeFor(rule: Rule, names: string[]): FileOutcome {
  const isAmong = (patterns: Rule["dependency"], name: string): boolean =>
    list(patterns).some((pattern) => globMatches(plain(pattern), plain(name)));
  const name = names.find((each) => isAmong(rule.dependency ?? "*", each) && !isAmong(rule.unless_dependency, each));
  return name
    ? { why: `it adds the dependency ${name}` }
    : { unfit: rule.dependency ? "dependency" : "unless_dependency" };
}

const namesIn = (path: string, text: string): string[] | undefined => declaredIn(path, text)?.map(([name]) => name);

export function manifestOutcome(rule: Rule, { path, texts }: FileChange): FileOutcome {
  if (!isManifest(path)) return outcomeFor(rule, []);
  const known = texts();
  const [before, after] = known && !known.arePartial ? [namesIn(path, known.before), namesIn(path, known.after)] : [];
  return before && after ? outcomeFor(rule, after.filter((name) => !before.includes(name))) : { isUnknown: true };
}

/** A package that a manifest in the run's folder has already is not new. */
export function installOutcome(rule: Rule, { program, args, cwd }: Run): FileOutcome {
  const options = parseOptions(args, program === "npm" ? `${VALUED} -w` : VALUED);
  const words = ADDS.exec(`${[program, ...options.operands].join(" ")} `)?.[0].trim().split(" ");
  if (!words || options.has("-g", "--global", "--dry-run", "--help", "-h")) return outcomeFor(rule, []);
  const manifests = (isKnown(cwd) ? entriesOf(cwd) : []).map(({ name }) => join(cwd, name)).filter(isManifest);
  const present = manifests.flatMap((path) => namesIn(path, peek(path) ?? "") ?? []).map(plain);
  const names = options.operands.slice(words.length - 1).filter((word) => isKnown(word) && !/^[./~]/.test(word))
    .map((word) => word.replace(/^(?:npm|jsr):/, "").replace(/(?<=.)[@[<>=!~:;^ ].*/s, ""));
  const isNew = (name: string): boolean =>
    /[a-z]/i.test(name) && !present.includes(plain(name)) &&
    !(words.some((word) => word.startsWith("pip")) && INSTALLERS.test(name));
  return outcomeFor(rule, names.filter(isNew));
}
