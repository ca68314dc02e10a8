/** Selftests write their calls as payloads of Claude Code's, so that each also passes through a real adapter. */
import { Call } from "../engine/call.ts";
import type { Payload } from "../engine/request.ts";
import type { Environment } from "../fs/real_path.ts";
import { claude } from "../hosts/claude/host.ts";
import { requestOf } from "../hosts/claude/request.ts";

export function callOf(payload: Payload, env: Environment): Call {
  return new Call(claude, requestOf(payload), env);
}
