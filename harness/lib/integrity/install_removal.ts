/** Whether a git command would take the install, its registration or its records out of a work tree. */
import { isKnown } from "#kit/activity.ts";
import { peek } from "#kit/fs/files.ts";
import { isInside } from "#kit/fs/real_path.ts";
import { type GitCall, switchTarget } from "#kit/git.ts";
import { git } from "#kit/git/process.ts";
import { allHosts } from "#kit/hosts/hosts.ts";
import { LAYOUT, layoutAt } from "#kit/project/layout.ts";
import { join, resolve } from "#kit/util/path.ts";

type Check = (call: GitCall, root: string) => boolean;

const exists = (root: string, revision: string): boolean =>
  isKnown(revision) && git(root, ["rev-parse", "-q", "--verify", `${revision}^{commit}`]) !== undefined;
const has = (root: string, revision: string): boolean =>
  git(root, ["cat-file", "-e", `${revision}:./${LAYOUT.manifest}`]) !== undefined;
const isTracked = (root: string, path: string): boolean => !!git(root, ["ls-files", "--", path]);
const registers = (settings = ""): boolean => settings.includes(`${LAYOUT.hooks}/`);
/** The committed files that register Riegel here. */
const sharedFiles = (root: string): string[] =>
  allHosts().map(({ offSwitches }) => offSwitches.sharedFile).filter((file) => registers(peek(join(root, file))));

/** The revision lacks the install that HEAD has. An uncommitted install stays through any change of revision. */
function lacks(root: string, revision: string | undefined): boolean {
  return !!revision && isKnown(revision) && !has(root, revision) && exists(root, revision) && has(root, "HEAD");
}

function namesHarness(paths: string[], { cwd }: GitCall, root: string): boolean {
  const harness = layoutAt(root).code;
  return paths.map((path) => resolve(cwd, path)).some((path) => isInside(harness, path) || isInside(path, harness));
}

const switching: Check = (call, root) => {
  if (call.verb === "switch" && call.has("--orphan")) return has(root, "HEAD");
  const target = switchTarget(call);
  return target !== undefined && lacks(root, exists(root, target) ? target : `origin/${target}`);
};

/** An install that came in on our side survives. One that both sides had and theirs dropped does not. */
const merging: Check = (call, root) => {
  const onto = call.value("--onto") ?? call.operands[0];
  if (!lacks(root, onto)) return false;
  return has(
    root,
    call.has("--onto") ? call.operands[0] ?? "HEAD" : git(root, ["merge-base", "HEAD", onto])?.trim() ?? onto,
  );
};

const stashing: Check = (call, root) => {
  const [action = "push", ...paths] = call.dashes === 0 ? ["push", ...call.operands] : call.operands;
  if (action !== "save" && (action !== "push" || paths.length > 0)) return false;
  if (call.has("-a", "--all")) return true;
  const untracked = call.has("-u", "--include-untracked");
  if (untracked && !has(root, "HEAD")) return true;
  return sharedFiles(root).some((file) =>
    !registers(git(root, ["show", `HEAD:./${file}`])) &&
    (untracked || isTracked(root, file))
  );
};

export const REMOVALS = new Map<string, Check>([
  ["checkout", switching],
  ["switch", switching],
  ["merge", merging],
  ["rebase", merging],
  ["stash", stashing],
  [
    "bisect",
    ({ operands: [action, ...commits] }, root) =>
      /^(?:start|good|old)$/.test(action) && commits.some((each) => lacks(root, each)),
  ],
  ["reset", (call, root) => call.has("--hard", "--keep", "--merge") && lacks(root, call.operands[0])],
  [
    "revert",
    ({ operands }, root) =>
      operands.some((commit) =>
        commit.includes("..") ? lacks(root, commit.split("..")[0]) : lacks(root, `${commit}^`) && has(root, commit)
      ),
  ],
  // `git rm -r --cached .` is the usual way to apply a new .gitignore, and `git add .` brings the install back.
  [
    "rm",
    (call, root) =>
      call.has("--cached") && call.operands[0] !== "." && namesHarness(call.operands, call, root) &&
      isTracked(root, LAYOUT.manifest),
  ],
  [
    "clean",
    (call, root) =>
      namesHarness(call.operands.length ? call.operands : ["."], call, root) && !call.has("-X") &&
      !isTracked(root, LAYOUT.manifest),
  ],
  [
    "sparse-checkout",
    (call, root) =>
      /^(?:set|init)$/.test(call.operands[0] ?? "") &&
      !(namesHarness(call.operands.slice(1), call, root) &&
        sharedFiles(root).every((file) => call.operands.slice(1).some((kept) => isInside(file, kept)))),
  ],
]);
