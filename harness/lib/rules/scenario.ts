/**
 * Plays a rule's example in a scratch repository. No command of an example is ever run: a step counts as having
 * succeeded, and only its known writes, and a commit, are carried out.
 */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { isKnown } from "#kit/activity.ts";
import { Call } from "#kit/engine/call.ts";
import type { HostRequest } from "#kit/engine/request.ts";
import { stagesIn } from "#kit/engine/shipping_stages.ts";
import { peek, replaceFile } from "#kit/fs/files.ts";
import { type Environment, isInside, realPath } from "#kit/fs/real_path.ts";
import { git } from "#kit/git/process.ts";
import { DEFAULT_HOST } from "#kit/hosts/hosts.ts";
import { type Project, projectAt } from "#kit/project/project.ts";
import { readSettings, type SettingsFile } from "#kit/project/settings.ts";
import { Refusal } from "#kit/util/errors.ts";
import { once } from "#kit/util/lazy.ts";
import { join, resolve } from "#kit/util/path.ts";
import { sessionChanges } from "../changes/session_changes.ts";
import type { Outcome } from "./findings.ts";
import { Matcher } from "./match.ts";
import { afterEvent, beforeCall, letEffects } from "./observing.ts";
import { list, type Rule, type Step } from "./rules.ts";
import { outcomeAtStop } from "./stops.ts";

const BRANCH = "topic";
/** The user's own settings and hooks must not reach into a scenario. */
const ISOLATED = [
  "user.name=Example",
  "user.email=example@example.com",
  "commit.gpgsign=false",
  "core.hooksPath=/dev/null",
].flatMap((it) => ["-c", it]);
/** The only settings that a scenario may give. Others can name a program that git would start. */
const HARMLESS_SETTING =
  /^(?:remote\.[\w-]+\.(?:url|pushurl)|branch\.[\w/-]+\.(?:remote|pushRemote|merge)|remote\.pushDefault|push\.default|user\.(?:name|email))$/i;

/** The call that a step makes, or undefined for one that only sets the scene. */
export function requestOf(step: Step): HostRequest | undefined {
  const made = (sample?: Parameters<typeof DEFAULT_HOST.request>[1]): HostRequest =>
    DEFAULT_HOST.request("PreToolUse", sample);
  if (typeof step === "string" || "failed" in step) {
    return made({ command: typeof step === "string" ? step : step.failed });
  }
  if ("path" in step) return made({ write: step.path, content: step.content ?? "" });
  if ("read" in step || "skill" in step || "tool" in step) return made(step);
  if ("agent" in step) {
    return {
      ...DEFAULT_HOST.request("SubagentStop"),
      agentType: step.agent,
      turnEnd: { lastMessage: "Done.", wasHeld: false },
    };
  }
  if ("stop" in step) return { ...DEFAULT_HOST.request("Stop"), turnEnd: { lastMessage: step.stop, wasHeld: false } };
}

class Scenario {
  private readonly env: Environment;
  private readonly project: Project;
  private calls = 0;

  constructor(private readonly rule: Rule, private readonly real: Project, private readonly root: string) {
    this.env = { HOME: join(root, ".git/home") };
    this.git("init", "-q", "--template=", "-b", "main");
    this.project = { ...projectAt(root), state: join(root, ".git/records") };
  }

  private git(...args: string[]): void {
    if (git(this.root, [...ISOLATED, ...args]) === undefined) {
      throw new Refusal(`git ${args[0]} failed in the example's scratch repository`);
    }
  }

  private write(name: string, text: string | undefined): void {
    const path = resolve(this.root, name);
    if (
      !isInside(path, this.root) || path === this.root ||
      /\/\.git(?:$|\/(?!hooks\/))/i.test(path.slice(this.root.length))
    ) return;
    if (text === undefined) rmSync(path, { recursive: true, force: true });
    else replaceFile(path, text);
  }

  private commit(): void {
    this.git("add", "-A");
    this.git("commit", "-q", "--allow-empty", "-m", "Step");
  }

  private callOf(request: HostRequest): Call {
    const call = new Call(
      DEFAULT_HOST,
      { ...request, cwd: this.root, session: "example", id: `step-${this.calls}` },
      this.env,
      this.project,
    );
    return Object.assign(call, { settings: <T>(file: SettingsFile<T>): T => readSettings(this.real.root, file).value });
  }

  /** `main` holds the given files, and the project's own copy of those that the rule names. */
  private setScene(steps: Step[]): void {
    const scene = steps.flatMap((step) => typeof step === "string" ? [] : [step]);
    for (const name of [...list(this.rule.needs?.read), ...list(this.rule.text?.template)]) {
      if (!name.includes("{")) this.write(name, peek(resolve(this.real.root, name)) ?? "");
    }
    for (const step of scene) {
      if ("given" in step) Object.entries(step.given).forEach(([name, text]) => this.write(name, text));
      if ("env" in step) Object.assign(this.env, step.env);
      for (const [key, value] of "git_config" in step ? Object.entries(step.git_config) : []) {
        if (!HARMLESS_SETTING.test(key)) {
          throw new Refusal(`an example cannot set ${key}, only remotes, upstreams and the user`);
        }
        this.git("config", "--", key, value);
      }
    }
    this.commit();
    this.git("switch", "-q", "-C", scene.flatMap((step) => "branch" in step ? [step.branch] : []).at(-1) ?? BRANCH);
  }

  private async play(step: Step, request: HostRequest): Promise<void> {
    const { rule } = this;
    const call = this.callOf(request);
    const before = request.event === "PreToolUse"
      ? [...await beforeCall(call, [rule]), ...rule.once ? letEffects(call, rule) : []]
      : [];
    for (const effect of before) effect.run();
    for (
      const { kind, path, content, replaces, metadata, inexact, by } of call.changes.filter(({ path }) => isKnown(path))
    ) {
      const old = peek(path) ?? "";
      const added = content !== undefined && !inexact && isKnown(content) ? content : `changed by step ${this.calls}\n`;
      if (kind === "delete") this.write(path, undefined);
      else if (!metadata || by === "touch") this.write(path, metadata ? old : (replaces ? "" : old) + added);
    }
    if (stagesIn(call).some(({ stage }) => stage === "commit")) this.commit();
    const hasFailed = typeof step !== "string" && "failed" in step;
    const event = request.event !== "PreToolUse" ? request.event : hasFailed ? "PostToolUseFailure" : "PostToolUse";
    const end = this.callOf({ ...request, event, result: { ...request.result, exitCode: hasFailed ? 1 : undefined } });
    for (const effect of event === "Stop" ? [] : afterEvent(end, [rule])) effect.run();
  }

  async outcome(steps: Step[]): Promise<Outcome> {
    this.setScene(steps);
    const last = requestOf(steps.at(-1)!);
    if (!last || last.event === "SubagentStop") throw new Refusal("its last step must be a call or a stop");
    for (const step of steps.slice(0, -1)) {
      const request = requestOf(step);
      if (request) await this.play(step, request);
      this.calls++;
    }
    const call = this.callOf(last);
    if (last.event === "Stop") return outcomeAtStop(this.rule, call, once(() => sessionChanges(call)));
    // What the earlier steps wrote is staged for a commit, and committed for any later stage.
    const stages = stagesIn(call).map(({ stage }) => stage);
    if (stages.includes("commit")) this.git("add", "-A");
    else if (stages.length) this.commit();
    return new Matcher(call).outcomeOf(this.rule);
  }
}

/** What the rule makes of the last step. */
export async function playScenario(rule: Rule, steps: Step[], project: Project): Promise<Outcome> {
  const root = realPath(mkdtempSync(join(tmpdir(), "riegel-example-")));
  try {
    return await new Scenario(rule, project, root).outcome(steps);
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
