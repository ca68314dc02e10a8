export const meta = {
  name: "reason-verify",
  description: "Makes three independent attempts at one problem.",
  phases: [{ title: "Reason" }],
};

const STRATEGIES = ["forward deduction", "backward from options", "constraint mapping"];

function inputOf(given) {
  let value = given;
  try {
    if (typeof given === "string") value = /^\s*[[{]/.test(given) ? JSON.parse(given) : { problem: given };
  } catch {
    value = undefined;
  }
  if (isText(value?.problem)) return value;
  throw new Error('zirkel:reason-verify cannot read its args. Call it with {"problem": "..."}.');
}

const isText = (value) => typeof value === "string" && value.trim() !== "";
const object = (properties) => ({ type: "object", properties, required: Object.keys(properties) });
const text = { type: "string" };
const schema = object({ reasoning: text, answer: text });

const { problem } = inputOf(args);
phase("Reason");
const answers = await parallel(
  STRATEGIES.map((strategy) => () =>
    agent(`Solve this by ${strategy}:\n${problem}`, { agentType: "zirkel:reasoning-path", label: strategy, schema })
  ),
);
return {
  attempts: STRATEGIES.map((strategy, index) => ({ strategy, ...answers[index] })),
  unmeasured: STRATEGIES.filter((_, index) => !answers[index]),
  next: "self-consistency",
};
