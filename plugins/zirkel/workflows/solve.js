export const meta = {
  name: "solve",
  description: "Takes a task that changes no file through all five phases, and returns what the guard must check.",
  phases: [{ title: "Clarify" }, { title: "Explore" }, { title: "Decompose" }, { title: "Execute" }, {
    title: "Revise",
  }],
};

const ANGLES = ["conservative", "ambitious", "pragmatic", "contrarian", "minimal", "maximal"];
const DEFAULT_BRANCHES = 3;
const MAX_AXIS = 10;
const MIN_STAGES = 2;
const MAX_STAGES = 5;
const MIN_CRITERIA = 3;
const MAX_CRITERIA = 7;
const MAX_SCORE = 5;
const DEFAULT_THRESHOLD = 3;
const MAX_CYCLES = 2;
const MODES = ["reason-verify", "investigate-dynamically", "ground-evidence", "calibrate-format"];

function inputOf(given) {
  let value = given;
  try {
    if (typeof given === "string") value = /^\s*[[{]/.test(given) ? JSON.parse(given) : { task: given };
  } catch {
    value = undefined;
  }
  if (isText(value?.task) && (value.cap === undefined || (Number.isInteger(value.cap) && value.cap > 0))) return value;
  throw new Error('zirkel:solve cannot read its args. Call it with {"task": "...", "cap": 3}.');
}

const isText = (value) => typeof value === "string" && value.trim() !== "";
const object = (properties) => ({ type: "object", properties, required: Object.keys(properties) });
const text = { type: "string" };
const flag = { type: "boolean" };
const list = (items, minItems = 0, maxItems = 50) => ({ type: "array", items, minItems, maxItems });
const axis = { type: "integer", minimum: 1, maximum: MAX_AXIS };

async function branchFrom(angle, task) {
  const options = (job, properties) => ({
    agentType: "zirkel:branch-proposer",
    label: `${job} ${angle}`,
    schema: object(properties),
  });
  const proposal = await agent(
    `Propose one approach, from the ${angle} angle, to this task:\n${task}`,
    options("propose", { name: text, description: text }),
  );
  const scores = proposal && await agent(
    `Score this approach:\n${JSON.stringify(proposal)}\nThe task:\n${task}`,
    options("score", { feasibility: axis, impact: axis, risk: axis, biggest_blocker: text }),
  );
  return scores && { ...proposal, ...scores, name: `${proposal.name} (${angle})` };
}

const { task, cap = DEFAULT_BRANCHES } = inputOf(args);
const checks = [];
const ask = (label, prompt, properties) =>
  agent(`${prompt}\nChange no file. The task:\n${task}`, { label, schema: object(properties) });
const halted = (why) => ({ status: "halted", why, checks });

phase("Clarify");
const confidence = { type: "integer", minimum: 0, maximum: 100 };
const scope = await ask(
  "clarify",
  "List what is uncertain and what is known. Blocking means that a wrong guess wastes the work.",
  {
    flagged_uncertainties: list(object({ element: text, confidence, blocking: flag, default_interpretation: text })),
    known_facts: list(object({ fact: text, confidence })),
    several_approaches: flag,
  },
);
if (!scope) return halted("Clarify gave no answer");
const { several_approaches, ...clarified } = scope;
checks.push({ check: "clarify", input: clarified });
const questions = scope.flagged_uncertainties.filter(({ blocking }) => blocking);
if (questions.length) return { status: "paused", questions, checks };

let approach = null;
if (several_approaches) {
  phase("Explore");
  const branches = (await parallel(ANGLES.slice(0, cap).map((angle) => () => branchFrom(angle, task)))).filter(Boolean);
  if (!branches.length) return halted("no branch was scored");
  checks.push({ check: "branch-scores", input: { branches } });
  const total = ({ feasibility, impact, risk }) => feasibility + impact + risk;
  approach = [...branches].sort((a, b) => total(b) - total(a) || a.risk - b.risk)[0];
}

phase("Decompose");
const settled = JSON.stringify({ ...clarified, approach });
const dag = await ask("decompose", `Cut the work into stages, given ${settled}.`, {
  stages: list(
    object({ id: text, name: text, input_contract: text, output_contract: text, dependsOn: list(text) }),
    MIN_STAGES,
    MAX_STAGES,
  ),
});
if (!dag) return halted("Decompose gave no answer");
checks.push({ check: "decompose", input: dag });

phase("Execute");
const outputs = new Map();
for (let waiting = dag.stages; waiting.length;) {
  const wave = waiting.filter(({ dependsOn }) => dependsOn.every((id) => outputs.has(id)));
  if (!wave.length) return halted("the stages wait for each other, or for one that does not exist");
  const results = await parallel(
    wave.map((stage) => () =>
      ask(
        `stage ${stage.id}`,
        `Carry out this stage in the mode that fits: ${
          JSON.stringify({
            ...stage,
            inputs: stage.dependsOn.map((id) => outputs.get(id)),
          })
        }.`,
        { mode: { enum: MODES }, output: text },
      )
    ),
  );
  if (results.some((result) => !isText(result?.output))) {
    return halted(`stage ${wave[results.findIndex((result) => !isText(result?.output))].id} gave no answer`);
  }
  wave.forEach(({ id }, index) => outputs.set(id, results[index].output));
  checks.push({
    check: "stage-dispatch",
    input: { stages: wave.map(({ id }, index) => ({ id, mode: results[index].mode, mode_decided_at: "runtime" })) },
  });
  checks.push({ check: "stage-output", input: { stages: wave.map(({ id }) => ({ id, output: outputs.get(id) })) } });
  waiting = waiting.filter((stage) => !wave.includes(stage));
}

phase("Revise");
let result = [...outputs].map(([id, output]) => `## ${id}\n${output}`).join("\n\n");
for (let cycle = 0;; cycle++) {
  const scored = await ask("score", `Judge this result on criteria that follow from the task:\n${result}`, {
    criteria: list(
      object({ criterion: text, score: { type: "integer", minimum: 1, maximum: MAX_SCORE } }),
      MIN_CRITERIA,
      MAX_CRITERIA,
    ),
  });
  if (!scored) return { ...halted("the result was not scored"), result };
  const revise = scored.criteria.filter(({ score }) => score <= DEFAULT_THRESHOLD);
  if (cycle < MAX_CYCLES) checks.push({ check: "revise-plan", input: scored });
  if (!revise.length || cycle >= MAX_CYCLES) return { status: "done", result, still_weak: revise, checks };
  const revised = await ask("revise", `Fix only ${JSON.stringify(revise)}, one change each, in:\n${result}`, {
    result: text,
    changes: list(object({ criterion: text, change: text })),
  });
  if (!revised) return { ...halted("the revision gave no answer"), result };
  const keep_untouched = scored.criteria.filter((each) => !revise.includes(each));
  checks.push({ check: "revise-report", input: { plan: { revise, keep_untouched }, changes: revised.changes } });
  result = revised.result;
}
