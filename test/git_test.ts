// Holds what Riegel assumes about git to the git on PATH, and to the current one that RIEGEL_CURRENT_GIT names.
import { chmodSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { gitCalls, pushedRefs } from "../scripts/kit/git.ts";
import { gitSettings } from "../scripts/kit/git/config.ts";
import { currentBranch, findRepository, headReflog, refsBelow } from "../scripts/kit/git/repository.ts";
import { actorOf } from "../scripts/kit/project/actor.ts";
import { projectAt } from "../scripts/kit/project/project.ts";
import { LONG_OPTIONS, spelledOut } from "../scripts/kit/shell/programs/git_options.ts";
import { readShell } from "../scripts/kit/shell/reader/read_shell.ts";
import {
  bash,
  cleanEnv,
  commit,
  git,
  installedProject,
  newRepository,
  read,
  run,
  send,
  tempFolder,
  write,
} from "./support/projects.ts";

const CURRENT = process.env.RIEGEL_CURRENT_GIT;

/** Puts this git first on PATH for the tests of a block. */
function useGit(program) {
  const { PATH } = process.env;
  beforeAll(() => {
    const folder = tempFolder();
    if (program) symlinkSync(program, join(folder, "git"));
    process.env.PATH = `${folder}:${PATH}`;
  });
  afterAll(() => void (process.env.PATH = PATH));
}

/** A repository on `topic`, which follows the remote's `main`. Every branch is ahead of the remote's. */
function clone(files = {}) {
  const home = tempFolder();
  const root = newRepository(join(home, "work/app"));
  git(home, "clone", "-q", "--bare", root, "remote.git");
  git(root, "remote", "add", "origin", join(home, "remote.git"));
  git(root, "fetch", "-q");
  commit(root);
  git(root, "switch", "-qc", "topic");
  git(root, "branch", "-qu", "origin/main");
  write(home, files);
  return { home, root, env: cleanEnv({ HOME: home }) };
}

const UPSTREAM = "[push]\ndefault = upstream\n";
const PUSHES = [
  ["the user's file", { ".gitconfig": UPSTREAM }, "git push"],
  ["the XDG file", { ".config/git/config": UPSTREAM }, "git push"],
  ["an include", { ".gitconfig": "[include]\npath = more\n", more: UPSTREAM }, "git push"],
  [
    "a conditional include",
    { ".gitconfig": '[includeIf "gitdir:~/work/"]\npath = more\n', more: UPSTREAM },
    "git push",
  ],
  [
    "a condition that fails",
    { ".gitconfig": '[includeIf "onbranch:x"]\npath = more\n', more: UPSTREAM },
    "git push origin topic",
  ],
  ["a named branch", { ".gitconfig": UPSTREAM }, "git push origin topic"],
  ["HEAD", { ".gitconfig": UPSTREAM }, "git push origin HEAD"],
  [
    "a new branch",
    { ".gitconfig": UPSTREAM },
    "git switch -qc next origin/main && git commit -q --allow-empty -m a && git push",
  ],
  ["a refspec", { ".gitconfig": '[remote "origin"]\npush = refs/heads/*:refs/heads/dev/*\n' }, "git push"],
  [
    "a full refspec and a name",
    { ".gitconfig": '[remote "origin"]\npush = refs/heads/topic:refs/heads/main\n' },
    "git push origin topic",
  ],
  ["a short refspec and a name", { ".gitconfig": '[remote "origin"]\npush = topic:main\n' }, "git push origin topic"],
  ["an alias", { ".config/git/config": '[alias]\nUp = "push origin \\\n HEAD:main" ; a comment\n' }, "git up"],
  ["-c before an alias", { ".gitconfig": "[alias]\np = push\n" }, "git -c push.default=upstream p"],
  ["a variable", { other: UPSTREAM }, "GIT_CONFIG_GLOBAL=~/other git push"],
  ["an earlier command", {}, "git config push.default upstream && git push"],
];

describe.each([["on PATH", undefined], ...CURRENT ? [["that is current", CURRENT]] : []])(
  "the git %s",
  (_, program) => {
    useGit(program);

    test.each(PUSHES)("pushes where Riegel says that it will: %s", (_, files, command) => {
      const { home, root, env } = clone(files);
      const calls = gitCalls(readShell(command, { cwd: root, env }));
      const foreseen = pushedRefs(calls.at(-1), calls).map(({ name }) => name);
      const refs = () =>
        git(join(home, "remote.git"), "for-each-ref", "--format=%(objectname) %(refname:short)").trim().split("\n");
      const before = refs();
      expect(run("bash", ["-c", command], { cwd: root, env }).status).toBe(0);
      expect(foreseen).toEqual(refs().filter((line) => !before.includes(line)).map((line) => line.split(" ")[1]));
    });

    test("sees a change to any file of settings, even to one that was not there", () => {
      const { home, root, env } = clone({
        ".gitconfig": '[user]\nemail = a@x\n[includeIf "onbranch:main"]\npath = ~/job\n',
      });
      const actor = () => actorOf(projectAt(root), env);
      const seen = [actor()];
      git(root, "switch", "-q", "main");
      seen.push(actor());
      write(home, { job: "[user]\nemail = b@x\n" });
      seen.push(actor());
      git(root, "switch", "-q", "topic");
      seen.push(actor());
      git(root, "config", "user.email", "c@x");
      expect([...seen, actor()]).toEqual(["a", "a", "b", "a", "c"].map((name) => `user:${name}@x`));
      expect(gitSettings(undefined, env, "User.Email")).toEqual(["a@x"]);
    });

    test("takes a short form of a long option for the same option as Riegel", () => {
      const root = newRepository();
      const wrong = Object.keys(LONG_OPTIONS).flatMap((command) => {
        const [verb, ...sub] = command.split(" ");
        const names = git(root, verb, ...sub, "--git-completion-helper-all").match(/--[\w-]+/g);
        const known = names.filter((name) =>
          LONG_OPTIONS[command].split(/=? |=$/).includes(name.replace(/^--(?:no-)?/, ""))
        );
        expect(known.length, command).toBeGreaterThan(0);
        // A form that another version of git finds ambiguous may be taken for either option.
        const listed = LONG_OPTIONS[command].split(/=? |=$/).flatMap((name) => [`--${name}`, `--no-${name}`]);
        const rivals = [...names, ...listed];
        return known.flatMap((name) =>
          [...name].map((_, at) => name.slice(0, at + 1))
            .filter((short) =>
              short === name ||
              (!"--no-".startsWith(short) && !rivals.some((other) => other !== name && other.startsWith(short)))
            )
            .filter((short) => spelledOut(verb, [...sub, short]).at(-1) !== name).map((short) => `${command} ${short}`)
        );
      });
      expect(wrong).toEqual([]);
    });
  },
);

describe.skipIf(!CURRENT)("a reftable repository", () => {
  useGit(CURRENT);

  test("has its branches, its HEAD and its reflog, in each work tree and after each change", () => {
    const root = tempFolder();
    git(root, "init", "-q", "-b", "main", "--ref-format=reftable");
    commit(root);
    const repository = findRepository(root);
    expect([currentBranch(repository), refsBelow(repository, "refs/heads/")]).toEqual(["main", ["refs/heads/main"]]);
    const before = headReflog(repository).length;
    git(root, "switch", "-qc", "a/b");
    const head = git(root, "rev-parse", "HEAD").trim();
    expect(`${headReflog(repository).subarray(before)}`).toMatch(
      new RegExp(`^${head} ${head} .*> \\d+ \\S+\tcheckout: .*\n$`),
    );
    git(root, "worktree", "add", "-q", "tree");
    expect([repository, findRepository(join(root, "tree"))].map(currentBranch)).toEqual(["a/b", "tree"]);
    const calls = gitCalls(readShell("git push --force --all", { cwd: root, env: cleanEnv() }));
    expect(pushedRefs(calls[0], calls).map(({ name }) => name)).toEqual(["a/b", "main", "tree"]);
  });

  test("a pull of new settings during an agent's call is explained", () => {
    const root = installedProject();
    git(root, "refs", "migrate", "--ref-format=reftable");
    const mate = tempFolder();
    git(root, "clone", "-q", ".", mate);
    write(mate, { "harness/data/rules.jsonc": "{}\n" });
    commit(mate);
    const call = bash("npm test", { tool_use_id: "open" });
    send(root, call);
    git(root, "pull", "-q", mate, "main");
    expect(send(root, call, { event: "PostToolUse" }).reason).toBe("");
    expect(send(root, bash("touch a"))).toMatchObject({ status: 0, stdout: "" });
  });
});

test("a hook starts git for its settings only once, keeps no secret, and survives a damaged cache", () => {
  const root = installedProject();
  const home = tempFolder();
  const real = run("sh", ["-c", "command -v git"]).stdout.trim();
  write(home, {
    "bin/git": `#!/bin/sh\necho "$*" >>"${home}/starts"\nexec "${real}" "$@"\n`,
    ".gitconfig": '[alias]\nwipe = reset --har\nping = "!curl -u bob:Hunter1x https://a.example; git clean -fdx"\n' +
      "[http]\nextraHeader = Hunter2x\n",
  });
  chmodSync(join(home, "bin/git"), 0o755);
  const env = { HOME: home, PATH: `${home}/bin:${process.env.PATH}` };
  const judge = (command) => {
    write(home, { starts: "" });
    return [
      send(root, bash(command), { env }).reason.match(/rule: ([\w-]+)/)?.[1],
      read(home, "starts").includes("config"),
    ];
  };
  expect([judge("git wipe"), judge("git wipe")]).toEqual([["git-reset-hard", true], ["git-reset-hard", false]]);
  expect(judge("git push --mir")).toEqual(["git-push-mirror", false]);
  expect(judge("git ping")).toEqual(["git-clean-all", true]);
  const cache = join(root, ".git/riegel-cache");
  const kept = readdirSync(cache).filter((name) => name.startsWith("git-"));
  expect(kept.map((name) => read(cache, name)).join()).not.toContain("Hunter");
  for (const name of kept) write(cache, { [name]: read(cache, name).replace("reset --har", "status -s  ") });
  expect(judge("git wipe")).toEqual(["git-reset-hard", true]);
  rmSync(join(home, ".gitconfig"));
  expect(judge("git wipe")).toEqual([undefined, true]);
});
