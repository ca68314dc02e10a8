/**
 * `harness/manifest.json`: the hash of every installed file, and the registration that belongs with them.
 *
 * ```ts
 * readManifest(root).files["harness/riegel"];
 * ```
 */
import { parse } from "../formats/jsonc.ts";
import { type Infer, validate, z } from "../formats/schema.ts";
import { readText } from "../fs/files.ts";
import { MANIFEST } from "../project/project.ts";
import { messageOf, Refusal } from "../util/errors.ts";
import { once } from "../util/lazy.ts";
import { join } from "../util/path.ts";

/** The installer prepares the next `harness/` beside it, in a folder of this name followed by its process id. */
export const STAGING = ".riegel-staging-";

const MAX_BYTES = 8 * 2 ** 20;

const schema = once(() => {
  const inside = (path: string): boolean => path.startsWith("harness/") && !path.split("/").includes("..");
  const hash = z.string().check(z.refine((text) => /^[0-9a-f]{64}$/.test(text), { error: "is not a SHA-256 hash" }));
  const name = z.string().check(z.refine((text) => /^(?:@[\w-]+\/)?[\w-]+$/.test(text), { error: "is not a name" }));
  return z.object({
    version: z.literal(1),
    riegel: z.string(),
    form: z.enum(["built", "source"]),
    plugins: z.array(name),
    files: z.record(z.string().check(z.refine(inside, { error: "is not a path inside harness/" })), hash),
    packages: z.optional(z.record(name, hash)),
    registration: z.record(
      z.string(),
      z.object({
        type: z.literal("command"),
        command: z.string(),
        timeout: z.number(),
        onFailure: z.optional(z.literal("block")),
      }),
    ),
  });
});

export type Manifest = Infer<ReturnType<typeof schema>>;

export function parseManifest(text: string): Manifest {
  try {
    return validate(schema(), parse(text));
  } catch (error) {
    throw new Refusal(`${MANIFEST}: ${messageOf(error)}`);
  }
}

export function readManifest(root: string): Manifest {
  const text = readText(join(root, MANIFEST), MAX_BYTES);
  if (text === undefined) throw new Refusal(`${MANIFEST}: missing`);
  return parseManifest(text);
}

export function manifestText(manifest: Manifest): string {
  return `${JSON.stringify(validate(schema(), manifest), null, 2)}\n`;
}

/** The user's own settings, which may differ from the manifest once the change is committed. */
export function isUserFile(path: string): boolean {
  return path.startsWith("harness/data/");
}

/** Paths under `harness/` that the manifest's file list leaves out. */
export function isUnlisted(path: string): boolean {
  return path === MANIFEST || path === "harness/node_modules" ||
    /\/\.DS_Store$|^harness\/data\/(?:.*~|\..*\.sw[a-p])$/.test(path);
}
