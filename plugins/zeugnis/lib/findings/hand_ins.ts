/**
 * What agents have handed in. A hook writes down when each auditor started and what it answered, under the id that
 * Claude Code gave it, so that no agent's word about who it is counts.
 */
import { rmSync } from "node:fs";
import { type Infer, type Schema, validate, z } from "#kit/formats/schema.ts";
import { createExclusive, entriesOf, peek, readText, replaceFile } from "#kit/fs/files.ts";
import { messageOf, Refusal } from "#kit/util/errors.ts";
import { sha256 } from "#kit/util/hash.ts";
import { join } from "#kit/util/path.ts";
import { outputPath } from "../output.ts";
import { findingSchema } from "./findings.ts";

const KEPT_MS = 90 * 86_400_000;
const MAX_KEPT = 5000;

const text = z.string();
const stamp = { v: z.literal(1), at: z.number() };

const SCHEMAS = {
  /** By agent id. */
  starts: z.object({ ...stamp, agent: text, type: text }),
  /** By finding and agent. `content` is the hash of the cited file when the verdict was given. */
  verdicts: z.object({ ...stamp, agent: text, id: text, confirmed: z.boolean(), content: text }),
  /** By finding. `cited` is the hash of the cited line. */
  findings: z.object({ ...stamp, domain: text, id: text, cited: text, claim: findingSchema }),
};

type Kind = keyof typeof SCHEMAS;
export type HandIn<K extends Kind> = Infer<typeof SCHEMAS[K]>;

const pathOf = (root: string, kind: Kind, key: string): string =>
  outputPath(root, `hand-ins/${kind}/${key.replace(/[^\w-]/g, "_")}.json`);

export const contentOf = (root: string, file: string): string => sha256(peek(join(root, file)) ?? "");

/** The first start and the first handing-in stand; a later verdict replaces the same agent's earlier one. */
export function record<K extends Kind>(root: string, kind: K, key: string, value: Omit<HandIn<K>, "v" | "at">): void {
  createExclusive(outputPath(root, "hand-ins/.gitignore"), "*\n");
  (kind === "verdicts" ? replaceFile : createExclusive)(
    pathOf(root, kind, key),
    `${JSON.stringify({ v: 1, at: Date.now(), ...value })}\n`,
  );
}

export function forget(root: string, kind: Kind, key: string): void {
  rmSync(pathOf(root, kind, key), { force: true });
}

/** Newest first. Those that are too old or too many are removed. */
export function recorded<K extends Kind>(root: string, kind: K): HandIn<K>[] {
  const folder = outputPath(root, `hand-ins/${kind}`);
  const all = entriesOf(folder).filter(({ name }) => name.endsWith(".json")).flatMap(({ name }) => {
    const stored = readText(join(folder, name));
    try {
      return stored === undefined
        ? []
        : [{ name, value: validate(SCHEMAS[kind] as Schema, JSON.parse(stored)) as HandIn<K> }];
    } catch (error) {
      throw new Refusal(`${join(folder, name)} is damaged (${messageOf(error)}); a human can delete it`);
    }
  }).sort((a, b) => b.value.at - a.value.at);
  return all.filter(({ name, value }, index) =>
    index < MAX_KEPT && Date.now() - value.at < KEPT_MS || rmSync(join(folder, name), { force: true })
  )
    .map(({ value }) => value);
}
