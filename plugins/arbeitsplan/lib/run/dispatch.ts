/** What a dispatch is, who makes it, and how agents that start are matched with the dispatches that paid for them. */
import type { Dispatch } from "#kit/engine/request.ts";
import type { Call } from "#kit/hook.ts";
import {
  delegationsTo,
  entries,
  entryOf,
  keyOf,
  type Lineage,
  logDelegation,
  record,
  taking,
  units,
} from "./ledger.ts";
import type { RunScope } from "./scope.ts";

/** As dispatches of each kind are named in their signatures, which an open run has stored. */
const SIGNED_AS = { agent: "Agent", skill: "Skill", workflow: "Workflow" };

export function targetOf({ name, defaultName }: Dispatch): string {
  return (name ?? defaultName).trim().replace(/^\//, "");
}

/** A bare name belongs to a plugin in the chain if it starts with that plugin's name, and else to the dispatcher's. */
export function pluginOf(name: string, chain: string[]): string {
  if (name.includes(":")) return name.split(":")[0].toLowerCase();
  return chain.find((plugin) => name.startsWith(`${plugin}-`)) ?? chain.at(-1)!;
}

/** Letter case, spacing, a sentence's punctuation and the order of keys make no new dispatch. */
export function signatureOf(dispatch: Dispatch, scope: RunScope): string {
  const plain = (_: string, value: unknown): unknown => {
    if (typeof value === "string") return value.toLowerCase().replace(/[.,;:!?]+(?=\s|$)/g, "").replace(/\s+/g, "");
    const isObject = typeof value === "object" && value !== null && !Array.isArray(value);
    return isObject ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => a < b ? -1 : 1)) : value;
  };
  return keyOf(scope.phase ?? "", SIGNED_AS[dispatch.kind], targetOf(dispatch), JSON.stringify(dispatch.task, plain));
}

/** The lineage of what `target` will dispatch in its turn. */
export function below({ chain, depth, parent }: Lineage, target: string): Lineage {
  const plugin = pluginOf(target, chain);
  return { chain: plugin === chain.at(-1) ? chain : [...chain, plugin], depth: depth + 1, parent };
}

function mainLineage(scope: RunScope): Lineage {
  const path = scope.delegationParent ? delegationsTo(scope, scope.delegationParent) : [];
  const names = [
    scope.plugin ?? path[0]?.source ?? "arbeitsplan",
    ...path.flatMap((each) => [each.source, each.target]),
  ];
  const chain = [...names, scope.delegationSource ?? names.at(-1)!].map((name) => name.split(":")[0].toLowerCase());
  return {
    chain: chain.filter((plugin, index) => plugin !== chain[index - 1]),
    depth: Math.max(path.length, (path.at(-1)?.depth ?? -1) + 1),
    parent: scope.delegationParent,
  };
}

export function lineageOf(call: Call, scope: RunScope): Lineage {
  const agent = call.agentId;
  if (!agent) return mainLineage(scope);
  return entryOf(scope, "agents", agent)?.lineage ?? below(mainLineage(scope), call.agentType ?? "");
}

/** A start names no dispatch, so it takes one of its type that has started nothing yet. Without one, it pays itself. */
export function noteStart(call: Call, scope: RunScope, by: string): void {
  if (entryOf(scope, "agents", by)) return;
  const { agentType: target = "", session } = call;
  const own = { by, phase: scope.phase, session, target };
  const paid = entries(scope, "budget").find((unit) =>
    !unit.unannounced && unit.phase === scope.phase && unit.target?.toLowerCase() === target.toLowerCase() &&
    taking(scope, "started", [unit.name], own).run()
  );
  const fate = paid ? { lineage: paid.lineage, delegation: paid.delegation } : {
    unannounced: true,
    overBudget: !taking(scope, "budget", units(scope), { ...own, unannounced: true }).run(),
  };
  record(scope, "agents", by, { ...own, ...fate });
}

export function noteStop(scope: RunScope, by: string): void {
  const agent = entryOf(scope, "agents", by);
  if (agent && record(scope, "stopped", by, { by }) && agent.delegation) {
    logDelegation(scope, agent.delegation, "completed");
  }
}
