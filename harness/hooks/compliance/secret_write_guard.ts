/**
 * Refuses to write a live-looking token or private key into a file that git would pick up.
 * Content that cannot be known passes; known secret content going to an unknown path is put to the user.
 */
import { isKnown } from "#kit/activity.ts";
import { isFolder, peek } from "#kit/fs/files.ts";
import { findUp, isInside, realPath } from "#kit/fs/real_path.ts";
import { git } from "#kit/git/process.ts";
import { findRepository } from "#kit/git/repository.ts";
import { ask, type Call, compliance, deny, type Rule, runIfMain } from "#kit/hook.ts";
import { basename, relative } from "#kit/util/path.ts";
import { findSecrets } from "#kit/util/secrets.ts";

const WRITE_SECRET: Rule = {
  id: "write-secret",
  purpose:
    "Refuses to write a live token or private key where git would take it, and asks if the path cannot be known.",
  stops: [{ scenario: "a token" }, { scenario: "a private key" }],
  passes: [{ scenario: "an ignored file" }, { scenario: "a placeholder" }],
};

const INSTEAD = "Read it from an environment variable, and keep the value in a file that git ignores, such as .env.";

function gitWouldTake(written: string, call: Call): boolean {
  const path = realPath(written);
  const repository = findRepository(findUp(path, isFolder) ?? "/");
  // A project that is no repository yet may become one.
  if (!repository) return isInside(path, realPath(call.project.root)) && !basename(path).startsWith(".env");
  if (isInside(path, repository.commonDir)) return false;
  return git(repository.top, ["check-ignore", "-q", "--", `./${relative(repository.top, path)}`]) === undefined;
}

export const hook = compliance({
  purpose: "Refuses to write a live token or private key into a file that git does not ignore.",
  rules: [WRITE_SECRET],
  on: { PreToolUse: ["shell", "write"] },
  judge: (call) =>
    call.changes.flatMap(({ by, path, content = "", displaced = "" }) => {
      const secrets = findSecrets(content);
      if (secrets.length === 0) return [];
      // One that is there already is not this call's doing, and taking it out must stay possible.
      const present = displaced + (isKnown(path) ? peek(path) ?? "" : "");
      const added = secrets.find(({ value }) => !present.includes(value));
      if (!added) return [];
      const what = `${by} would write what looks like a live ${added.kind.replace(/ live/, "")} into ${
        call.show(path)
      }`;
      if (!isKnown(path[0])) return [ask(`${what}, a path that cannot be known`, INSTEAD, WRITE_SECRET)];
      return gitWouldTake(path, call) ? [deny(`${what}, which git does not ignore`, INSTEAD, WRITE_SECRET)] : [];
    }),
});

runIfMain(import.meta, hook);
