/** Puts a tool call before one rule. All of a rule's conditions must hold, and what cannot be known fits none. */
import { type Access, describeRun, isKnown, type Run } from "#kit/activity.ts";
import { stagesIn, type StageUse } from "#kit/engine/shipping_stages.ts";
import { does } from "#kit/evidence/record_runs.ts";
import { isInside } from "#kit/fs/real_path.ts";
import { gitCallOf } from "#kit/git.ts";
import type { Call } from "#kit/hook.ts";
import { once } from "#kit/util/lazy.ts";
import { workTreeAround } from "../changes/bases.ts";
import { filesUnder } from "./call_files.ts";
import { type Site, unfitCircumstance } from "./circumstances.ts";
import { globMatches, isProgram, unfitCommandKey } from "./commands.ts";
import { type Finding, isFinding, type Outcome, unfit, weightiest } from "./findings.ts";
import { wasLetThrough } from "./observing.ts";
import { placesOf } from "./places.ts";
import {
  isAboutCalls,
  isAboutFiles,
  isRechecked,
  list,
  momentsOf,
  namesDependency,
  type Rule,
  textKindsOf,
} from "./rules.ts";
import { textFault } from "./text_conditions.ts";
import { textsOf } from "./texts.ts";

const obligations = () => import("./obligations.ts");
const hasTexts = (rule: Rule): boolean =>
  !!rule.text && !textKindsOf(rule).some((kind) => kind === "path" || kind === "reply");
const readsAnyOf = (rule: Rule, texts: ReturnType<typeof textsOf>): boolean =>
  textKindsOf(rule).some((kind) => texts[kind] !== undefined);

/** Whether a past call says all that the rule asks about. */
export const canBeReplayed = (rule: Rule): boolean =>
  !rule.needs && !rule.changed && !rule.file && !(rule.before && isAboutFiles(rule)) &&
  !textKindsOf(rule).includes("reply");

export class Matcher {
  private readonly stages = once(() => stagesIn(this.call));
  private readonly texts = once(() => [undefined, ...this.call.shell.runs].map((run) => textsOf(this.call, run)));

  constructor(private readonly call: Call) {}

  /** False only where the rule cannot object. Most rules end here, so it compiles nothing. */
  mayConcern(rule: Rule): boolean {
    const { call } = this;
    if (rule.program) return call.shell.runs.some((run) => isProgram(rule, run, call));
    if (rule.before || (rule.changed && !isAboutCalls(rule))) return this.stages().length > 0;
    if (rule.tool && !list(rule.tool).some((pattern) => globMatches(pattern, call.tool))) return false;
    if (!rule.path) {
      return !hasTexts(rule) || this.texts().some((texts) => readsAnyOf(rule, texts)) || isAboutFiles(rule) ||
        this.stages().length > 0;
    }
    return call.accesses.some((access) =>
      list(rule.path).some((pattern) => placesOf(call).mayCover(pattern, access))
    ) ||
      namesDependency(rule) || this.stages().length > 0;
  }

  /** A scratch repository elsewhere is not held to this project's rules on its history. */
  private isOurs(run: Run | undefined): boolean {
    const { project } = this.call;
    const cwd = run ? gitCallOf(run)?.cwd ?? run.cwd : project.root;
    return !project.repository || !isKnown(cwd) || this.call.isPast || !!workTreeAround(project, cwd);
  }

  /** The conditions on the call itself. */
  private atSite(rule: Rule, site: Site): Outcome {
    const { call, run } = site;
    if (rule.program && !(run && isProgram(rule, run, call))) return unfit(rule, "program");
    const key = (run && rule.program && unfitCommandKey(rule, run, call)) || unfitCircumstance(rule, site);
    if (key) return unfit(rule, key);
    if (run && does(run, list(rule.needs?.ran).flat())) return { missed: "it is the command that the rule waits for" };
    const what = (): string =>
      run && textKindsOf(rule).includes("command")
        ? `This call of ${call.show(run.program)}`
        : run
        ? describeRun(run)
        : `This call of ${call.tool}`;
    if (!hasTexts(rule)) return { what: what() };
    const texts = textsOf(call, run);
    if (!readsAnyOf(rule, texts)) {
      return { missed: `it has no text of ${textKindsOf(rule).join(" or ")}` };
    }
    const fault = (textKindsOf(rule).includes("command") || this.isOurs(run)) &&
      textFault(rule, texts, placesOf(call).rootOf(call.cwd) ?? call.project.root);
    return fault ? { what: what(), ...fault } : { missed: "its text is as the rule wants it" };
  }

  private async atStage(rule: Rule, use: StageUse): Promise<Outcome> {
    if (!this.isOurs(use.run)) return { missed: "it works in another repository" };
    const outcome = this.atSite(rule, { call: this.call, run: use.run });
    if (!isFinding(outcome)) return outcome;
    const finding = { ...outcome, what: use.run ? `\`${use.text}\`` : outcome.what };
    return rule.needs || isAboutFiles(rule) ? (await obligations()).atStage(rule, this.call, use, finding) : finding;
  }

  private async installs(rule: Rule): Promise<Finding | undefined> {
    const { call } = this;
    if (
      !namesDependency(rule) ||
      !call.shell.runs.some(({ args }) => args.some((arg) => /^(?:add|install|i|get|require)$/.test(arg)))
    ) return;
    const { installOutcome } = await import("./dependencies.ts");
    for (const run of call.shell.runs) {
      const [site, outcome] = [this.atSite(rule, { call, run }), installOutcome(rule, run)];
      const isInPlace = !rule.path ||
        placesOf(call).of(rule.path).some(({ base }) => isInside(base, run.cwd) || isInside(run.cwd, base));
      if (isFinding(site) && "why" in outcome && isInPlace && this.isOurs(run)) {
        return { ...site, why: outcome.why, paths: ["dependency"] };
      }
    }
  }

  private async atCall(rule: Rule): Promise<Outcome> {
    const { call } = this;
    const runs = call.shell.runs.filter((run) => !rule.program || isProgram(rule, run, call));
    const bySite = rule.program ||
      (call.kind === "shell" &&
        (hasTexts(rule) || ((isAboutCalls(rule) || !!(rule.branch ?? rule.unless_branch)) && runs.length > 0)));
    const sites = (bySite ? runs : [undefined]).map((run) => ({ run, outcome: this.atSite(rule, { call, run }) }));
    const fitting = sites.flatMap(({ run, outcome }) => isFinding(outcome) ? [{ run, outcome }] : []);
    const install = rule.changed ? undefined : await this.installs(rule);
    if (install) return rule.needs ? (await obligations()).atCall(rule, call, { ...install, paths: [] }) : install;
    if (fitting.length === 0) {
      const misses = sites.map(({ outcome }) => outcome);
      return misses.find((miss) => "missed" in miss && !miss.missed.startsWith("it has no text")) ?? misses[0] ??
        unfit(rule, "program");
    }
    if (isAboutFiles(rule) && !rule.changed) {
      // After `git switch` or `cd`, a write is judged by where it happens.
      const isAtFitting = ({ writers, step = 0 }: Access): boolean => {
        const writer = writers?.[0] ?? call.shell.runs[step - 1];
        return !!rule.program || !bySite || !runs.includes(writer) || fitting.some(({ run }) => run === writer);
      };
      const hits = await filesUnder(rule, call, isAtFitting);
      if (typeof hits === "string") return unfit(rule, hits);
      const [{ run, outcome }, { access, path, why }] = [fitting[0], hits[0]];
      const what = run && (rule.program || isAboutCalls(rule))
        ? outcome.what
        : `${access.kind === "read" ? "Reading" : "This change to"} ${call.show(path)}`;
      const finding = { ...outcome, what, why: why ?? outcome.why, paths: hits.map((hit) => hit.path) };
      return rule.needs
        ? (await obligations()).atCall(rule, call, finding, run ?? call.shell.runs[(access.step ?? 0) - 1])
        : finding;
    }
    if (!rule.needs && !rule.changed) return weightiest(fitting.map(({ outcome }) => outcome));
    const { atCall } = await obligations();
    return weightiest(await Promise.all(fitting.map(({ run, outcome }) => atCall(rule, call, outcome, run))));
  }

  async outcomeOf(rule: Rule): Promise<Outcome> {
    const { call } = this;
    const moments = momentsOf(rule);
    if (textKindsOf(rule).includes("reply")) return { missed: "it applies to the reply at a stop" };
    if (call.isPast && !canBeReplayed(rule)) {
      return { missed: "it goes by the files as they were, which a transcript does not hold" };
    }
    const outcomes: Outcome[] = moments.length
      ? [{ missed: `it applies before ${moments.join(" or ")}` }]
      : [await this.atCall(rule)];
    for (const use of moments.length || isRechecked(rule) ? this.stages() : []) {
      if (moments.includes(use.stage)) outcomes.push(await this.atStage(rule, use));
      else if (
        isRechecked(rule) && use.stage === "commit" && !call.isPast && this.isOurs(use.run) &&
        !unfitCircumstance(rule, { call, run: use.run })
      ) {
        outcomes.push(await (await obligations()).inCommit(rule, call, use));
      }
    }
    const outcome = weightiest(outcomes);
    return rule.once && isFinding(outcome) && wasLetThrough(call, rule)
      ? { missed: "it has been let through once in this session" }
      : outcome;
  }
}
