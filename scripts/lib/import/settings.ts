/** Says an old harness's settings in Riegel's terms, and what of them cannot be said. */
import { STAGES } from "#kit/engine/shipping_stages.ts";
import { findSecrets } from "#kit/util/secrets.ts";
import { type OldHarness, shownName, type YamlValue } from "./old_harness.ts";

const EVIDENCE = ["verification", "review-decision", "plan-approval"];
const ALWAYS_PROTECTED = ["main", "master", "release/*"];
const MAX_TIMEOUT_S = 300;

/** Files are named without `.jsonc`. An undefined value changes nothing. */
export interface Translation {
  set(file: string, path: string[], value: unknown): void;
  /** Adds to a list. */
  add(file: string, path: string[], items: string[] | undefined): void;
  /** Reports what is not carried over, and why. */
  skip(line: string): void;
}

/** In the old patterns `*` also crosses folders. */
function patternsOf(entry: YamlValue, { skip }: Translation): string[] {
  return (entry.texts() ?? []).flatMap((pattern) => {
    if (pattern[0] === "!") {
      skip(`${entry.where}: ${shownName(pattern)}: a pattern cannot start with !`);
      return [];
    }
    if (!pattern.includes("/")) return pattern;
    return pattern.split("/").map((name) => /^\*+$/.test(name) ? "**" : name.replace(/^\*+/, "**/*")).join("/")
      .replace(/(?:\*\*\/)+\*\*/g, "**");
  });
}

function importStages(old: OldHarness, { set, skip }: Translation): void {
  for (const [written, entry] of old.open("stage-policy").at("stages").entries()) {
    const stage = STAGES.find((name) => name === written.toLowerCase());
    if (!stage) {
      skip(`${entry.where}: Riegel's stages are ${STAGES.join(", ")}`);
      continue;
    }
    const put = (key: string, value: unknown): void => set("stage-policy", ["stages", stage, key], value);
    const hard = entry.at("hard").flag();
    const requires = entry.at("requires").texts()?.map((kind) => kind.toLowerCase());
    for (const kind of requires?.filter((each) => !EVIDENCE.includes(each)) ?? []) {
      skip(`${entry.at("requires").where}: ${shownName(kind)}: Riegel's gate knows ${EVIDENCE.join(", ")}`);
    }
    // A new install's exemptions would loosen the policy that comes along.
    set("stage-policy", ["conditions"], []);
    put("hard", hard);
    put("requires", requires?.filter((kind) => EVIDENCE.includes(kind)));
    // There, unlike here, a hard stage needs a plan unless it says otherwise.
    put("require_plan", entry.at("require_plan").flag() ?? (hard || undefined));
    put("allow_completed_plan", entry.at("allow_completed_plan").flag());
  }
}

/** Returns whether the roster makes one person review another's plans. */
function importTeam(old: OldHarness, { set, add }: Translation): boolean {
  const team = old.open("team");
  const [reviewers, self] = [team.at("reviewers").texts(), team.at("allow_self_review").flag()];
  const lease = team.at("claims").at("lease_s").positive();
  add("team", ["reviewers"], reviewers);
  set("team", ["allow_self_review"], self);
  set("team", ["claims", "lease_s"], lease && Math.ceil(lease));
  return !!reviewers?.length && !self;
}

function importBranches(old: OldHarness, { add, skip }: Translation): void {
  const entry = old.open("protected-branches").at("protected");
  const names = entry.texts();
  add("project", ["protected_refs"], names?.filter((name) => !ALWAYS_PROTECTED.includes(name)));
  const open = names ? ALWAYS_PROTECTED.filter((name) => !names.includes(name)) : [];
  if (open.length) skip(`${entry.where}: leaves out ${open.join(", ")}, which Riegel always protects`);
}

function importLanes(old: OldHarness, translation: Translation): void {
  const table = old.open("agent-permissions");
  const roles = table.at("roles").entries();
  for (const [role, entry] of roles) {
    const lane = patternsOf(entry, translation);
    if (role === "_parent") {
      if (!lane.includes("**")) translation.skip(`${entry.where}: the main agent has no lane; use extra_guarded`);
    } else if (role === "__proto__") translation.skip(`${entry.where}: not a possible name`);
    else translation.set("agent-lanes", ["lanes", role], lane);
  }
  if ((table.at("default_deny").flag() ?? true) && roles.length) {
    translation.skip(`${table.file}: default_deny: an agent type without a lane may write anywhere`);
  }
  if (roles.length) {
    translation.skip("HARNESS_AGENT_PERMISSIONS_OVERLAY is not read: add its paths to the lanes in agent-lanes.jsonc");
  }
}

function isPlainHttps(text: string): boolean {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  return url?.protocol === "https:" && !(url.username || url.password || url.search || url.hash);
}

function importTaskStore(old: OldHarness, { set, skip }: Translation): void {
  const store = old.open("task-store");
  const provider = store.at("provider").text()?.toLowerCase();
  if (provider !== "github") {
    return provider && provider !== "none" ? skip(`${store.file}: Riegel has only GitHub`) : undefined;
  }
  const github = store.at("github");
  const tests: Record<string, (text: string) => boolean> = {
    repo: (repo) => /^[\w-]+\/(?!\.\.?$)[\w.-]+$/.test(repo),
    token_env: (name) => /^[A-Za-z_]\w*$/.test(name) && !/^[0-9a-f]{40}$/.test(name) && !findSecrets(name)[0],
    base_url: isPlainHttps,
    api_version: (date) => /^\d{4}-\d\d-\d\d$/.test(date),
  };
  const values = Object.fromEntries(Object.keys(tests).map((key) => [key, github.at(key).text()]));
  const seconds = ["connect_s", "read_s"].map((key) => store.at("timeouts").at(key).positive());
  const unfit = Object.entries(values).find(([key, text]) => text === undefined ? key === "repo" : !tests[key](text));
  // Carrying the rest over could send the token to another server than the one that was meant.
  if (unfit) return skip(`${github.at(unfit[0]).where}: missing or not usable, so no task store is set up`);
  set("task-store", ["provider"], "github");
  set("task-store", ["github"], JSON.parse(JSON.stringify(values)));
  if (seconds.some(Boolean)) {
    set("task-store", ["timeout_s"], Math.min((seconds[0] ?? 5) + (seconds[1] ?? 15), MAX_TIMEOUT_S));
  }
}

/** The old skills had the prefix `hs:`. Without it, a name stands for that skill in any plugin. */
function importChains(old: OldHarness, { set, skip }: Translation): void {
  const chains = old.open("skill-chains").at("chains").items()?.flatMap((entry) => {
    const names = entry.texts() ?? [];
    if (names.length < 2) skip(`${entry.where}: a chain needs two skills`);
    return names.length < 2 ? [] : [names.map((name) => name.replace(/^hs:/, ""))];
  });
  set("skill-chains", ["chains"], chains);
}

/** With `mayChooseProfile`, a roster that demands a second person selects the profile that enforces it. */
export function importSettings(old: OldHarness, translation: Translation, mayChooseProfile: boolean): void {
  const guarded = patternsOf(old.open("write-guard").at("extra_guarded"), translation);
  translation.add("write-guard", ["extra_guarded"], guarded);
  importStages(old, translation);
  if (importTeam(old, translation) && mayChooseProfile) translation.set("project", ["profile"], "team");
  importBranches(old, translation);
  importLanes(old, translation);
  importTaskStore(old, translation);
  importChains(old, translation);
}
