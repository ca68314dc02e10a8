/** Turns the three places in which an old harness tunes its hooks into one mode for each of Riegel's. */
import { type OldHarness, shownName } from "./old_harness.ts";
import type { Translation } from "./settings.ts";

const LEVELS = ["off", "warn", "block"] as const;
type Level = typeof LEVELS[number];

const RENAMED = new Map([
  ["gate_stage", "stage_gate"],
  ["bash_safety_guard", "destructive_guard"],
  ["secret_scan_before_ship", "secret_ship_guard"],
  ["agent_rbac_guard", "agent_lane_guard"],
  ["privacy_read_guard", "secret_read_guard"],
]);
/** The guards that the preset `lenient` lowers to a warning. */
const ENFORCING = ["gate_stage", "agent_rbac_guard", "protected_ref_commit"];
const REF_HALVES = ["protected_ref_force_push", "protected_ref_commit"];

/** `tiers` has the tier of every hook that is being installed. */
export function importHooks(old: OldHarness, tiers: Map<string, string>, { set, skip }: Translation): void {
  const levels = new Map<string, Level>();
  const policy = old.open("guard-policy");
  if (policy.at("preset").choice(["strict", "balanced", "lenient", "solo"]) === "lenient") {
    for (const name of ENFORCING) levels.set(name, "warn");
  }
  for (const [name, entry] of policy.at("overrides").entries()) {
    const level = entry.choice([...LEVELS, "false"], LEVELS.join(", "));
    if (level) levels.set(name, level === "false" ? "off" : level);
  }
  // One hook does both jobs here, so the stricter of the two holds.
  const halves = REF_HALVES.map((name) => levels.get(name) ?? "block");
  const stricter = LEVELS.findLast((level) => halves.includes(level))!;
  levels.set("protected_ref_guard", stricter);
  for (const [index, name] of REF_HALVES.entries()) {
    levels.delete(name);
    if (halves[index] !== stricter) {
      skip(`${policy.file}: ${name} at ${halves[index]}: protected_ref_guard has one mode, and takes the stricter`);
    }
  }

  for (const [name, entry] of old.open("harness-hooks").at("hooks").entries()) {
    if (!tiers.has(RENAMED.get(name) ?? name)) {
      levels.set(name, "off");
      continue;
    }
    const [enabled, mode] = [entry.at("enabled").flag(), entry.at("mode").choice(["blocking", "advisory"])];
    const below = levels.get(name) ?? "block";
    const level = enabled === false ? "off" : mode ? (mode === "advisory" ? "warn" : "block") : undefined;
    if (name === "write_guard" && level && level !== "block") {
      skip(`${entry.where}: the old write_guard took no orders from this file, so it stays on`);
    } else levels.set(name, level ?? (enabled && below === "off" ? "block" : below));
  }

  if (old.open("write-guard").at("enabled").flag() === false) levels.set("write_guard", "off");

  const unmatched: string[] = [];
  for (const [name, level] of levels) {
    const ours = RENAMED.get(name) ?? name;
    const tier = tiers.get(ours);
    if (!tier) unmatched.push(shownName(name));
    else if (level === "off") set("harness-hooks", ["hooks", ours, "enabled"], false);
    else if (level === "warn" && tier === "compliance") set("harness-hooks", ["hooks", ours, "mode"], "advisory");
  }
  if (unmatched.length) skip(`hooks that Riegel does not have: ${unmatched.join(", ")}`);
}
