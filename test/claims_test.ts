// Claims between real processes: races, clones of one remote, and kill -9 at every step.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { bash, cleanEnv, git, installedProject, read, run, send, tempFolder, write } from "./support/projects.ts";

const ROUNDS = Number(process.env.RIEGEL_CLAIM_ROUNDS ?? 2);
const scriptOf = (root) => join(root, "harness/scripts/claims.js");

function preload(source) {
  const folder = tempFolder();
  write(folder, { "preload.cjs": `const fs = require("fs"), cp = require("child_process");\n${source}` });
  return ["-r", join(folder, "preload.cjs")];
}

function claims(root, session, words, { node = [], cwd = root, env } = {}) {
  const result = run(process.execPath, [...node, scriptOf(root), ...words.split(" "), "--json"], {
    cwd,
    env: { CLAUDE_CODE_SESSION_ID: session, ...env },
  });
  return { ...result, ...result.stdout && JSON.parse(result.stdout) };
}

/** Holds each racer just before its first swap until all have read the same ledger, which is the worst case. */
const BARRIER = `
  let waited;
  const wait = () => { if (!waited) { waited = true; fs.writeSync(3, "r"); fs.readSync(3, Buffer.alloc(1)); } };
  const { linkSync } = fs, { spawnSync } = cp;
  fs.linkSync = (from, to) => (to.includes("/ledger/") && wait(), linkSync(from, to));
  cp.spawnSync = (program, args, options) => (args.includes("push") && wait(), spawnSync(program, args, options));`;

let sessions = 0;

async function race(racers) {
  const node = preload(BARRIER);
  const children = racers.map(([root, words]) =>
    spawn(process.execPath, [...node, scriptOf(root), ...words.split(" "), "--json"], {
      cwd: root,
      env: cleanEnv({ CLAUDE_CODE_SESSION_ID: `s${++sessions}` }),
      stdio: ["ignore", "pipe", "inherit", "pipe"],
    })
  );
  const answers = children.map(async (child) => {
    const [out, [status]] = await Promise.all([text(child.stdout), once(child, "exit")]);
    return { status, ...JSON.parse(out) };
  });
  await Promise.all(children.map((child, index) => Promise.race([once(child.stdio[3], "data"), answers[index]])));
  for (const child of children) child.stdio[3].on("error", () => {}).write("g");
  return Promise.all(answers);
}

function onlyWinner(answers) {
  expect(answers.map(({ status }) => status).sort()).toEqual([0, ...Array(answers.length - 1).fill(1)]);
  const { claim } = answers.find(({ ok }) => ok);
  expect(new Set(answers.map((answer) => answer.claim.session))).toEqual(new Set([claim.session]));
  return claim;
}

const IN_THE_PAST = "const { now } = Date; Date.now = () => now() - 5 * 3600e3;";
const leaveExpired = (root, words) =>
  expect(claims(root, "gone", `acquire ${words}`, { node: preload(IN_THE_PAST) }).ok).toBe(true);

function clones(count) {
  const remote = join(tempFolder(), "remote.git");
  git(tempFolder(), "clone", "-q", "--bare", installedProject(), remote);
  const roots = Array.from({ length: count }, () => join(tempFolder(), "my clone"));
  for (const root of roots) git(tempFolder(), "clone", "-q", remote, root);
  return { remote, roots };
}

test("32 processes race for a free claim and for an expired one, and one wins each round", async () => {
  const root = installedProject();
  const crowd = (words) => race(Array.from({ length: 32 }, (_, index) => [root, words(index)]));
  for (let round = 0; round < ROUNDS; round++) {
    const free = onlyWinner(await crowd(() => `acquire free-${round}`));
    expect(claims(root, "", `status free-${round}`).claim.claim_id).toBe(free.claim_id);
    leaveExpired(root, `old-${round}`);
    const taken = onlyWinner(await crowd((index) => `${index % 2 ? "acquire" : "reclaim"} old-${round}`));
    expect(claims(root, "", `status old-${round}`).claim.claim_id).toBe(taken.claim_id);
  }
});

test("of racing reservations of one path one wins, and racing claims that do not collide all do", async () => {
  const root = installedProject();
  const crowd = (words) => race(Array.from({ length: 12 }, (_, index) => [root, words(index)]));
  onlyWinner(await crowd((index) => `acquire same-${index} --paths src/*.ts`));
  await crowd((index) => `acquire own-${index} --paths lib/${index}`);
  expect(claims(root, "", "list").claims).toHaveLength(13);
});

test("a writer that stalls just before its swap loses, although its number has been swept meanwhile", () => {
  const root = installedProject();
  const node = preload(`
    const { linkSync } = fs;
    fs.linkSync = (from, to) => {
      for (let n = 0; to.endsWith("/1.json") && n < 10; n++) {
        const env = { ...process.env, CLAUDE_CODE_SESSION_ID: "quick" };
        cp.spawnSync(process.execPath, [process.argv[1], n ? "renew" : "acquire", "T"], { env });
      }
      linkSync(from, to);
    };`);
  expect(claims(root, "slow", "acquire T", { node })).toMatchObject({ reason: "exists", claim: { session: "quick" } });
  expect(readdirSync(join(root, "state/claims/ledger"))).not.toContain("1.json");
});

test("work trees share the claims, and paths are taken from the current folder", () => {
  const root = installedProject();
  const tree = join(tempFolder(), "tree");
  git(root, "worktree", "add", "-q", tree);
  expect(claims(tree, "a", "acquire T --paths app.ts", { cwd: join(tree, "src") }).claim.paths).toEqual(["src/app.ts"]);
  expect(claims(root, "b", "acquire T").reason).toBe("exists");
  expect(send(root, bash("echo > src/app.ts")).reason).toContain("[claim_guard]");
  expect(send(tree, bash("echo > src/app.ts", { session_id: "a" })).status).toBe(0);
  for (const command of ["rm -r state/claims", "echo {} > state/claims/ledger/9.json", "touch state/claim-callers/x"]) {
    expect(send(root, bash(command)).reason).toContain("[write_guard]");
  }
  expect(git(root, "status", "--short")).toBe("");
});

test("clones of one bare repository race, and one wins each round", async () => {
  const { roots } = clones(6);
  for (let round = 0; round < ROUNDS; round++) {
    onlyWinner(await race(roots.map((root) => [root, `acquire free-${round} --remote origin`])));
    leaveExpired(roots[0], `old-${round} --remote origin`);
    const { claim_id } = onlyWinner(await race(roots.map((root) => [root, `reclaim old-${round} --remote origin`])));
    expect(claims(roots[1], "", `status old-${round} --remote origin`).claim.claim_id).toBe(claim_id);
    expect(claims(roots[0], "gone", `release old-${round}`).reason).toBe("not_holder");
  }
});

test("a push that comes late loses, and one whose answer is lost still counts", () => {
  const { roots: [here, there] } = clones(2);
  const aroundPush = (body) =>
    preload(`
      const { spawnSync } = cp;
      const rival = (task) => spawnSync(process.execPath, [${
      JSON.stringify(scriptOf(there))
    }, "acquire", task, "--remote", "origin"], {
        env: { ...process.env, CLAUDE_CODE_SESSION_ID: "rival" },
      });
      cp.spawnSync = (...call) => {
        if (!call[1].includes("push")) return spawnSync(...call);
        ${body}
      };`);
  const late = aroundPush('rival("T"); return spawnSync(...call);');
  expect(claims(here, "slow", "acquire T --remote origin", { node: late })).toMatchObject({
    reason: "exists",
    claim: { session: "rival" },
  });
  const unanswered = aroundPush('const answer = spawnSync(...call); rival("V"); return { ...answer, status: 1 };');
  expect(claims(here, "slow", "acquire U --remote origin", { node: unanswered }).ok).toBe(true);
  expect(claims(here, "", "list").claims.map(({ session }) => session)).toEqual(["rival", "slow", "rival"]);
});

test("the guard goes by the last fetch, and a remote that fails is an error, not an answer", () => {
  const { remote, roots: [here, there] } = clones(2);
  const edit = () => send(here, bash("echo > src/app.ts")).status;
  expect(claims(there, "a", "acquire T --remote origin --paths src").ok).toBe(true);
  expect(edit()).toBe(0);
  expect(claims(here, "s", "acquire U --remote origin --paths src/app.ts").reason).toBe("paths_overlap");
  expect(claims(here, "s", "acquire T").reason).toBe("exists");
  renameSync(remote, `${remote}.away`);
  expect(edit()).toBe(2);
  expect(claims(there, "a", "release T")).toMatchObject({ status: 1, stderr: expect.stringContaining("reach origin") });
  renameSync(`${remote}.away`, remote);
  git(remote, "config", "--add", "receive.hideRefs", "refs/riegel");
  expect(claims(there, "a", "release T")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("could not push"),
  });
  git(remote, "config", "--unset-all", "receive.hideRefs");
  expect(claims(there, "a", "release T").ok).toBe(true);
  expect(claims(here, "s", "list --remote origin").claims).toEqual([]);
  expect(edit()).toBe(0);
});

/** Dies just before the nth operation that changes anything; a file that it was writing is left half written. */
const KILLER = `
  let left = +process.env.DIE_AT;
  const { writeFileSync } = fs;
  for (const [owner, names] of [[fs, "mkdirSync writeFileSync linkSync unlinkSync renameSync openSync"], [cp, "spawnSync"]]) {
    for (const name of names.split(" ")) {
      const real = owner[name];
      owner[name] = (...args) => {
        if ((name !== "openSync" || args[1] === "a+") && --left === 0) {
          if (name === "writeFileSync") writeFileSync(args[0], args[1].slice(0, 20));
          process.kill(process.pid, "SIGKILL");
        }
        return real(...args);
      };
    }
  }`;

test.each([
  ["acquire", ""],
  ["reclaim", ""],
  ["renew", ""],
  ["release", ""],
  ["acquire", " --remote origin"],
])("kill -9 at any step of %s%s leaves the claim whole or absent, and nothing stuck", (verb, where) => {
  const root = where ? clones(1).roots[0] : installedProject();
  const node = preload(KILLER);
  const holders = new Set();
  for (let step = 1;; step++) {
    const task = `T${step}${where}`;
    if (verb === "reclaim") leaveExpired(root, task);
    else if (verb !== "acquire") claims(root, "victim", `acquire ${task}`);
    const { signal, status } = claims(root, "victim", `${verb} ${task}`, { node, env: { DIE_AT: step } });
    const next = claims(root, "next", `acquire ${task}`);
    expect(next.stderr).toBe("");
    holders.add(next.claim.session);
    if (!next.ok) expect(claims(root, "victim", `release ${task}`).ok).toBe(true);
    if (signal) continue;
    expect([status, step > 4]).toEqual([0, true]);
    break;
  }
  // Deaths on both sides of the swap have been seen.
  expect([...holders].sort()).toEqual(verb === "renew" ? ["victim"] : ["next", "victim"]);
  expect(read(root, "state/.gitignore")).toContain("*");
});
