// A project under the team profile, on a branch of its own, with a local bare remote.
import { join } from "node:path";
import { expect } from "vitest";
import { git, installedProject, launcher, run, tempFolder } from "./projects.ts";

const TEAM = {
  "harness/data/project.jsonc": '{ "profile": "team" }',
  "harness/data/team.jsonc": '{ "reviewers": ["reviewer"] }',
  "harness/data/checks.jsonc": '{ "checks": [{ "name": "test", "run": "test ! -f broken" }] }',
};

export function teamProject(files = {}) {
  const root = installedProject({ ...TEAM, ...files });
  const remote = join(tempFolder(), "remote.git");
  git(root, "clone", "-q", "--bare", root, remote);
  git(root, "remote", "add", "origin", remote);
  git(root, "fetch", "-q", "origin");
  git(root, "switch", "-qc", "topic");
  return {
    root,
    remote,
    pushed: () => git(remote, "for-each-ref", "--format=%(objectname)", "refs/heads/topic").trim(),
  };
}

export const headOf = (root) => git(root, "rev-parse", "HEAD").trim();

/** A clone in which git and Riegel know `email` as the user. `riegel` and `git` expect success. */
export function memberOf(remote, email, root = join(tempFolder(), "clone")) {
  git(tempFolder(), "clone", "-q", remote, root);
  git(root, "config", "user.email", email);
  const env = { GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_EMAIL: email };
  const succeeded = ({ status, stdout, stderr }) => (expect(status, stdout + stderr).toBe(0), stdout);
  const member = {
    root,
    env,
    riegel: (line, ...more) => succeeded(launcher(root, [...line.split(" "), ...more], { env })),
    git: (...args) => succeeded(run("git", args, { cwd: root, env })),
    commit: () => (member.git("add", "-A"), member.git("commit", "-qm", "Change")),
    /** What the stage lacks, as `evidence: why` lines. */
    lacks: (...args) =>
      JSON.parse(launcher(root, ["gate", ...args, "--json"], { env }).stdout).missing
        .map(({ evidence, why }) => `${evidence}: ${why}`).join("\n"),
  };
  return member;
}
