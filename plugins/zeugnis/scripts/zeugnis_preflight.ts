/** Says whether each audit has what it needs here. No check's failure stops another, and none blocks an audit. */
import { messageOf, UsageError } from "#kit/errors.ts";
import { exists } from "#kit/files.ts";
import { basename, join } from "#kit/path.ts";
import { once } from "#kit/lazy.ts";
import { printable } from "#kit/quote.ts";
import { command, type Context, JSON_OPTION, runIfMain } from "#kit/script.ts";
import { bounded, rootFrom } from "../lib/cycle_script.ts";
import { writeOutput } from "../lib/output.ts";
import { Repo } from "../lib/repo.ts";
import { counted } from "../lib/standing.ts";

type Status = "ready" | "degraded" | "not_ready" | "error" | "unknown";
type Result = [Status, detail: string];

const TIMEOUT_SECONDS = { usual: 10, ceiling: 60 };
/** `probe` is a well-known package, so that none of the project's names is sent. */
const ECOSYSTEMS: Record<string, { manifest: RegExp; registry: string; probe: string }> = {
  npm: { manifest: /^package\.json$/, registry: "https://registry.npmjs.org", probe: "ms" },
  pypi: {
    manifest: /^(?:pyproject\.toml|.*requirements.*\.(?:txt|in))$/,
    registry: "https://pypi.org",
    probe: "pypi/six/json",
  },
  crates: { manifest: /^Cargo\.toml$/, registry: "https://index.crates.io", probe: "li/bc/libc" },
  go: { manifest: /^go\.mod$/, registry: "https://proxy.golang.org", probe: "golang.org/x/text/@latest" },
  rubygems: { manifest: /^Gemfile$/, registry: "https://rubygems.org", probe: "api/v1/gems/rake.json" },
};
const MUTATION_TOOLS = ["mutmut", "cosmic-ray", "cargo-mutants", "stryker"];
const SOURCE = /\.(?:[cm]?[jt]sx?|py)$/;
const TEST = /(?:^|\/)(?:(?:__)?tests?(?:__)?\/|test_)|[._](?:test|spec)\.\w+$/;
const SCHEMA = /(?:openapi|swagger)[^/]*\.(?:ya?ml|json)$|\.(?:graphql|gql)$/i;
const AGENTIC = /(?:^|\/)(?:SKILL\.md|(?:agents|commands)\/.*\.md|workflows\/.*)$/;

function registriesFrom({ values }: Context): Record<string, string> {
  return Object.fromEntries(
    values("registry").map((given) => {
      const [name, url = ""] = given.split(/=(.*)/s);
      if (Object.hasOwn(ECOSYSTEMS, name) && /^https?:\/\//.test(url)) return [name, url.replace(/\/+$/, "")];
      throw new UsageError(`--registry takes <name>=<URL>, for ${Object.keys(ECOSYSTEMS).join(", ")}`);
    }),
  );
}

async function reach(urls: [name: string, url: string][], seconds: number): Promise<Result> {
  const answers = await Promise.all(urls.map(async ([name, url]) => {
    try {
      const response = await fetch(url, { signal: AbortSignal.timeout(seconds * 1000) });
      await response.body?.cancel();
      return { ok: response.ok, words: `${name} answered ${response.status}` };
    } catch {
      return { ok: false, words: `${name} did not answer` };
    }
  }));
  return [answers.every(({ ok }) => ok) ? "ready" : "degraded", answers.map(({ words }) => words).join(", ")];
}

async function checked(
  check: string,
  work: () => Result | Promise<Result>,
): Promise<{ check: string; status: Status; detail: string }> {
  const [status, detail] = await Promise.resolve().then(work).catch((error): Result => ["error", messageOf(error)]);
  return { check, status, detail };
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
    const seconds = bounded(context, "timeout", TIMEOUT_SECONDS.ceiling) ?? TIMEOUT_SECONDS.usual;
    const files = once(() => new Repo(root).files);
    const count = (...patterns: RegExp[]): number =>
      files().filter((file) => patterns.every((each) => each.test(file))).length;
    const used = (): string[] =>
      Object.keys(ECOSYSTEMS).filter((name) => files().some((file) => ECOSYSTEMS[name].manifest.test(basename(file))));
    const checks = await Promise.all([
      checked("manifests", () => used().length ? ["ready", used().join(", ")] : ["not_ready", "none was found"]),
      checked("registry_reachability", () => {
        if (context.flag("offline") || !used().length) return ["unknown", "no registry was asked"];
        return reach(
          used().map((name) => [name, `${registries[name] ?? ECOSYSTEMS[name].registry}/${ECOSYSTEMS[name].probe}`]),
          seconds,
        );
      }),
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
        `${counted(count(SOURCE), "JavaScript, TypeScript or Python file")}, ${count(SOURCE, TEST)} of them tests; ` +
        counted(count(SCHEMA), "schema"),
      ]),
      checked("agentic_files", () => [
        count(AGENTIC) ? "ready" : count(SOURCE) ? "degraded" : "not_ready",
        counted(count(AGENTIC), "skill, agent or workflow", "skills, agents or workflows"),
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

runIfMain(import.meta, script);
