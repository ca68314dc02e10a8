/** Reads and comments on the project's tasks in GitHub. */
import { command, type Context, JSON_OPTION, ROOT_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { unknownName } from "#kit/util/did_you_mean.ts";
import { UsageError } from "#kit/util/errors.ts";
import { printable } from "#kit/util/quote.ts";
import { TaskStoreError } from "../lib/tasks/errors.ts";
import { issueNumber, openTaskStore, type Task, type TaskFilter, type TaskStore } from "../lib/tasks/store.ts";

const STATES = ["open", "closed", "all"] as const;
/** For each method, its operands. */
const METHODS: Record<string, string[]> = {
  get_task: ["<task>"],
  list_tasks: [],
  add_comment: ["<task>", "<text>"],
  whoami: [],
};

const headline = ({ ref, state, title, labels }: Task): string =>
  printable(`#${ref}  ${state}  ${title}${labels.length ? `  [${labels.join(", ")}]` : ""}`);

function filterOf({ value, count }: Context): TaskFilter {
  const state = STATES.find((each) => each === (value("state") ?? "open").toLowerCase());
  if (!state) throw new UsageError(`--state takes ${STATES.join(", ")}`);
  const labels = value("labels")?.split(",").map((label) => label.trim()).filter(Boolean);
  return { state, labels, limit: count("limit") };
}

async function perform(store: TaskStore, method: string, filter: TaskFilter, context: Context): Promise<void> {
  const { operands: [, ref, text], report } = context;
  if (method === "get_task") {
    const task = await store.get_task(ref);
    const body = task.body.split(/\r?\n/).map((line) => line.split("\t").map(printable).join("\t"));
    report(task, [headline(task), printable(`${task.url} by ${task.author ?? "a deleted account"}`), "", ...body]);
  } else if (method === "list_tasks") {
    const list = await store.list_tasks(filter);
    report(list, list.tasks.length ? list.tasks.map(headline) : ["No tasks."]);
    if (!list.complete) context.err(`These are only the first ${list.tasks.length} tasks.\n`);
  } else if (method === "add_comment") {
    const comment = await store.add_comment(ref, text);
    report(comment, [printable(comment.url)]);
  } else {
    const user = await store.whoami();
    report(user, [printable(user.login)]);
  }
}

export const script = command({
  summary: "Works with GitHub issues: get_task <task>, list_tasks, add_comment <task> <text>, whoami.",
  operands: "<method> [task] [text]",
  options: {
    "--state <state>": "list open (the default), closed or all tasks",
    "--labels <a,b>": "list tasks that have all these labels",
    "--limit <n>": "list no more than this many",
    ...JSON_OPTION,
    ...ROOT_OPTION,
  },
  async run(context): Promise<void> {
    const [typed, ...operands] = context.operands;
    const method = typed.replace("-", "_");
    if (!Object.hasOwn(METHODS, method)) throw new UsageError(unknownName("method", typed, Object.keys(METHODS)));
    if (operands.length !== METHODS[method].length) {
      throw new UsageError(`${method} takes ${METHODS[method].join(" ") || "no arguments"}`);
    }
    if (operands.length && !issueNumber(operands[0])) throw new UsageError("<task> is an issue's number, such as 42");
    const filter = filterOf(context);
    try {
      await perform(openTaskStore(context.project(), context.env), method, filter, context);
    } catch (error) {
      if (error instanceof TaskStoreError) {
        const { name, message, ...details } = error;
        context.report({ error: name, message, ...details }, []);
      }
      throw error;
    }
  },
});

runScriptIfMain(import.meta, script);
