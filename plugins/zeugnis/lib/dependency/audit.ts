/** Finds names that no registry has, imitations of popular names, and imports that no manifest declares. */
import type { Context } from "#kit/cli/command.ts";
import { unknownName } from "#kit/util/did_you_mean.ts";
import { UsageError } from "#kit/util/errors.ts";
import type { Audit, Candidate } from "../audit/candidates.ts";
import type { Repo } from "../languages/repo.ts";
import { cargo } from "./cargo.ts";
import type { Dependency, Ecosystem, ManifestContents } from "./ecosystem.ts";
import { go } from "./go.ts";
import { importCandidates } from "./imports.ts";
import { undeclaredInJs } from "./js_imports.ts";
import { type Answer, hostOf, Lookups } from "./lookup.ts";
import { npm, scopeOf } from "./npm.ts";
import { pypi } from "./pypi.ts";
import { undeclaredInPython } from "./python_imports.ts";
import { rubygems } from "./rubygems.ts";
import { imitationFinder, isNear } from "./typosquat.ts";
import { invented } from "../modules/invented.ts";

export const ECOSYSTEMS = [npm, pypi, cargo, go, rubygems];

const TIMEOUT_SECONDS = { usual: 10, most: 60 };
/** A look-alike with this many releases has a life of its own. */
const ESTABLISHED_RELEASES = 10;
/** A scope with this many popular packages, such as @types, publishes in the open. */
const OPEN_SCOPE_PACKAGES = 5;

interface Lookup {
  ecosystem: string;
  name: string;
  evidence: string;
  status: Answer["status"] | "private";
  why?: string;
}

function givenRegistries(context: Context): Map<string, string> {
  const ids = ECOSYSTEMS.map(({ id }) => id);
  return new Map(
    context.values("registry").map((text) => {
      const [, kind, url] = /^(\w+)=(https?:\/\/.+)$/.exec(text) ?? [];
      if (!kind || !URL.canParse(url)) {
        throw new UsageError("--registry takes <ecosystem>=<URL>, such as npm=https://npm.example.com");
      }
      const id = kind === "cargo" ? cargo.id : kind;
      if (!ids.includes(id)) throw new UsageError(unknownName("ecosystem", kind, ids));
      return [id, url.replace(/\/+$/, "")];
    }),
  );
}

function timeoutOf(context: Context): number {
  const seconds = Number(context.value("timeout") ?? TIMEOUT_SECONDS.usual);
  if (seconds > 0 && seconds <= TIMEOUT_SECONDS.most) return seconds;
  throw new UsageError(`--timeout takes seconds, above 0 and at most ${TIMEOUT_SECONDS.most}`);
}

async function check(
  ecosystem: Ecosystem,
  reading: ManifestContents,
  lookups: Lookups,
): Promise<{ lookup: Lookup; file: string; candidate?: Candidate }[]> {
  const { id, normal } = ecosystem;
  const unique = new Map<string, Dependency>();
  for (
    const each of ecosystem.read(reading).filter(({ file }) => reading.repo.changed?.has(file) ?? true).sort((a, b) =>
      a.line - b.line
    )
  ) {
    const key = `${each.file}\0${ecosystem.addresses("", each.name)[0]}`;
    if (!unique.has(key)) unique.set(key, each);
  }
  reading.repo.count("manifests", new Set([...unique.values()].map(({ file }) => file)).size);
  reading.repo.count("declared packages", unique.size);
  if (!unique.size) return [];
  const popular = await ecosystem.popular();
  const imitated = imitationFinder(popular);
  const isOpen = (scope?: string): boolean =>
    scope !== undefined && popular.filter((name) => name.startsWith(`${scope}/`)).length >= OPEN_SCOPE_PACKAGES;
  const answering = new Set<string>();
  return await Promise.all([...unique.values()].map(async ({ name, file, line, range, registry, doubt }) => {
    const result = (
      status: Lookup["status"],
      why?: string,
      candidate?: Candidate,
    ): { lookup: Lookup; file: string; candidate?: Candidate } => ({
      lookup: { ecosystem: id, name, evidence: `${file}:${line}`, status, why },
      file,
      candidate,
    });
    if (!registry && !doubt) return result("private");
    const answer: Answer = registry ? await lookups.ask(ecosystem, registry, name) : { status: "skipped", why: doubt! };
    if (registry && answer.status === "exists") answering.add(registry.url);
    const resembles = imitated(normal(name));
    const common = { file, line, anchor: name, fields: { package: name, ecosystem: id, resembles } };
    if (registry && answer.status === "not_found" && (!doubt || isOpen(scopeOf(name)))) {
      return result("not_found", undefined, {
        ...common,
        category: "hallucinated-dependency",
        severity: "High",
        title: `${name} does not exist on ${hostOf(registry.url)}${resembles ? `; did you mean ${resembles}?` : ""}`,
        method: "a second address of the registry",
        async recheck(): Promise<boolean | undefined> {
          const second = await lookups.ask(ecosystem, registry, name, 1);
          if (second.status !== "not_found") return second.status === "exists" ? false : undefined;
          // A team's registry may say 404 to everything that it is asked without a login.
          if (
            answering.has(registry.url) || registry.url === ecosystem.publicUrl ||
            reading.given?.startsWith(registry.url)
          ) return true;
          return (await lookups.ask(ecosystem, registry, ecosystem.control)).status === "exists" || undefined;
        },
      });
    }
    const imitation: Candidate | undefined = resembles === undefined ? undefined : {
      ...common,
      category: "typosquat-adjacent",
      severity: "Medium",
      title: `${name} is one slip away from the popular ${resembles}`,
      method: "edit distance and the number of releases",
      recheck: () =>
        isNear(normal(name), resembles) && !(answer.status === "exists" && answer.releases >= ESTABLISHED_RELEASES),
    };
    if (
      answer.status === "exists" && range && answer.versions.length &&
      ecosystem.versions!.satisfies(answer.versions, range) === false
    ) {
      return result("exists", undefined, {
        ...common,
        anchor: `${name} ${range}`,
        category: "hallucinated-version",
        severity: "High",
        title: `${name} has no version ${range} on ${hostOf(registry!.url)}`,
        method: "a second address of the registry",
        async recheck(): Promise<boolean | undefined> {
          const second = await lookups.ask(ecosystem, registry!, name, range);
          return second.status === "skipped"
            ? undefined
            : second.status === "not_found" || !ecosystem.versions!.satisfies(second.versions, range);
        },
      });
    }
    if (answer.status === "exists") return result("exists", undefined, imitation);
    const why = answer.status === "skipped" ? answer.why : `not found, but ${doubt}`;
    return result("skipped", !registry || why === "offline" ? why : `${hostOf(registry.url)}: ${why}`, imitation);
  }));
}

function listSkipped(repo: Repo, results: { lookup: Lookup; file: string }[]): void {
  const groups = new Map<string, string[]>();
  for (const { file, lookup: { status, why, name } } of results) {
    const key = `${file}\0${why}`;
    if (status === "skipped") (groups.get(key) ?? groups.set(key, []).get(key)!).push(name);
  }
  for (const [key, names] of groups) {
    const [file, why] = key.split("\0");
    repo.unchecked(
      file,
      `look-up skipped (${why}): ${names.slice(0, 3).join(", ")}${
        names.length > 3 ? ` and ${names.length - 3} more` : ""
      }`,
    );
  }
}

/** One command asks for each address once, however often it audits. */
const lookupsOf = new WeakMap<Context, Lookups>();

export const audit: Audit = {
  domain: "dependency_audit",
  summary: "Finds packages, versions, files and exports that do not exist, typosquats, and undeclared imports.",
  languages: ["js", "py"],
  examines: ["manifests", "declared packages"],
  options: {
    "--registry <ecosystem=URL>": "ask this registry for npm, pypi, crates, go or rubygems; may be repeated",
    "--timeout <seconds>": `for each look-up; ${TIMEOUT_SECONDS.usual} unless given, at most ${TIMEOUT_SECONDS.most}`,
    "--offline": "ask no registry, and list the look-ups as skipped",
  },
  async find(repo, context) {
    const [given, timeoutSeconds] = [givenRegistries(context), timeoutOf(context)];
    const lookups = lookupsOf.get(context) ??
      lookupsOf.set(context, new Lookups(timeoutSeconds, context.flag("offline"))).get(context)!;
    // Parsing comes first, as it would use up the time of look-ups that are under way.
    const imports = importCandidates([...await undeclaredInJs(repo), ...await undeclaredInPython(repo)]);
    const missing = await invented(repo, "dependencies");
    const results = (await Promise.all(
      ECOSYSTEMS.map((ecosystem) =>
        check(ecosystem, { repo, env: context.env, given: given.get(ecosystem.id) }, lookups)
      ),
    )).flat();
    listSkipped(repo, results);
    const having = (wanted: Lookup["status"]): Lookup[] =>
      results.map(({ lookup }) => lookup).filter(({ status }) => status === wanted);
    const statuses = ["exists", "not_found", "private", "skipped"] as const;
    return {
      candidates: [...results.flatMap(({ candidate }) => candidate ?? []), ...imports, ...missing],
      extra: {
        timeoutSeconds,
        lookupCounts: Object.fromEntries(statuses.map((status) => [status, having(status).length])),
        skipped: having("skipped"),
      },
    };
  },
};
