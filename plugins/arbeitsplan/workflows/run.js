export const meta = {
  name: "run",
  description: "Starts the agents of an open arbeitsplan run's present phase, and reports which of them answered.",
  phases: [{ title: "Dispatch" }],
};

const MAX_DISPATCHES = 16;

function refuse(cause) {
  throw new Error(
    `arbeitsplan:run: ${cause}. Pass as args the JSON object that the arbeitsplan script printed for open, next or status.`,
  );
}

function batchOf(given) {
  let batch = given;
  try {
    if (typeof given === "string") batch = JSON.parse(given);
  } catch {
    refuse("args is text that is not JSON");
  }
  const dispatches = batch?.dispatches;
  if (!Array.isArray(dispatches) || dispatches.length === 0) refuse("args has no list of dispatches");
  if (dispatches.length > MAX_DISPATCHES) refuse(`args has more than ${MAX_DISPATCHES} dispatches`);
  for (const [index, dispatch] of dispatches.entries()) {
    const missing = ["label", "agentType", "prompt"].find((key) =>
      typeof dispatch?.[key] !== "string" || !dispatch[key]
    );
    if (missing) refuse(`dispatches[${index}] has no ${missing}`);
  }
  return batch;
}

/** An agent that gave no answer says nothing about the work, so it is never a failure. */
async function start({ label, agentType, model, prompt }) {
  try {
    const reply = await agent(prompt, { label, agentType, ...(model && { model }) });
    return reply ? { label, status: "answered", reply } : { label, status: "unmeasured", why: "it gave no answer" };
  } catch (error) {
    return { label, status: "unmeasured", why: String(error?.message ?? error) };
  }
}

const batch = batchOf(args);
phase("Dispatch");
const agents = await parallel(batch.dispatches.map((dispatch) => () => start(dispatch)));
const allAnswered = agents.every((each) => each?.status === "answered");
return { runId: batch.runId, phase: batch.phase, agents, next: allAnswered ? "next" : "next --no-wait" };
