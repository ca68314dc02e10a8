/** The human's answer to a draft of rules. */
import { command, ROOT_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { rewrite } from "#kit/formats/json_edit.ts";
import { removeFile } from "#kit/fs/files.ts";
import { actorOf } from "#kit/project/actor.ts";
import { settingsPath } from "#kit/project/layout.ts";
import { readSettings } from "#kit/project/settings.ts";
import { appendTrace } from "#kit/project/trace.ts";
import { unknownName } from "#kit/util/did_you_mean.ts";
import { Refusal, UsageError } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import { printable } from "#kit/util/quote.ts";
import { plural } from "#kit/util/text.ts";
import { requireHuman } from "../lib/require_human.ts";
import { describeRule, DRAFT, requireDraft, withAdded } from "../lib/rules/draft.ts";
import { problemsOfAll } from "../lib/rules/examples.ts";
import { ruleSettings } from "../lib/rules/rules.ts";

export const script = command({
  summary: `Shows ${DRAFT}, and moves all or some of its rules into the settings. For humans only.`,
  operands: "[id...]",
  options: {
    "--all": "accept every rule",
    "--except <id>": "with --all, leave this one out; may be repeated",
    ...ROOT_OPTION,
  },
  async run(context): Promise<void> {
    const { operands, flag, values, print, env } = context;
    if (flag("all") ? operands.length : flag("except")) throw new UsageError("give ids, or --all with any --except");
    const project = context.project();
    requireHuman(project, env);
    const current = readSettings(project.root, ruleSettings).value;
    const draft = requireDraft(project.root, current);
    const ids = draft.rules.map(({ id }) => id);
    const unknown = [...operands, ...values("except")].find((id) => !ids.includes(id));
    if (unknown !== undefined) throw new Refusal(printable(`${DRAFT}: ${unknownName("rule", unknown, ids)}`));
    const rules = draft.rules.filter(({ id }) =>
      operands.length ? operands.includes(id) : !values("except").includes(id)
    );
    const classed = `the classes of ${plural(draft.sentences.length, "sentence")}`;
    for (const rule of rules) describeRule(rule, current).forEach((line) => print(line));
    if (!flag("all") && operands.length === 0) {
      return print(
        `\nThe draft has ${
          plural(rules.length, "new rule")
        }, and ${classed}. Nothing is accepted yet: run this again with --all, or with the ids that you want.`,
      );
    }
    const problems = await problemsOfAll(rules, project, env);
    if (problems.length) throw new Refusal(printable(`${DRAFT}: ${problems.join(" | ")}. Nothing was accepted.`));
    const name = settingsPath(ruleSettings.name);
    rewrite(join(project.root, name), withAdded(join(project.root, name), { rules, sentences: draft.sentences }));
    const note = `accepted ${rules.map(({ id }) => id).join(", ") || classed}`;
    appendTrace(project, { actor: actorOf(project, env), event: "gate_config_loaded", hook: "rule_guard", note });
    const left = ids.length - rules.length;
    if (left === 0) removeFile(join(project.root, DRAFT));
    print(`\nAccepted ${plural(rules.length, "rule")}, and ${classed}. Commit ${name}.`);
    if (left) print(`${DRAFT} keeps the other ${left}; delete it if you do not want them.`);
  },
});

runScriptIfMain(import.meta, script);
