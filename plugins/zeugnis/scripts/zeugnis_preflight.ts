/** Says whether each audit has what it needs here. No check's failure stops another, and none blocks an audit. */
import { command, type Context, JSON_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { exists } from "#kit/fs/files.ts";
import { messageOf, Refusal, UsageError } from "#kit/util/errors.ts";
import { once } from "#kit/util/lazy.ts";
import { join } from "#kit/util/path.ts";
import { printable } from "#kit/util/quote.ts";
import { plural } from "#kit/util/text.ts";
import { rootFrom } from "../lib/cycle/script_support.ts";
import { ECOSYSTEMS } from "../lib/dependency/audit.ts";
import type { Dependency, Ecosystem } from "../lib/dependency/ecosystem.ts";
import { hostOf, Lookups } from "../lib/dependency/lookup.ts";
import { Repo } from "../lib/languages/repo.ts";
import { writeOutput } from "../lib/output.ts";
import { readSettings } from "../lib/settings.ts";

type Status = "ready" | "degraded" | "not_ready" | "error" | "unknown";
type Declared = { ecosystem: Ecosystem; dependencies: Dependency[] };
type Result = [Status, detail: string];

const TIMEOUT_SECONDS = { usual: 10, ceiling: 60 };
const MUTATION_TOOLS = ["mutmut", "cosmic-ray", "cargo-mutants", "stryker"];
const SOURCE = /\.(?:[cm]?[jt]sx?|py)$/;
const TEST = /(?:^|\/)(?:(?:__)?tests?(?:__)?\/|test_)|[._](?:test|spec)\.\w+$/;
const SCHEMA = /(?:openapi|swagger)[^/]*\.(?:ya?ml|json)$|\.(?:graphql|gql)$/i;
const AGENTIC = /(?:^|\/)(?:SKILL\.md|(?:agents|commands)\/.*\.md|workflows\/.*)$/;

function registriesFrom({ values }: Context): Map<string, string> {
  const ids = ECOSYSTEMS.map(({ id }) => id);
  return new Map(
    values("registry").map((given) => {
      const [name, url = ""] = given.replace(/^cargo=/, "crates=").split(/=(.*)/s);
      if (ids.includes(name) && /^https?:\/\//.test(url)) return [name, url.replace(/\/+$/, "")];
      throw new UsageError(`--registry takes <name>=<URL>, for ${ids.join(", ")}`);
    }),
  );
}

/** Asks each registry that the audit would ask for a well-known package, so that none of the project's names is sent. */
async function reach(declared: Declared[], lookups: Lookups): Promise<Result> {
  const answers = await Promise.all(declared.flatMap(({ ecosystem, dependencies }) => {
    const registries = new Map(
      dependencies.flatMap(({ registry }) => registry ? [[registry.url, registry] as const] : []),
    );
    return [...registries.values()].map(async (registry) => {
      const answer = await lookups.ask(ecosystem, registry, ecosystem.control);
      const words = answer.status === "skipped"
        ? answer.why
        : answer.status === "exists"
        ? "answers"
        : `lacks ${ecosystem.control}`;
      return { ok: answer.status === "exists", words: `${hostOf(registry.url)}: ${words}` };
    });
  }));
  if (!answers.length) return ["ready", "none is needed"];
  return [answers.every(({ ok }) => ok) ? "ready" : "degraded", answers.map(({ words }) => words).join(", ")];
}

async function checked(
  check: string,
  work: () => Result | Promise<Result>,
): Promise<{ check: string; status: Status; detail: string }> {
  const [status, detail] = await Promise.resolve().then(work).catch((error): Result => ["error", messageOf(error)]);
  return { check, status, detail };
}

/** A wrong value exits 1, as it has since the first release. */
function timeoutOf({ count }: Context): number {
  try {
    return count("timeout", TIMEOUT_SECONDS.ceiling) ?? TIMEOUT_SECONDS.usual;
  } catch (error) {
    throw new Refusal(messageOf(error));
  }
}

export const script = command({
  summary: "Checks whether each zeugnis audit has what it needs here.",
  operands: "[root]",
  options: {
    "--offline": "ask no registry",
    "--registry <name=URL>": "ask this registry instead; may be repeated",
    "--timeout <seconds>": `for a registry: ${TIMEOUT_SECONDS.usual}, at most ${TIMEOUT_SECONDS.ceiling}`,
    ...JSON_OPTION,
  },
  async run(context): Promise<void> {
    const root = rootFrom(context, context.operands[0]);
    const registries = registriesFrom(context);
    const seconds = timeoutOf(context);
    const repo = once(() => new Repo(root, readSettings(root)));
    const count = (...patterns: RegExp[]): number =>
      repo().files.filter((file) => patterns.every((each) => each.test(file))).length;
    const declared = once((): Declared[] =>
      ECOSYSTEMS.map((ecosystem) => ({
        ecosystem,
        dependencies: ecosystem.read({ repo: repo(), env: context.env, given: registries.get(ecosystem.id) }),
      })).filter(({ dependencies }) => dependencies.length)
    );
    const checks = await Promise.all([
      checked("manifests", () => {
        const found = declared().map(({ ecosystem, dependencies }) => `${dependencies.length} from ${ecosystem.id}`);
        const broken = repo().notChecked.map(({ file, why }) => `${file}: ${why}`);
        const status = broken.length ? "degraded" : found.length ? "ready" : "not_ready";
        return [status, [...found, ...broken].join(", ") || "none declares a dependency"];
      }),
      checked(
        "registry_reachability",
        () =>
          context.flag("offline")
            ? ["unknown", "no registry was asked"]
            : reach(declared(), new Lookups(seconds, false)),
      ),
      checked("mutation_tools", () => {
        const folders = [
          join(root, "node_modules/.bin"),
          join(root, ".venv/bin"),
          ...context.env.PATH?.split(":") ?? [],
        ];
        const found = MUTATION_TOOLS.filter((tool) => folders.some((folder) => exists(join(folder, tool))));
        return found.length ? ["ready", found.join(", ")] : ["degraded", "none was found; the four audits need none"];
      }),
      checked("source_schema_evidence", () => [
        count(SOURCE) ? "ready" : "not_ready",
        `${plural(count(SOURCE), "JavaScript, TypeScript or Python file")}, ${count(SOURCE, TEST)} of them tests; ` +
        plural(count(SCHEMA), "schema"),
      ]),
      checked("agentic_files", () => [
        count(AGENTIC) ? "ready" : count(SOURCE) ? "degraded" : "not_ready",
        plural(count(AGENTIC), "skill, agent or workflow", "skills, agents or workflows"),
      ]),
    ]);
    const [manifests, registry, , source, agentic] = checks.map(({ status }) => status);
    const verdicts = {
      dependency_audit: manifests === "ready" ? registry : manifests,
      contract_drift: source,
      agentic_reliability: agentic,
      assertion_audit: source === "ready" && !count(SOURCE, TEST) ? "not_ready" : source,
    };
    const summary = { version: 1, checks, verdicts };
    writeOutput(root, "preflight_summary.json", `${JSON.stringify(summary, null, 2)}\n`);
    context.report(summary, [
      ...checks.map(({ check, status, detail }) => printable(`${check.padEnd(24)}${status.padEnd(11)}${detail}`)),
      "",
      ...Object.entries(verdicts).map(([domain, status]) => `${domain.padEnd(24)}${status}`),
    ]);
  },
});

runScriptIfMain(import.meta, script);
