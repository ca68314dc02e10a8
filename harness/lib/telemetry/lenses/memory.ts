/** Instruction files and spire's adepts: which are loaded, and which the code has left behind. */
import process from "node:process";
import { scriptsIn } from "#kit/engine/registry.ts";
import { exists } from "#kit/fs/files.ts";
import { git } from "#kit/git/process.ts";
import { childProcess } from "#kit/util/lazy.ts";
import { basename, dirname, join, resolve } from "#kit/util/path.ts";
import { plural } from "#kit/util/text.ts";
import { Groups, shown, tableOf, text } from "./counting.ts";
import type { Lens, LensInput } from "./lens.ts";

/** An instruction file is stale after so many commits below its folder. */
const STALE_COMMITS = 50;
const MAX_FILES = 50;
const ROSTER_TIMEOUT_MS = 20_000;
const INSTRUCTIONS = ["**/CLAUDE.md", "**/CLAUDE.local.md", ".claude/rules/**/*.md"].map((glob) => `:(glob)${glob}`);
const ADEPT = /(?:^|\/)adepts\/([^/]+)\/CLAUDE\.md$/;

/** From spire's own script, which knows the workpad and the drift. A text says why there is none. */
function roster({ units, project, env }: LensInput): { domain: string; drift: unknown; newest: unknown }[] | string {
  const spire = units.find((unit) => basename(unit) === "spire");
  const script = spire && scriptsIn(join(spire, "skills/adepts")).find(({ name }) => name === "roster")?.path;
  if (!script) return "spire is not installed";
  const runtime = process.versions.deno ? ["run", "-A"] : script.endsWith(".ts") ? process.execArgv : [];
  const options = { cwd: project.root, env, encoding: "utf8", timeout: ROSTER_TIMEOUT_MS } as const;
  try {
    return [
      ...JSON.parse(childProcess().spawnSync(process.execPath, [...runtime, script, "--json"], options).stdout).adepts,
    ];
  } catch {
    return "spire's roster gave no answer";
  }
}

/** Null for a file that git does not know. */
function commitsSince(root: string, path: string): number | null {
  const commit = git(root, ["log", "-1", "--format=%H", "--", `:(literal)${path}`])?.trim();
  const folder = `:(literal)${dirname(path).replace(/(?:^|\/)\.claude(?:\/.*)?$/, "") || "."}`;
  const count = commit && git(root, ["rev-list", "--count", "--no-merges", `${commit}..HEAD`, "--", folder]);
  return count ? Number(count) : null;
}

export const memory: Lens = {
  name: "memory",
  open(scope) {
    const { root } = scope.project;
    const loads = new Groups(() => ({ count: 0, last: "" }));
    return {
      on: {
        instructions_loaded({ path, ts }): void {
          const load = loads.at(text(path));
          load.count++;
          load.last = ts.slice(0, 10);
        },
      },
      report() {
        const listed = git(root, [
          "ls-files",
          "-z",
          "--cached",
          "--others",
          "--exclude-standard",
          "--",
          ...INSTRUCTIONS,
        ]);
        const paths = [...new Set([...loads.keys(), ...listed?.split("\0").filter(Boolean) ?? []])];
        const plain = paths.filter((path) => !ADEPT.test(path));
        const files = plain.slice(0, MAX_FILES).map((path) => {
          const commits = commitsSince(root, path);
          const state = !exists(resolve(root, path))
            ? "gone"
            : commits === null
            ? "unknown"
            : commits >= STALE_COMMITS
            ? "stale"
            : "current";
          return {
            path: shown(path),
            loads: loads.get(path)?.count ?? 0,
            last_loaded: loads.get(path)?.last ?? null,
            commits_since: commits,
            state,
          };
        });
        const known = roster(scope);
        const adepts = (typeof known === "string" ? [] : known).map(({ domain, drift, newest }) => ({
          domain: shown(domain),
          loads: paths.filter((path) => ADEPT.exec(path)?.[1] === domain).reduce(
            (sum, path) => sum + (loads.get(path)?.count ?? 0),
            0,
          ),
          last_journal: typeof newest === "string" ? newest : null,
          drift: typeof drift === "number" ? drift : null,
          state: typeof drift !== "number" ? "unknown" : drift ? "stale" : "current",
        }));
        const all = [...files, ...adepts];
        const [stale, unknown] = ["stale", "unknown"].map((wanted) =>
          all.filter(({ state }) => state === wanted).length
        );
        const unread = all.filter(({ loads }) => !loads).length;
        return {
          verdict: `Of ${plural(files.length, "instruction file")} and ${
            plural(adepts.length, "adept")
          }, ${stale} stale and ${unread} never loaded.`,
          tone: stale ? "warn" : all.length > unknown ? "good" : "none",
          tables: [tableOf("Instruction files", files, "loads"), tableOf("Adepts", adepts, "loads")],
          data: { instruction_files: files, adepts, stale, never_loaded: unread, stale_after_commits: STALE_COMMITS },
          notMeasured: [
            ...typeof known === "string" ? [`adepts: ${known}`] : [],
            ...listed === undefined ? ["instruction files that were never loaded: git could not list them"] : [],
            ...plain.length > MAX_FILES ? [`instruction files after the first ${MAX_FILES}`] : [],
            ...unknown ? [`the age of ${unknown} of these, which git cannot tell`] : [],
            "whether an instruction is true or was followed: stale only means that the code has moved on",
          ],
        };
      },
    };
  },
};
