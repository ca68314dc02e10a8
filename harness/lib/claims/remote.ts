/**
 * The ledger in a git remote: one parentless commit under `refs/riegel/claims`, swapped by `push --force-with-lease`.
 * No local ref is written, so no local lock can be left behind.
 */
import process from "node:process";
import type { Environment } from "#kit/fs/real_path.ts";
import { runGit, withoutGitLocation } from "#kit/git/process.ts";
import { openState, type Project } from "#kit/project/project.ts";
import { unknownName } from "#kit/util/did_you_mean.ts";
import { Refusal } from "#kit/util/errors.ts";
import { crypto } from "#kit/util/lazy.ts";
import { excerpt, printable } from "#kit/util/quote.ts";
import { sleepSync } from "#kit/util/stdio.ts";
import {
  EMPTY_LEDGER,
  type Ledger,
  ledgerFolder,
  ledgerText,
  MAX_LEDGER_BYTES,
  parseLedger,
  readLedger,
  type Snapshot,
} from "./ledger.ts";

const CLAIMS_REF = "refs/riegel/claims";
const FILE = "claims.json";
const TIMEOUT_MS = 60_000;
const MAX_FETCHES = 20;
/** A push also fails while a rival holds the ref's lock and has not moved it yet. */
const MAX_PUSHES = 3;
const PAUSE_MS = 200;
/** The holder is named in the ledger; a commit's own identity would only fail where git has none. */
const IDENTITY = ["-c", "user.name=Riegel", "-c", "user.email=riegel@localhost"];
const FETCH = "fetch -q --no-tags --no-write-fetch-head --no-recurse-submodules --no-auto-gc --refmap=".split(" ");
const PUSH = "push -q --no-verify --no-follow-tags --no-signed --recurse-submodules=no".split(" ");

type Answer = { ok: boolean; out: string; why: string };

function gitIn(cwd: string, given: Environment): (args: string[], input?: string) => Answer {
  const env = withoutGitLocation({ ...process.env, ...given });
  if (!process.stdin.isTTY) env.GIT_TERMINAL_PROMPT ??= "0";
  return (args, input) => {
    const ran = runGit(cwd, args, { env, input, timeoutMs: TIMEOUT_MS, maxBytes: MAX_LEDGER_BYTES });
    const why = printable(excerpt((ran.error?.message ?? `${ran.stderr}`).replace(/\s+/g, " ").trim(), 500));
    return { ok: ran.status === 0 && !ran.error, out: ran.stdout?.toString().trim() ?? "", why };
  };
}

/** Returns the way to read the remote's ledger afresh. Each read and each swap brings the guard's copy up to date. */
export function remoteLedger(project: Project, env: Environment, remote: string): () => Snapshot {
  if (!project.repository) throw new Refusal(`--remote needs a git repository, and ${project.root} is in none`);
  const git = gitIn(project.root, env);
  const must = (what: string, args: string[], input?: string): string => {
    const { ok, out, why } = git(args, input);
    if (!ok) throw new Refusal(`could not ${what}: ${why}`);
    return out;
  };
  const remotes = must("list the remotes", ["remote"]).split("\n").filter(Boolean);
  if (!remotes.includes(remote)) throw new Refusal(unknownName("remote", remote, remotes));
  const folder = ledgerFolder(project, remote);

  const tip = (): string =>
    must(`reach ${remote}`, ["ls-remote", "--", remote, CLAIMS_REF]).split("\n").map((line) => line.split("\t"))
      .find(([, name]) => name === CLAIMS_REF)?.[0] ?? "";

  function fetched(): { commit: string; ledger: Ledger } {
    for (let fetches = 0; fetches < MAX_FETCHES; fetches++) {
      const commit = tip();
      if (commit === "") return { commit, ledger: EMPTY_LEDGER };
      const where = `${CLAIMS_REF} on ${remote}`;
      const remedy = `a human can drop all claims there with: git push ${remote} :${CLAIMS_REF}`;
      const show = (): Answer => git(["cat-file", "blob", `${commit}:${FILE}`]);
      let blob = show();
      if (!blob.ok) {
        must(`fetch ${where}`, [...FETCH, "--", remote, CLAIMS_REF]);
        blob = show();
      }
      if (blob.ok) return { commit, ledger: parseLedger(blob.out, where, remedy) };
      if (tip() === commit) throw new Refusal(`${where} has no readable ${FILE} (${blob.why}); ${remedy}`);
    }
    throw new Refusal(`the claims on ${remote} keep changing; try again`);
  }

  /** `before` was read before the remote was, so a slow fetch cannot put older claims over a quicker one's. */
  function keepCopy(before: Snapshot, ledger: Ledger): void {
    if (JSON.stringify(before.ledger) === JSON.stringify(ledger)) return;
    openState(project, "claims");
    for (let copy = before; !copy.swap(ledger);) {
      copy = readLedger(folder);
      if (copy.ledger.generation >= ledger.generation) return;
    }
  }

  function push(expected: string, next: Ledger): boolean {
    const blob = must("store the claims", ["hash-object", "-w", "--stdin"], ledgerText(next));
    const tree = must("store the claims", ["mktree"], `100644 blob ${blob}\t${FILE}\n`);
    // Rivals that made the very same commit would both be told that their push succeeded.
    const message = `Claims ${next.generation}\n\n${crypto().randomUUID()}`;
    const commit = must("store the claims", [...IDENTITY, "commit-tree", "--no-gpg-sign", "-m", message, tree]);
    for (let pushes = 1;; pushes++) {
      const { ok, why } = git([
        ...PUSH,
        `--force-with-lease=${CLAIMS_REF}:${expected}`,
        "--",
        remote,
        `${commit}:${CLAIMS_REF}`,
      ]);
      // A push can take effect although its answer is lost.
      const now = ok ? commit : tip();
      if (now !== expected) return now === commit;
      if (pushes === MAX_PUSHES) throw new Refusal(`could not push ${CLAIMS_REF} to ${remote}: ${why}`);
      sleepSync(PAUSE_MS * pushes);
    }
  }

  return () => {
    const copy = readLedger(folder);
    const { commit, ledger } = fetched();
    keepCopy(copy, ledger);
    return {
      ledger,
      swap(next): boolean {
        const before = readLedger(folder);
        if (!push(commit, next)) return false;
        keepCopy(before, next);
        return true;
      },
    };
  };
}
