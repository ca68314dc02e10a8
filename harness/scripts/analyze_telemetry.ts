/** Reports on the telemetry and the trace through one lens or all. It only reads. */
import { command, ROOT_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { harnessOf, unitsOf } from "#kit/engine/registry.ts";
import { isFolder } from "#kit/fs/files.ts";
import { unknownName } from "#kit/util/did_you_mean.ts";
import { Refusal, UsageError } from "#kit/util/errors.ts";
import { resolve } from "#kit/util/path.ts";
import { analyse } from "../lib/telemetry/lenses/analysis.ts";
import { cost } from "../lib/telemetry/lenses/cost.ts";
import { FORMATS } from "../lib/telemetry/lenses/formats.ts";
import { health } from "../lib/telemetry/lenses/health.ts";
import type { Lens } from "../lib/telemetry/lenses/lens.ts";
import { memory } from "../lib/telemetry/lenses/memory.ts";
import { productMemory } from "../lib/telemetry/lenses/product_memory.ts";
import { reliability } from "../lib/telemetry/lenses/reliability.ts";
import { session } from "../lib/telemetry/lenses/session.ts";
import { usage } from "../lib/telemetry/lenses/usage.ts";
import { validate } from "../lib/telemetry/lenses/validate.ts";
import { workflow } from "../lib/telemetry/lenses/workflow.ts";

const LENSES: Lens[] = [workflow, usage, session, health, reliability, validate, memory, productMemory, cost];
const NAMES = LENSES.map(({ name }) => name);
const MAX_COUNT = 100_000;

export const script = command({
  summary: "Reports what ran, how it ended, and what was not measured.",
  options: {
    "--lens <name>": `all (the default), ${NAMES.join(", ")}`,
    "--format <form>": "md (the default), json or html",
    "--json": "the same as --format json",
    "--days <n>": "the period; 30 by default",
    "--top <n>": "the length of rankings; 10 by default",
    "--state <folder>": "also read the records there, such as an older harness's",
    "--transcripts <folder>": "for cost: where the transcripts are",
    "--prices <file>": "for cost: your prices, without which no money is shown",
    ...ROOT_OPTION,
  },
  async run(context): Promise<number> {
    const { value, count, env, cwd } = context;
    const [wanted, format] = [value("lens") ?? "all", value("format") ?? (context.flag("json") ? "json" : "md")];
    const lenses = LENSES.filter(({ name, title }) => ["all", name, title].includes(wanted));
    if (!lenses.length) throw new UsageError(unknownName("lens", wanted, ["all", ...NAMES]));
    if (!Object.hasOwn(FORMATS, format)) throw new UsageError(unknownName("format", format, Object.keys(FORMATS)));
    const [days, top, state] = [count("days", MAX_COUNT) ?? 30, count("top", MAX_COUNT) ?? 10, value("state")];
    if (state !== undefined && !isFolder(resolve(cwd, state))) throw new Refusal(`${state}: no such folder`);
    const since = new Date(Date.now() - days * 86_400_000).toISOString();
    const units = unitsOf(harnessOf(import.meta));
    const analysis = await analyse(lenses, {
      project: context.project(),
      env,
      cwd,
      units,
      days,
      since,
      top,
      option: value,
    });
    context.out(FORMATS[format](analysis));
    return analysis.outcomes.some(({ report }) => !report) ? 1 : 0;
  },
});

runScriptIfMain(import.meta, script);
