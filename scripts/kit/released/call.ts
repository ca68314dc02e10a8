/** `#kit/call.ts` as version 0.1.0 had it, when a call was made from a payload of Claude Code's. */
import { Call as NeutralCall } from "../engine/call.ts";
import type { Payload } from "../engine/request.ts";
import type { Environment } from "../fs/real_path.ts";
import { claude } from "../hosts/claude/host.ts";
import { requestOf } from "../hosts/claude/request.ts";
import type { Project } from "../project/project.ts";

export type Call = NeutralCall;

export const Call: new (payload: Payload, env: Environment, project?: Project) => Call = class extends NeutralCall {
  static override [Symbol.hasInstance](value: unknown): boolean {
    return value instanceof NeutralCall;
  }

  constructor(payload: Payload, env: Environment, project?: Project) {
    super(claude, requestOf(payload), env, project);
  }
};
