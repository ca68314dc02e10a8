/** Reads claims that are kept one a file, as `<task>.claim` in JSON or YAML. Such files are never written or moved. */
import { parseYaml } from "#kit/formats/yaml.ts";
import { readText, statOf } from "#kit/fs/files.ts";
import { type Project, rootsOf } from "#kit/project/project.ts";
import { join } from "#kit/util/path.ts";
import { type Claim, claimsFolder, namesIn, TASK_ID } from "./ledger.ts";

export const DEFAULT_LEASE_S = 14_400;
const FOLDERS = ["state/claims", "harness/state/claims", ".harness/state/claims"];
const UNREADABLE_LEASE_S = 86_400;
const MAX_FILE_BYTES = 2 ** 16;

/** Takes seconds since 1970 too, and a time without a zone as UTC. */
function timeOf(value: unknown): number {
  if (typeof value === "number") return new Date(value * 1000).getTime();
  if (value instanceof Date) return value.getTime();
  const text = typeof value === "string" ? value.trim().toUpperCase() : "";
  if (!/^\d{4}-\d\d-\d\d/.test(text)) return NaN;
  return Date.parse(/[T ]\d\d:[\d:.]+$/.test(text) ? `${text}Z` : text);
}

function fieldsIn(file: string): Record<string, unknown> {
  try {
    const entries = Object.entries(parseYaml(readText(file, MAX_FILE_BYTES) ?? "", file) ?? {});
    const plain = entries.filter(([, value]) => typeof value !== "object" || value instanceof Date);
    return Object.fromEntries(plain.map(([key, value]) => [key.trim().toLowerCase(), value]));
  } catch {
    return {};
  }
}

function claimIn(file: string, task_id: string): Claim[] {
  const written = statOf(file)?.mtimeMs;
  if (written === undefined) return [];
  const fields = fieldsIn(file);
  const start = timeOf(fields.ts);
  const lease_s = Number.isFinite(Number(fields.lease_s)) && Number(fields.lease_s) || DEFAULT_LEASE_S;
  const end = timeOf(fields.expires_ts) || timeOf(start / 1000 + lease_s);
  // What cannot be read may be a claim in the making, so it counts as one for a while.
  const actor = Number.isNaN(end) ? `unknown (${file} cannot be read)` : String(fields.actor ?? "unknown");
  return [{
    task_id,
    actor,
    ts: new Date(start || written).toISOString(),
    claim_id: String(fields.claim_id ?? `${task_id}-${Math.floor(written)}`),
    expires_ts: new Date(Number.isNaN(end) ? written + UNREADABLE_LEASE_S * 1000 : end).toISOString(),
    lease_s: Number.isNaN(end) ? UNREADABLE_LEASE_S : lease_s,
    paths: [],
    owner: actor.toLowerCase(),
    file,
  }];
}

export function fileClaims(project: Project): Claim[] {
  const folders = rootsOf(project).flatMap((root) => FOLDERS.map((folder) => join(root, folder)));
  return [...new Set([claimsFolder(project), ...folders])].flatMap((folder) =>
    namesIn(folder).filter((name) => name.endsWith(".claim")).map((name) => name.slice(0, -".claim".length))
      .filter((task) => TASK_ID.test(task)).flatMap((task) => claimIn(join(folder, `${task}.claim`), task))
  );
}

/** What a ledger's `retired` list calls a claim file. */
export const retiredName = ({ task_id, claim_id }: Claim): string => `${task_id}/${claim_id}`;
