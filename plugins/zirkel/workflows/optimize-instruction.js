export const meta = {
  name: "optimize-instruction",
  description: "Drafts a prompt in five framings, scores each on test cases, and critiques the best.",
  phases: [{ title: "Draft and score" }, { title: "Critique" }],
};

const FRAMINGS = ["rule-based", "example-based", "definition-based", "question-based", "chain-of-thought-based"];
const CRITIQUE_POINTS = 4;
const POINTS = ["unambiguous", "states the output format", "covers the edge cases", "has nothing to spare"];

function inputOf(given) {
  let value = given;
  try {
    if (typeof given === "string") value = JSON.parse(given);
  } catch {
    value = undefined;
  }
  if (isText(value?.task) && Array.isArray(value.cases) && value.cases.length > 0) return value;
  throw new Error(
    'zirkel:optimize-instruction cannot read its args. Call it with {"task": "...", "cases": [{"input": "...", "expected": "..."}]}.',
  );
}

const isText = (value) => typeof value === "string" && value.trim() !== "";
const object = (properties) => ({ type: "object", properties, required: Object.keys(properties) });
const text = { type: "string" };
const ask = (label, prompt, properties) =>
  agent(prompt, { agentType: "zirkel:instruction-candidate", label, schema: object(properties) });

async function candidate(framing, { task, cases }) {
  // The drafter never sees the cases, or it would write their answers in.
  const draft = await ask(`draft ${framing}`, `Draft a ${framing} instruction for this task:\n${task}`, {
    instruction: text,
  });
  const score = { type: "integer", minimum: 0, maximum: cases.length };
  const result = draft &&
    await ask(
      `score ${framing}`,
      `Score this instruction:\n${draft.instruction}\nThe cases:\n${JSON.stringify(cases)}`,
      { score },
    );
  return result && { framing, ...draft, ...result };
}

const input = inputOf(args);
phase("Draft and score");
const results = await parallel(FRAMINGS.map((framing) => () => candidate(framing, input)));
const candidates = results.filter(Boolean);
const unmeasured = FRAMINGS.filter((_, index) => !results[index]);
if (unmeasured.length) return { candidates, unmeasured, next: "measure the missing framings; there is no winner yet" };
const winner = candidates.reduce((best, each) => each.score > best.score ? each : best);
phase("Critique");
const items = object({ criterion: text, pass: { type: "boolean" } });
const critique = await ask(
  "critique",
  `Critique this instruction on ${JSON.stringify(POINTS)}:\n${winner.instruction}`,
  {
    checklist: { type: "array", items, minItems: CRITIQUE_POINTS, maxItems: CRITIQUE_POINTS },
  },
);
return {
  candidates,
  winner: winner.framing,
  ...critique,
  unmeasured: critique ? [] : ["critique"],
  next: "candidates, then critique",
};
