/** Reports installed copies of plugins that lag their source. Exit 1 when one does, or could not be compared. */
import { command, JSON_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { readDocument } from "#kit/formats/json_documents.ts";
import { validate, z } from "#kit/formats/schema.ts";
import { exists, filesBelow, isFolder, readBytes, statOf } from "#kit/fs/files.ts";
import { homeFolder } from "#kit/fs/real_path.ts";
import { messageOf, Refusal, UsageError } from "#kit/util/errors.ts";
import { contentHash } from "#kit/util/hash.ts";
import { join, resolve } from "#kit/util/path.ts";
import { printable } from "#kit/util/quote.ts";

const MAX_NAMED = 5;
/** Claude Code leaves these in a copy, or leaves them out of it. */
const NOT_COMPARED = /(?:^|\/)(?:\.git|node_modules|\.DS_Store|__pycache__)$|^\.(?:in_use|orphaned_at)/;

const installedSchema = z.looseObject({
  plugins: z.record(z.string(), z.array(z.looseObject({ installPath: z.string() }))),
});
const knownSchema = z.record(z.string(), z.looseObject({ installLocation: z.string() }));
const marketplaceSchema = z.looseObject({ plugins: z.array(z.looseObject({ name: z.string(), source: z.unknown() })) });

interface Comparison {
  plugin: string;
  state: "current" | "lags" | "unknown";
  details: string[];
}

function hashesOf(folder: string): Map<string, string> {
  if (!isFolder(folder)) throw new Refusal(`${folder}: no such folder`);
  const files = filesBelow(folder, (path) => NOT_COMPARED.test(path)).filter((path) =>
    statOf(join(folder, path))?.isFile()
  );
  return new Map(files.map((path) => [path, contentHash(readBytes(join(folder, path))!)]));
}

function compare(plugin: string, installed: string, source: () => string): Comparison {
  try {
    const [copy, original] = [hashesOf(installed), hashesOf(source())];
    const details = [...new Set([...original.keys(), ...copy.keys()])].filter((path) =>
      copy.get(path) !== original.get(path)
    )
      .map((path) => `${!copy.has(path) ? "missing" : original.has(path) ? "changed" : "left over"} ${path}`);
    return { plugin, state: details.length ? "lags" : "current", details };
  } catch (error) {
    return { plugin, state: "unknown", details: [messageOf(error)] };
  }
}

function sourceOf(id: string, config: string): string {
  const [name, marketplace] = id.split("@");
  const folder = validate(knownSchema, readDocument(join(config, "known_marketplaces.json")))[marketplace]
    ?.installLocation;
  if (!folder) throw new Refusal(`the marketplace ${marketplace} is not known`);
  const { source } =
    validate(marketplaceSchema, readDocument(join(folder, ".claude-plugin/marketplace.json"))).plugins.find((each) =>
      each.name === name
    ) ?? {};
  if (typeof source !== "string") throw new Refusal("its source is not on this machine");
  return resolve(folder, source);
}

export const script = command({
  summary: "Compares each plugin in Claude Code's cache, or one given copy, with its source on this machine.",
  operands: "[installed] [source]",
  options: JSON_OPTION,
  run({ operands, cwd, env, report }): number {
    if (operands.length === 1) throw new UsageError("give both the installed copy and its source, or neither");
    const config = join(env.CLAUDE_CONFIG_DIR || join(homeFolder(env), ".claude"), "plugins");
    const list = join(config, "installed_plugins.json");
    const plugins = operands.length
      ? [compare(operands[0], resolve(cwd, operands[0]), () => resolve(cwd, operands[1]))]
      : Object.entries(exists(list) ? validate(installedSchema, readDocument(list)).plugins : {})
        .flatMap(([id, copies]) =>
          copies.map(({ installPath }) => compare(id, installPath, () => sourceOf(id, config)))
        );
    const lines = plugins.map(({ plugin, state, details }) =>
      printable(
        [
          `${plugin}: ${state}`,
          ...details.slice(0, MAX_NAMED),
          ...details.length > MAX_NAMED ? [`${details.length - MAX_NAMED} more`] : [],
        ].join("; "),
      )
    );
    const remedy = plugins.some(({ state }) => state === "lags")
      ? ["Uninstall and install a lagging plugin: an update does nothing while its version is the same."]
      : [];
    report({ plugins }, plugins.length ? [...lines, ...remedy] : ["No plugin is installed from a marketplace."]);
    return plugins.every(({ state }) => state === "current") ? 0 : 1;
  },
});

runScriptIfMain(import.meta, script);
