// A project under the team profile, on a branch of its own, with a local bare remote.
import { join } from "node:path";
import { git, installedProject, tempFolder } from "./projects.ts";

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
