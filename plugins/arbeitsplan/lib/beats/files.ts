/** Finds and reads the plugins' `.claude-plugin/beats.json`. */
import { misspeltKeys, readDocument } from "#kit/formats/json_documents.ts";
import { filled, type Infer, problemsOf, withKnownSpelling, z } from "#kit/formats/schema.ts";
import { exists } from "#kit/fs/files.ts";
import { Refusal } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import { BEATS_FILE, pluginFolders, pluginName } from "../spec/plugins.ts";
import { inside, name } from "../spec/schema.ts";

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
  if (!exists(file)) return { $schema: "arbeitsplan/beats/2", plugin: pluginName(folder), folder };
  const value = withKnownSpelling(beatsSchema, readDocument(file));
  const shape = [...problemsOf(beatsSchema, value), ...misspeltKeys(beatsSchema, value)];
  const errors = shape.length ? shape : evidenceErrors(value as BeatsFile);
  if (errors.length) throw new Refusal(`${file}: ${errors.join(" | ")}`);
  return { ...value as BeatsFile, folder };
}

/** Of two with one name, the first counts. */
export function findPlugins(root: string, given: string[]): Plugin[] {
  const plugins = pluginFolders(root, given).map(readPlugin);
  return plugins.filter(({ plugin }, index) => plugins.findIndex((other) => other.plugin === plugin) === index);
}
