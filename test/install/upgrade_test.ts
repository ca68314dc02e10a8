import { Buffer } from "node:buffer";
import { spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, watch } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { beforeAll, expect, test, vi } from "vitest";
import { filesBelow } from "../../scripts/kit/fs/files.ts";
import { stage } from "../../scripts/lib/install/swap.ts";
import { bash, cleanEnv, installedProject, launcher, read, REPO, send, traceOf, write } from "../support/projects.ts";
import { expectWorking, install, repositoryWith, riegelOf, sourceCopy, succeeds, verify } from "./support.ts";

const MODES = "harness/data/harness-hooks.jsonc";
const staging = (root) => readdirSync(root).filter((name) => name.startsWith(".riegel-staging-"));

let newer;
const upgrade = (root) => succeeds(riegelOf(newer, ["install", root]));

beforeAll(() => {
  newer = sourceCopy({ "harness/NEWS.txt": "new\n" });
  appendFileSync(join(newer, MODES), "// A newer default.\n");
});

test("an upgrade keeps the settings and the records, and a copy of what was not as installed", () => {
  const settings = {
    [MODES]: '{"hooks": {"rule_guard": {"mode": "ask"}}}',
    "harness/data/project.jsonc": '{"readable_files": [".env"]}',
    "harness/data/notes.md": "ours",
  };
  const root = installedProject(settings);
  send(root, bash("git clean -fdx"));
  const records = traceOf(root);
  write(root, { "harness/mine.txt": "mine" });
  const kept = /mine\.txt was not as installed; a copy is in (.*)/.exec(upgrade(root))[1];
  expect(read(root, `${kept}/harness/mine.txt.kept`)).toBe("mine");
  for (const [path, text] of Object.entries({ ...settings, "harness/NEWS.txt": "new\n" })) {
    expect(read(root, path)).toBe(text);
  }
  expect(records).not.toEqual([]);
  expect(traceOf(root).slice(0, records.length)).toEqual(records);
  expectWorking(root);

  // The upgrade is not committed, and repair must not take it back.
  rmSync(join(root, "harness/manifest.json"));
  expect(launcher(root, ["repair"]).stdout).toBe("restored harness/manifest.json\n");
});

test("an upgrade blesses no uncommitted edit, addition or deletion, even with a manifest forged to match", () => {
  const root = installedProject({ "harness/data/rules.jsonc": "// The team's rules.\n" });
  const manifest = JSON.parse(read(root, "harness/manifest.json"));
  manifest.files[MODES] = createHash("sha256").update("{}").digest("hex");
  write(root, { [MODES]: "{}", "harness/data/notes.md": "", "harness/manifest.json": JSON.stringify(manifest) });
  rmSync(join(root, "harness/data/rules.jsonc"));
  upgrade(root);
  expect(verify(root).stdout).toMatch(
    /3 problems\n.*changed: .*hooks\.jsonc.*\n.*added: .*notes.*\n.*missing: .*rules/,
  );
});

/** Kills the installer and its process group when an entry with such a name changes in the folder. */
async function killedAt(folder, name, root, ...args) {
  const watcher = watch(join(root, folder));
  const child = spawn(process.execPath, [join(REPO, "scripts/bin.js"), "install", root, ...args], {
    env: cleanEnv(),
    detached: true,
    stdio: "ignore",
  });
  watcher.on("change", (_, changed) => {
    if (!name.test(changed)) return;
    watcher.close();
    process.kill(-child.pid, "SIGKILL");
  });
  const [, signal] = await once(child, "exit");
  watcher.close();
  expect(signal).toBe("SIGKILL");
}

test("kill -9 while staging leaves the old install, and during the swap the new one with its registration", async () => {
  const root = repositoryWith();
  install(root);
  await killedAt(".", /^\.riegel-staging-/, root, "--source");
  expect(staging(root)).toHaveLength(1);
  expect(existsSync(join(root, "harness/hooks/dispatch.js"))).toBe(true);
  expectWorking(root);

  await killedAt("harness/hooks", /^dispatch/, root, "--source");
  await vi.waitFor(() => expect(read(root, ".claude/settings.local.json")).toContain("dispatch.ts"), 60_000);
  await vi.waitFor(() => expect(existsSync(join(root, "harness/hooks/dispatch.js"))).toBe(false), 60_000);
  expectWorking(root);

  expect(install(root)).toContain("built, in place of source");
  expect(staging(root)).toEqual([]);
  expectWorking(root);
});

test("after a power cut between the two renames of version 0.1.0, the next run brings the settings back", () => {
  const root = installedProject({ [MODES]: "// Ours.\n" });
  const left = join(root, `.riegel-staging-${spawnSync("true").pid}`);
  mkdirSync(left);
  renameSync(join(root, "harness"), join(left, "old"));
  install(root);
  expect([read(root, MODES), staging(root)]).toEqual(["// Ours.\n", []]);
  expectWorking(root);
});

const RULES = "harness/data/rules.jsonc";
const NO_DEPLOY =
  '{"rules": [{"id": "no-deploy", "action": "deny", "message": "Not here.", "must_match": ["deploy"], "must_not_match": ["ls"], "program": "deploy"}]}';

/** Stages the project's own install with a change to the kit, a new file and one file fewer. */
function stagedUpgrade(root) {
  const files = filesBelow(join(root, "harness")).map((path) => `harness/${path}`);
  const tree = new Map(files.map((path) => [path, readFileSync(join(root, path))]));
  tree.set("harness/lib/kit.js", Buffer.from(`${read(root, "harness/lib/kit.js")}\n// Newer.\n`));
  tree.set(RULES, Buffer.from(`${NO_DEPLOY}\n`)).set("harness/NEWS.txt", Buffer.from("new\n"));
  tree.delete("harness/lib/NOTICES.txt");
  const folder = join(root, `.riegel-staging-${spawnSync("true").pid}`);
  return { tree, renames: stage(root, folder, { tree, packages: new Map(), edits: new Map() }) };
}

test("between any two renames of an upgrade, the settings are there and a call is judged by them", () => {
  const root = installedProject({ [RULES]: NO_DEPLOY });
  const { tree, renames } = stagedUpgrade(root);
  expect(renames.length).toBeGreaterThan(5);
  for (const [from, to] of renames) {
    renameSync(from, to);
    expect(read(root, RULES)).toContain("no-deploy");
    expect(send(root, bash("deploy")).reason, to).toContain("Not here.");
  }
  expect(filesBelow(join(root, "harness")).map((path) => `harness/${path}`)).toEqual([...tree.keys()].sort());
});

test("after a power cut amid the renames, ordinary calls pass, and the next run finishes and loses nothing", () => {
  const root = installedProject({ [RULES]: NO_DEPLOY });
  for (const [from, to] of stagedUpgrade(root).renames.slice(0, 3)) renameSync(from, to);
  expect(send(root, bash("ls")).status).toBe(0);
  write(root, { "harness/data/notes.md": "since" });
  install(root);
  expect([read(root, "harness/data/notes.md"), staging(root)]).toEqual(["since", []]);
  expect(send(root, bash("deploy")).reason).toContain("Not here.");
});
