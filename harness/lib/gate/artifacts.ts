/** Reads and writes approvals, review decisions and receipts. The original's, in JSON or YAML, are read too. */
import { type Infer, type Schema, validate, z } from "#kit/formats/schema.ts";
import { parseYaml } from "#kit/formats/yaml.ts";
import { removeFile, replaceFile } from "#kit/fs/files.ts";
import { isInside, realPath } from "#kit/fs/real_path.ts";
import { recordKind } from "#kit/project/records.ts";
import { messageOf, Refusal } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import { artifactPaths } from "./artifact_files.ts";
import type { PlanFiles } from "./plan_files.ts";
import type { Evidence } from "./policy.ts";

const text = z.optional(z.string());
const commit = z.optional(
  z.string().check(z.refine((id) => /^[0-9a-f]{40,64}$/.test(id), { error: "is no commit's id" })),
);
const ofVersion = (kind: Evidence) => z.optional(z.literal(`${kind}/v1`));

const SCHEMAS = {
  "plan-approval": z.looseObject({
    schema: ofVersion("plan-approval"),
    plan: text,
    plan_hash: z.string(),
    file_hashes: z.optional(z.record(z.string(), z.string())),
    author: text,
    reviewer: z.string(),
    verdict: z.string(),
    rationale: text,
    ts: text,
    branch: text,
    /** Where the base stood. */
    base: commit,
    signature: text,
  }),
  "review-decision": z.looseObject({
    schema: ofVersion("review-decision"),
    content_hash: text,
    reviewer: text,
    verdict: z.string(),
    rationale: text,
    /** Who gave it. The decisions of version 0.1.0 have neither this nor the fields below. */
    source: z.optional(z.enum(["human", "session", "reviewer-agent"])),
    role: text,
    agent_id: text,
    /** The content without the plan's own files, for which `plan_hash` stands. */
    change_hash: text,
    plan_hash: text,
    /** The commit that the change was compared with, and the one that was checked out. */
    base: commit,
    head: commit,
    signature: text,
  }),
  verification: z.looseObject({
    schema: ofVersion("verification"),
    content_hash: text,
    actor: text,
    ts: text,
    checks: z.array(z.looseObject({ name: z.string(), status: z.string() })),
    verdict: text,
  }),
};

export type Artifact<K extends Evidence> = Infer<typeof SCHEMAS[K]>;

/** Each receipt that `verify` has written in this clone, by its content's hash, and again by `codeKey`. No agent may write here. */
export const receipts = recordKind("receipts", () => SCHEMAS.verification, { days: 90 });

/** Undefined when there is none. One that is there and not valid throws. */
export function readArtifact<K extends Evidence>(
  files: Pick<PlanFiles, "read">,
  plan: string,
  kind: K,
): Artifact<K> & { path: string } | undefined {
  for (const path of artifactPaths(plan, kind)) {
    const stored = files.read(path);
    if (stored === undefined) continue;
    // Every value is taken as text, or a hash of digits alone would become a number.
    const value = parseYaml(stored, path, "failsafe");
    try {
      return { ...validate(SCHEMAS[kind] as Schema, value) as Artifact<K>, path };
    } catch (error) {
      throw new Refusal(`${path}: ${messageOf(error)}`);
    }
  }
}

/** Returns its path. It takes the place of an earlier one in any form. */
export function writeArtifact<K extends Evidence>(root: string, plan: string, kind: K, value: Artifact<K>): string {
  const [path, ...others] = artifactPaths(plan, kind);
  if (!isInside(realPath(join(root, path), false), realPath(root))) {
    throw new Refusal(`${path} leads out of the project`);
  }
  replaceFile(join(root, path), `${JSON.stringify({ schema: `${kind}/v1`, ...value }, null, 2)}\n`);
  for (const other of others) removeFile(join(root, other));
  return path;
}
