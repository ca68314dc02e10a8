/** Finds an older, YAML-configured harness and reads its settings, keeping count of the keys that nobody asked for. */
import { parseYaml } from "#kit/formats/yaml.ts";
import { entriesOf, exists, isFolder, readValidText } from "#kit/fs/files.ts";
import { MAX_SETTINGS_BYTES } from "#kit/project/settings.ts";
import { messageOf, Refusal } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import { excerpt } from "#kit/util/quote.ts";

const MAX_NAME_LENGTH = 200;
const SETTINGS_NAME = /\.(?:ya?ml|json)$/i;

const namesIn = (folder: string): string[] => isFolder(folder) ? entriesOf(folder).map(({ name }) => name).sort() : [];

export const shownName = (name: string): string => excerpt(name, MAX_NAME_LENGTH);

export function isOldHarness(folder: string): boolean {
  const known =
    /^(?:harness-hooks|(?:guard|stage)-policy|write-guard|team|task-store|protected-branches|agent-permissions)\.ya?ml$/i;
  return ["data", "hooks"].some((name) => namesIn(join(folder, name)).some((file) => known.test(file)));
}

/** One value of a YAML file. A value of the wrong type throws, naming the file and the key. */
export class YamlValue {
  private readonly asked = new Map<string, YamlValue>();

  constructor(private readonly value: unknown, readonly file: string, private readonly keys: string[] = []) {}

  get where(): string {
    return [this.file, shownName(this.keys.join("."))].filter(Boolean).join(": ");
  }

  get given(): boolean {
    return this.value !== undefined && this.value !== null;
  }

  private expected(what: string): never {
    throw new Refusal(`${this.where}: expected ${what}`);
  }

  private get mapping(): Record<string, unknown> {
    if (!this.given) return {};
    if (typeof this.value !== "object" || Array.isArray(this.value)) this.expected("keys with values");
    return this.value as Record<string, unknown>;
  }

  private child(key: string): YamlValue {
    if (!this.asked.has(key)) this.asked.set(key, new YamlValue(this.mapping[key], this.file, [...this.keys, key]));
    return this.asked.get(key)!;
  }

  at(key: string): YamlValue {
    const keys = Object.keys(this.mapping);
    return this.child(keys.includes(key) ? key : keys.find((each) => each.toLowerCase() === key) ?? key);
  }

  entries(): [string, YamlValue][] {
    return Object.keys(this.mapping).map((key) => [key, this.child(key)]);
  }

  /** The old harness read YAML 1.1, in which yes, no, on and off are booleans. */
  flag(): boolean | undefined {
    if (!this.given) return undefined;
    return ["true", "yes", "on"].includes(this.choice(["true", "false", "yes", "no", "on", "off"], "true or false")!);
  }

  choice<T extends string>(choices: readonly T[], described = choices.join(", ")): T | undefined {
    if (!this.given) return undefined;
    const word = typeof this.value === "object" ? "" : String(this.value).trim().toLowerCase();
    return choices.find((each) => each === word) ?? this.expected(described);
  }

  text(): string | undefined {
    if (!this.given) return undefined;
    return typeof this.value === "string" && this.value.trim() ? this.value.trim() : this.expected("a text");
  }

  positive(): number | undefined {
    if (!this.given) return undefined;
    const number = typeof this.value === "string" ? Number(this.value.replaceAll("_", "")) : this.value;
    return typeof number === "number" && number > 0 && number < 2 ** 31 ? number : this.expected("a positive number");
  }

  texts(): string[] | undefined {
    if (!this.given) return undefined;
    return [this.value].flat().map((item) =>
      typeof item === "string" && item.trim() ? item.trim() : this.expected("a list of texts")
    );
  }

  /** The items of a list. */
  items(): YamlValue[] | undefined {
    if (!this.given) return undefined;
    if (!Array.isArray(this.value)) this.expected("a list");
    return this.value.map((item, index) => new YamlValue(item, this.file, [...this.keys, `${index}`]));
  }

  /** The keys beside those that were asked for. */
  unasked(): YamlValue[] {
    if (this.asked.size === 0 && this.keys.length) return [];
    return Object.keys(this.mapping).flatMap((key) => this.asked.get(key)?.unasked() ?? [this.child(key)]);
  }
}

export class OldHarness {
  readonly folder: string;
  private readonly unopened: Set<string>;
  private readonly opened = new Map<string, YamlValue>();

  /** `given` is the harness, or the project that holds it. */
  constructor(given: string) {
    if (!isFolder(given)) throw new Refusal(`${given}: no such folder`);
    const folder = [join(given, "harness"), given].find(isOldHarness);
    if (!folder) throw new Refusal(`${given}: found no settings to import, such as data/stage-policy.yaml`);
    this.folder = folder;
    this.unopened = new Set(
      ["data", "hooks"].flatMap((name) =>
        namesIn(join(folder, name)).filter((file) => SETTINGS_NAME.test(file)).map((file) => `${name}/${file}`)
      ),
    );
  }

  /** An absent file reads as an empty one. The earlier generation kept some settings under `hooks/`. */
  open(name: string): YamlValue {
    if (this.opened.has(name)) return this.opened.get(name)!;
    const file = [...this.unopened].find((each) => /\/(.*)\.ya?ml$/.exec(each.toLowerCase())?.[1] === name);
    if (!file) return new YamlValue(undefined, `data/${name}.yaml`);
    this.unopened.delete(file);
    let text: string | undefined;
    try {
      text = readValidText(join(this.folder, file), MAX_SETTINGS_BYTES);
    } catch (error) {
      throw new Refusal(`${file}: ${messageOf(error)}`);
    }
    if (text === undefined) throw new Refusal(`${file}: cannot be read`);
    const entry = new YamlValue(parseYaml(text, file), file);
    entry.at("schema_version");
    this.opened.set(name, entry);
    return entry;
  }

  /** What has not been looked at, for the report. */
  remainder(): string[] {
    const records = ["state", "../.harness/state"].filter((path) => exists(join(this.folder, path)));
    return [
      ...[...this.opened.values()].flatMap((entry) => entry.unasked()).map(({ where }) =>
        `${where}: Riegel has no such setting`
      ),
      ...this.unopened.size ? [`files that have no counterpart in Riegel: ${[...this.unopened].join(", ")}`] : [],
      ...records.map((path) => `${path}/: records and claims stay where they are; acquire open claims again`),
    ];
  }
}
