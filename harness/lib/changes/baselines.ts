/**
 * What a work tree held when a session began to change it. A baseline lasts until a stop at which nothing is due, so what
 * a human does between two turns is not the session's.
 */
import { sessionFolder } from "#kit/evidence/ledger.ts";
import { snapshotSchema } from "#kit/evidence/snapshots.ts";
import { type Infer, z } from "#kit/formats/schema.ts";
import type { Call } from "#kit/hook.ts";
import { type RecordKind, recordKind } from "#kit/project/records.ts";
import { quickHash } from "#kit/util/hash.ts";
import { once } from "#kit/util/lazy.ts";

const schema = once(() =>
  z.object({
    v: z.literal(1),
    top: z.string(),
    content: snapshotSchema(),
    /** The length of HEAD's reflog. */
    log: z.number(),
    /** The hashes of the lines of uncommitted files. No text is kept. */
    lines: z.record(z.string(), z.array(z.string())),
  })
);
export type Baseline = Infer<ReturnType<typeof schema>>;

/** They are swept with their session's folder. */
export const baselinesOf = ({ session }: Call): RecordKind<Baseline> =>
  recordKind(sessionFolder(session), schema, { days: Infinity });

export const baselineId = (top: string): string => `start-${quickHash(top)}`;
