export const meta = {
  name: "explore-branches",
  description: "Proposes one approach from each angle, and has each scored apart.",
  phases: [{ title: "Explore" }],
};

const ANGLES = ["conservative", "ambitious", "pragmatic", "contrarian", "minimal", "maximal"];
const DEFAULT_BRANCHES = 3;
const MAX_AXIS = 10;
const MAX_BRANCHES = 6;

function inputOf(given) {
  let value = given;
  try {
    if (typeof given === "string") value = /^\s*[[{]/.test(given) ? JSON.parse(given) : { task: given };
  } catch {
    value = undefined;
  }
  if (isText(value?.task) && (value.cap === undefined || (Number.isInteger(value.cap) && value.cap > 0))) return value;
  throw new Error('zirkel:explore-branches cannot read its args. Call it with {"task": "...", "cap": 3}.');
}

const isText = (value) => typeof value === "string" && value.trim() !== "";
const object = (properties) => ({ type: "object", properties, required: Object.keys(properties) });
const text = { type: "string" };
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
const angles = ANGLES.slice(0, Math.min(cap, MAX_BRANCHES));
phase("Explore");
const branches = await parallel(angles.map((angle) => () => branchFrom(angle, task)));
return {
  branches: branches.filter(Boolean),
  unmeasured: angles.filter((_, index) => !branches[index]),
  next: "branch-scores",
};
