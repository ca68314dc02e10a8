/** Finds and reads the plugins' `.claude-plugin/beats.json`. */
import { misspeltKeys, readDocument } from "#kit/formats/json_documents.ts";
import { filled, type Infer, isObject, problemsOf, withKnownSpelling, z } from "#kit/formats/schema.ts";
import { entriesOf, exists, isFolder } from "#kit/fs/files.ts";
import { unitFolder } from "#kit/process/entry_point.ts";
import { layoutAt } from "#kit/project/layout.ts";
import { Refusal } from "#kit/util/errors.ts";
import { basename, join } from "#kit/util/path.ts";
import { inside, name } from "../spec/schema.ts";

const BEATS_FILE = ".claude-plugin/beats.json";

const text = z.optional(z.string());
const nullable = z.optional(z.union([z.string(), z.null()], { error: "expected a text" }));

const beatsSchema = z.looseObject({
  $schema: z.enum(["arbeitsplan/beats/1", "arbeitsplan/beats/2"]),
  plugin: name,
  produces: z.optional(z.array(z.looseObject({
    marker: name,
    after: filled(),
    meaning: text,
    evidence: z.optional(z.looseObject({
      kind: z.enum(["artifact", "receipt", "none"]),
      path: z.optional(inside),
      relativeTo: z.optional(z.enum(["repo", "output_dir"])),
      writtenBy: z.optional(inside),
      why: z.optional(filled()),
    })),
  }))),
  requires: z.optional(z.array(z.looseObject({
    marker: name,
    from: name,
    before: filled(),
    optional: z.optional(z.boolean()),
    reason: text,
    alreadyEnforcedBy: nullable,
    why: text,
  }))),
});

export type BeatsFile = Infer<typeof beatsSchema>;
export type Product = NonNullable<BeatsFile["produces"]>[number];

export interface Plugin extends BeatsFile {
  folder: string;
}

const NEEDS = { artifact: "path", receipt: "writtenBy", none: "why" } as const;

function evidenceErrors({ $schema, produces = [] }: BeatsFile): string[] {
  const seen = new Set<string>();
  return produces.flatMap(({ marker, evidence }, index) => {
    if (seen.has(marker)) return [`produces.${index}: ${marker} is declared twice`];
    seen.add(marker);
    if (!evidence) {
      return $schema.endsWith("/1")
        ? []
        : [`produces.${index}: evidence is required; where there is none, say { "kind": "none", "why": ... }`];
    }
    return evidence[NEEDS[evidence.kind]]
      ? []
      : [`produces.${index}.evidence: kind ${evidence.kind} needs "${NEEDS[evidence.kind]}"`];
  });
}

function readPlugin(folder: string): Plugin {
  const file = join(folder, BEATS_FILE);
  if (!exists(file)) {
    const manifest = readDocument(join(folder, ".claude-plugin/plugin.json"));
    return {
      $schema: "arbeitsplan/beats/2",
      plugin: String(isObject(manifest) && manifest.name || basename(folder)),
      folder,
    };
  }
  const value = withKnownSpelling(beatsSchema, readDocument(file));
  const shape = [...problemsOf(beatsSchema, value), ...misspeltKeys(beatsSchema, value)];
  const errors = shape.length ? shape : evidenceErrors(value as BeatsFile);
  if (errors.length) throw new Refusal(`${file}: ${errors.join(" | ")}`);
  return { ...value as BeatsFile, folder };
}

const isPlugin = (folder: string): boolean =>
  exists(join(folder, BEATS_FILE)) || exists(join(folder, ".claude-plugin/plugin.json"));
const within = (folder: string): string[] => entriesOf(folder).map(({ name }) => join(folder, name)).sort();

/** The plugins beside this one. Claude Code's cache keeps each in a folder for its version. */
function neighbours(): string[] {
  const own = unitFolder(import.meta);
  if (basename(own) === "arbeitsplan") return within(join(own, ".."));
  const newest = (folder: string): string[] =>
    within(folder).sort((a, b) => b.localeCompare(a, "en", { numeric: true })).slice(0, 1);
  return [own, ...basename(join(own, "..")) === "arbeitsplan" ? within(join(own, "../..")).flatMap(newest) : []];
}

/** Those in the given folders; or else the project's own and those beside this one. Of two with one name, the first counts. */
export function findPlugins(root: string, given: string[]): Plugin[] {
  const absent = given.find((folder) => !isFolder(folder));
  if (absent) throw new Refusal(`${absent}: no such folder`);
  const folders = given.length
    ? given.flatMap((folder) => [folder, ...within(folder)])
    : [...within(join(root, "plugins")), ...within(layoutAt(root).plugins), ...neighbours()];
  const plugins = folders.filter(isPlugin).map(readPlugin);
  return plugins.filter(({ plugin }, index) => plugins.findIndex((other) => other.plugin === plugin) === index);
}
