/** Signs approvals and review decisions with SSH keys, and checks them against the roster, by `ssh-keygen -Y`. */
import type { SpawnSyncReturns } from "node:child_process";
import process from "node:process";
import type { Context } from "#kit/cli/command.ts";
import { entriesOf, peek, replaceFile } from "#kit/fs/files.ts";
import { type Environment, homeFolder } from "#kit/fs/real_path.ts";
import { configValue, type Repository } from "#kit/git/repository.ts";
import { tempFolder } from "#kit/git/temp_tree.ts";
import { LAYOUT } from "#kit/project/layout.ts";
import { Refusal } from "#kit/util/errors.ts";
import { childProcess } from "#kit/util/lazy.ts";
import { join, resolve } from "#kit/util/path.ts";
import { keysOf, needsSignatures, type Team, withoutComment } from "../../settings/team.ts";

const CHECK_TIMEOUT_MS = 10_000;
const ROSTER = `${LAYOUT.settings}/team.jsonc`;

/** What a signature covers. It is made from the fields, so that it survives a formatter and other line ends. */
const SIGNED = {
  "plan-approval": "plan plan_hash branch base author reviewer verdict rationale ts",
  "review-decision": "content_hash change_hash plan_hash base head source reviewer verdict rationale ts",
};

type Kind = keyof typeof SIGNED;
type Verdict = { reviewer?: string; signature?: string } & Record<string, unknown>;

const messageOf = (kind: Kind, verdict: Verdict): string =>
  `${JSON.stringify(SIGNED[kind].split(" ").map((field) => verdict[field] ?? ""))}\n`;

function keygen(
  kind: Kind,
  verdict: Verdict,
  args: string[],
  env: Environment,
  timeout?: number,
): SpawnSyncReturns<string> {
  const result = childProcess().spawnSync("ssh-keygen", ["-Y", ...args, "-n", `riegel-${kind}-v1`], {
    input: messageOf(kind, verdict),
    encoding: "utf8",
    env: { PATH: process.env.PATH, ...env },
    timeout,
  });
  if (result.error) {
    throw new Refusal(`ssh-keygen gave no answer (${result.error.message}); it comes with OpenSSH 8.1 or later`);
  }
  return result;
}

function tempFile(text: string): string {
  const path = join(tempFolder(), "file");
  replaceFile(path, text);
  return path;
}

/** Why a verdict does not count where the roster gives keys, if it does not. */
export function signatureFault(team: Team, kind: Kind, verdict: Verdict): string | undefined {
  if (!needsSignatures(team)) return undefined;
  const { reviewer = "", signature } = verdict;
  if (!signature) return `it is not signed, and ${ROSTER} gives keys`;
  const signers = tempFile(keysOf(team, reviewer).map((key) => `reviewer ${key}\n`).join(""));
  const args = ["verify", "-f", signers, "-I", "reviewer", "-s", tempFile(signature)];
  return keygen(kind, verdict, args, {}, CHECK_TIMEOUT_MS).status === 0
    ? undefined
    : `its signature was not made for this text with a key that ${ROSTER} gives ${reviewer}`;
}

export const KEY_OPTION = {
  "--key <file>": "the SSH key to sign with, if it is not in ~/.ssh, ssh-agent or git's user.signingKey",
};

interface Signer {
  repository: Repository;
  env: Environment;
  /** The path that `--key` names. */
  key?: string;
}

export function signerOf({ value, cwd, env }: Context, repository: Repository): Signer {
  const key = value("key");
  return { repository, env, key: key && resolve(cwd, key) };
}

/** For each of the keys, the file that holds it; or its public half alone, with which ssh-keygen asks the agent. */
function keyFiles(keys: string[], { repository, env }: Signer): string[] {
  const home = homeFolder(env);
  const configured = configValue(repository, "user", "signingkey", env)?.replace(/^~(?=\/)/, () => home);
  const known = [
    ...configured ? [resolve(repository.top, configured)] : [],
    ...entriesOf(join(home, ".ssh")).filter(({ name }) => name.endsWith(".pub")).map(({ name }) =>
      join(home, ".ssh", name)
    ),
  ].map((path) => path.replace(/\.pub$/, ""));
  return keys.map((key) =>
    known.find((path) => withoutComment(peek(`${path}.pub`) ?? "") === key) ?? tempFile(`${key}\n`)
  );
}

/** The verdict, with a signature where the roster asks for one. ssh-keygen asks for a passphrase at the terminal. */
export function signed<T extends Verdict>(team: Team, kind: Kind, verdict: T, signer: Signer): T {
  if (!needsSignatures(team)) {
    if (signer.key) throw new Refusal(`${ROSTER} gives no keys, so nothing would check a signature`);
    return verdict;
  }
  const keys = keysOf(team, verdict.reviewer ?? "");
  if (keys.length === 0) {
    throw new Refusal(`${ROSTER} gives no key for ${verdict.reviewer}, so this verdict would not count`);
  }
  let cause = "";
  for (const file of signer.key ? [signer.key] : keyFiles(keys, signer)) {
    const { status, stdout: signature, stderr } = keygen(kind, verdict, ["sign", "-f", file], signer.env);
    if (status === 0 && !signatureFault(team, kind, { ...verdict, signature })) return { ...verdict, signature };
    cause = status === 0 ? `${file} is another key` : stderr.trim().split("\n").at(-1)!;
  }
  throw new Refusal(
    `could not sign with a key that ${ROSTER} gives ${verdict.reviewer} (${cause}). Add it to ssh-agent, or name it with --key`,
  );
}
