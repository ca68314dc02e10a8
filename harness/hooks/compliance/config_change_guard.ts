/** Keeps a settings change that turns hooks off from taking effect in the running session. */
import { compliance, deny, type Rule, runIfMain } from "#kit/hook.ts";

const HOOKS_OFF: Rule = {
  id: "hooks-off",
  purpose: "Makes the running session ignore a settings change that would turn hooks off.",
  stops: [{ scenario: "disableAllHooks" }, { scenario: "registration removed" }],
  passes: [{ scenario: "a new permission" }],
};

export const hook = compliance({
  purpose: "Holds back a settings change that would turn hooks off in the running session.",
  rules: [HOOKS_OFF],
  on: { ConfigChange: ["*"] },
  judge(call) {
    const { file = "", problems = [] } = call.host.offSwitches.afterChange(call, call.project.root, call.env) ?? {};
    if (problems.length === 0) return;
    return deny(
      `The change to ${call.show(file)} would turn hooks off (${problems.join("; ")}), so this session ignores it`,
      `Undo it in the file, which the next session would obey. To work without Riegel, start ${call.host.title} with RIEGEL_DISABLE=1.`,
      HOOKS_OFF,
    );
  },
});

runIfMain(import.meta, hook);
