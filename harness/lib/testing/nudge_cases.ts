/** For the nudges' selftests: a short session, told as a table row. */
import { Call } from "#kit/engine/call.ts";
import { peek, removeFile } from "#kit/fs/files.ts";
import { bash, type Detailed, tool } from "#kit/guard_cases.ts";
import { callOf } from "#kit/testing/payload_call.ts";
import type { Scratch } from "#kit/testing/scratch.ts";
import { noteStart } from "../nudges/session_diff.ts";
import { noteOf, noting } from "../nudges/work_notes.ts";

type Fields = Record<string, unknown>;
type Files = Record<string, string | null>;

export const AFTER = { hook_event_name: "PostToolUse" };
export const START = { hook_event_name: "SessionStart", source: "startup" };

export interface Story {
  /** Committed before the session, and left uncommitted before it. */
  had?: Record<string, string>;
  dirty?: Record<string, string>;
  /** A command (noted, never run), files to write or delete, or something that no hook sees. */
  steps?: (string | Files | ((project: Scratch) => unknown))[];
  /** Fields for each step's payload. */
  by?: Fields;
  /** Fields for the last payload, which is a Stop unless they say otherwise. */
  end?: Fields;
  says?: string | string[];
}

const callIn = ({ root, env }: Scratch, fields: Fields): Call =>
  callOf({ ...AFTER, session_id: "s", cwd: root, ...fields }, env);

export function noted(project: Scratch, fields: Fields): void {
  const call = callIn(project, fields);
  noting(call, noteOf(call)).run();
}

export function story(name: string, { had, dirty = {}, steps = [], by, end, says }: Story): Detailed {
  const before = (project: Scratch): void => {
    if (had) project.write(had), project.commit();
    project.write(dirty);
    noteStart(callIn(project, START));
    for (const step of steps) {
      if (typeof step === "function") step(project);
      else if (typeof step === "string") noted(project, bash(step, by));
      else {
        for (const [file_path, content] of Object.entries(step)) {
          if (content === null) removeFile(`${project.root}/${file_path}`);
          else project.write({ [file_path]: content });
          noted(project, content === null ? bash(`rm ${file_path}`, by) : tool("Write", { file_path, content }, by));
        }
      }
    }
  };
  return { name, before, says, call: { hook_event_name: "Stop", ...end } };
}

/** One Write, as PostToolUse tells of it. Without `had` the file is new. It gets its own project, as a nudge speaks only once. */
export function wrote(name: string, file_path: string, content: string, had?: string): Detailed {
  const tool_response = { type: had === undefined ? "create" : "update", originalFile: had ?? null };
  return { name, files: {}, call: tool("Write", { file_path, content }, { ...AFTER, tool_response }) };
}

export const notesIn = ({ root }: Scratch): string => peek(`${root}/state/work/s/notes.jsonl`) ?? "";

/** A ledger with one claim of an hour, which ends in `minutes`. */
export function ledgerWith(minutes: number, session = "s"): Record<string, string> {
  const expires_ts = new Date(Date.now() + minutes * 60_000).toISOString();
  const claim = {
    task_id: "T-1",
    actor: "user:a",
    owner: "user:a",
    ts: expires_ts,
    claim_id: "c",
    expires_ts,
    session,
  };
  const claims = [{ ...claim, lease_s: 3600, paths: ["src/**"] }];
  return {
    "state/.gitignore": "# Riegel\n*\n",
    "state/claims/ledger/1.json": JSON.stringify({ v: 1, generation: 1, claims, retired: [] }),
  };
}
