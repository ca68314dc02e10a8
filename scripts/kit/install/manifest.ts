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
import { LAYOUT, layoutAt } from "../project/layout.ts";
import { messageOf, Refusal } from "../util/errors.ts";
import { once } from "../util/lazy.ts";

/** The installer prepares the next `harness/` beside it, in a folder of this name followed by its process id. */
export const STAGING = ".riegel-staging-";

const MAX_BYTES = 8 * 2 ** 20;

const schema = once(() => {
  const inside = (path: string): boolean => path.startsWith(`${LAYOUT.code}/`) && !path.split("/").includes("..");
  const hash = z.string().check(z.refine((text) => /^[0-9a-f]{64}$/.test(text), { error: "is not a SHA-256 hash" }));
  const name = z.string().check(z.refine((text) => /^(?:@[\w-]+\/)?[\w-]+$/.test(text), { error: "is not a name" }));
  return z.object({
    version: z.literal(1),
    riegel: z.string(),
    form: z.enum(["built", "source"]),
    plugins: z.array(name),
    /** Absent where it is installed for Claude Code alone. */
    hosts: z.optional(z.array(name)),
    files: z.record(z.string().check(z.refine(inside, { error: `is not a path inside ${LAYOUT.code}/` })), hash),
    packages: z.optional(z.record(name, hash)),
    registration: z.record(
      z.string(),
      z.object({
        type: z.literal("command"),
        command: z.string(),
        timeout: z.number(),
        onFailure: z.optional(z.literal("block")),
        statusMessage: z.optional(z.string()),
      }),
    ),
  });
});

export type Manifest = Infer<ReturnType<typeof schema>>;

export const hostsIn = (manifest: Manifest | undefined): string[] => manifest?.hosts ?? ["claude"];

export type InstallForm = Manifest["form"];

export function parseManifest(text: string): Manifest {
  try {
    return validate(schema(), parse(text));
  } catch (error) {
    throw new Refusal(`${LAYOUT.manifest}: ${messageOf(error)}`);
  }
}

export function readManifest(root: string): Manifest {
  const text = readText(layoutAt(root).manifest, MAX_BYTES);
  if (text === undefined) throw new Refusal(`${LAYOUT.manifest}: missing`);
  return parseManifest(text);
}

export function manifestText(manifest: Manifest): string {
  return `${JSON.stringify(validate(schema(), manifest), null, 2)}\n`;
}

/** The user's own settings, which may differ from the manifest once the change is committed. */
export function isUserFile(path: string): boolean {
  return path.startsWith(`${LAYOUT.settings}/`);
}

/** Paths under `harness/` that the manifest's file list leaves out. */
export function isUnlisted(path: string): boolean {
  return path === LAYOUT.manifest || path === `${LAYOUT.code}/node_modules` ||
    path.endsWith("/.DS_Store") ||
    (isUserFile(path) && /^(?:.*~|\..*\.sw[a-p])$/.test(path.slice(LAYOUT.settings.length + 1)));
}
