/** Times whole tool calls in the real Claude Code: from the model's request for a call to the host's next request. */
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { Refusal } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import { median } from "./median.ts";
import { runHost, type ScriptedCall } from "./real_host.ts";

export const KINDS = ["shell", "edit", "read"] as const;
export type Kind = typeof KINDS[number];

/** How many calls of each kind one session makes. */
export const CALLS_A_SESSION = 10;
/** The first calls also wait for the host's shell to start and for caches to fill. */
const WARM_UP_CALLS = 2;
const COMMAND = "cd src && ls | tail -20 > /dev/null; cd .. && git status --short";

function callsIn(root: string): [Kind, ScriptedCall][] {
  return Array.from({ length: WARM_UP_CALLS + CALLS_A_SESSION }, (_, index): [Kind, ScriptedCall][] => {
    const file_path = join(root, `src/file_${index}.ts`);
    writeFileSync(file_path, "export const size = 1;\n");
    return [
      ["read", { tool: "Read", input: { file_path } }],
      ["edit", { tool: "Edit", input: { file_path, old_string: "1", new_string: "2" } }],
      ["shell", { tool: "Bash", input: { command: COMMAND } }],
    ];
  }).flat();
}

function timeSession(root: string, scratch: string): [Kind, number][] {
  const calls = callsIn(root);
  const folder = mkdtempSync(join(scratch, "host-"));
  const home = join(scratch, "home");
  mkdirSync(home, { recursive: true });
  const { status, stderr, requests } = runHost(
    ["-p", "Go.", "--permission-mode", "default", "--allowedTools", "Bash", "Read", "Edit"],
    { cwd: root, home, folder, script: { MAIN: calls.map(([, call]) => call) } },
  );
  const turns = requests.filter(({ marker }) => marker === "MAIN");
  const failed = turns.at(-1)?.messages?.flatMap(({ content }) => typeof content === "string" ? [] : content)
    .find(({ is_error }) => is_error);
  if (status !== 0 || turns.length !== calls.length + 1 || failed) {
    throw new Refusal(`the session in ${root} did not make its calls: ${stderr}${JSON.stringify(failed ?? "")}`);
  }
  return calls.map(([kind], at): [Kind, number] => [kind, turns[at + 1].arrived - turns[at].answered])
    .slice(WARM_UP_CALLS * KINDS.length);
}

/** The median time of each kind of call in each project. The projects take turns, so that load hits all alike. */
export function timeWholeCalls(
  roots: string[],
  scratch: string,
  sessions: number,
  progress: (session: number) => void,
): Record<Kind, number>[] {
  const times = roots.map((): [Kind, number][] => []);
  for (let session = 0; session < sessions; session++) {
    progress(session);
    roots.forEach((root, at) => times[at].push(...timeSession(root, scratch)));
  }
  return times.map((all) => {
    const of = (kind: Kind): number => median(all.filter(([each]) => each === kind).map(([, ms]) => ms));
    return { shell: of("shell"), edit: of("edit"), read: of("read") };
  });
}
