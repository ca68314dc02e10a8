import { Buffer } from "node:buffer";
import { generateKeyPairSync } from "node:crypto";
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeSecrets, MAX_COMMITS, secretsInCommits } from "../harness/lib/push/secret_scan.ts";
import {
  bash,
  commit,
  git,
  installedProject,
  newRepository,
  run,
  send,
  tempFolder,
  write,
} from "./support/projects.ts";

const TOKEN = `ghp_${"aB3dE6".repeat(6)}`;
const newKey = () => generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
const head = (root) => git(root, "rev-parse", "HEAD").trim();
const save = (root, files) => (write(root, files), commit(root), head(root));
const scan = (root, tips = ["HEAD"]) => secretsInCommits(root, tips, ["--remotes=origin"]);
const places = (found) => found.map(({ commit, file }) => [commit, file]);

function pushed(root = newRepository()) {
  const remote = tempFolder();
  git(remote, "init", "-q", "--bare");
  git(root, "remote", "add", "origin", remote);
  git(root, "push", "-qu", "origin", "main");
  return root;
}

/** Does what a message says, with `file` as the one to leave out. */
function follow(root, message, file) {
  git(root, ...message.match(/`git (reset [^`]+)`/)[1].split(" "));
  git(root, "rm", "-qf", "--cached", "--ignore-unmatch", file);
  git(root, ...message.match(/`git (commit[^`]*)`/)[1].split(" "), "--allow-empty", "-m", "Clean");
}

test("a secret that was added and removed again is stopped, and the remedy passes every guard", () => {
  const root = pushed(installedProject());
  const bad = save(root, { "a.txt": TOKEN });
  save(root, { "a.txt": "gone" });
  const { reason } = send(root, bash("git push"));
  expect(reason).toContain(`${bad.slice(0, 10)}, a.txt: GitHub token`);
  expect(reason).not.toContain(TOKEN.slice(4, 16));
  expect(send(root, bash(`${reason.match(/`(git reset [^`]+)`/)[1]} && git add a.txt && git commit -m x`)).status).toBe(
    0,
  );
  follow(root, reason, "a.txt");
  expect(send(root, bash("git push")).reason ?? "").not.toContain("secret_ship_guard");
  git(root, "push", "-q");
});

test("an install holds nothing that its first push would be refused for", () => {
  expect(scan(installedProject())).toEqual([]);
});

test("a root commit is read, and can be mended", () => {
  const root = newRepository(undefined, { "a.txt": TOKEN });
  const bad = head(root);
  save(root, { "b.txt": "b" });
  expect(places(scan(root))).toEqual([[bad, "a.txt"]]);
  follow(root, describeSecrets(scan(root)), "a.txt");
  expect(scan(root)).toEqual([]);
});

test("a merge's own content counts, a merged-in published secret does not, and the remedy fast-forwards", () => {
  const root = pushed();
  git(root, "branch", "topic");
  save(root, { "old.pem": newKey() });
  git(root, "push", "-q");
  git(root, "switch", "-q", "topic");
  save(root, { "b.txt": "b" });
  git(root, "merge", "-q", "--no-commit", "main");
  const merge = save(root, { "evil.txt": TOKEN });
  expect(places(scan(root))).toEqual([[merge, "evil.txt"]]);
  follow(root, describeSecrets(scan(root)), "evil.txt");
  expect(scan(root)).toEqual([]);
  git(root, "push", "-q", "origin", "topic:main");
});

test("a published key may be copied, and a new one in its place is found", () => {
  const key = newKey();
  const root = pushed(newRepository(undefined, { "a.pem": key }));
  save(root, { "copy.pem": `# copy\n${key}` });
  expect(scan(root)).toEqual([]);
  const bad = save(root, { "a.pem": newKey() });
  expect(places(scan(root))).toEqual([[bad, "a.pem"]]);
});

test("a published secret does not count again after its commit is rewritten", () => {
  const root = pushed();
  save(root, { "a.txt": TOKEN });
  git(root, "push", "-q");
  git(root, "commit", "-q", "--amend", "-m", "Reworded");
  expect(scan(root)).toEqual([]);
  expect(secretsInCommits(root, ["HEAD"], ["HEAD^"])).toHaveLength(1);
});

test("no file name, encoding, attribute or replacement hides a secret", () => {
  const root = pushed();
  const names = ['sp ace "q".txt', "new\nline", ":colon", "-dash", "bär\u001b[2J", "x.lock", `${TOKEN}.txt`];
  const files = {
    ...Object.fromEntries(names.map((name, index) => [name, `${index}\r\n${TOKEN}`])),
    wide: Buffer.from(`\ufeff${TOKEN}`, "utf16le"),
    binary: `\0\0${TOKEN}\0`,
  };
  const bad = save(root, { ...files, ".gitattributes": "*.lock -diff\n" });
  git(root, "replace", bad, `${bad}^`);
  const found = scan(join(root, "src"));
  expect(found.map(({ file }) => file).sort()).toEqual(Object.keys(files).sort());
  for (const each of found) expect(describeSecrets([each])).not.toMatch(/aB3dE6|\p{Cc}\[2J/u);
});

test("commit and tag messages are read", () => {
  const root = pushed();
  git(root, "tag", "-am", TOKEN, "v1");
  expect(describeSecrets(scan(root, ["v1"]))).toMatch(/its message: GitHub token\nDelete the tag/);
  git(root, "commit", "-q", "--allow-empty", "-m", TOKEN);
  expect(places(scan(root))).toEqual([[head(root), ""]]);
});

test("a remote commit that the clone lacks is passed over, and an unknown tip is an error", () => {
  const root = pushed();
  const base = head(root);
  save(root, { "a.txt": TOKEN });
  expect(secretsInCommits(root, [head(root)], ["1".repeat(40), base])).toHaveLength(1);
  expect(secretsInCommits(root, [head(root)], [head(root)])).toEqual([]);
  expect(() => scan(root, ["1".repeat(40)])).toThrow("no such commit");
});

test("commits past the limit are reported", () => {
  const root = newRepository();
  const one = "commit refs/heads/long\ncommitter A <a@example.com> 1 +0000\ndata 0\n\n";
  run("git", ["fast-import", "--quiet"], { cwd: root, input: one.repeat(MAX_COMMITS + 1) });
  expect(describeSecrets(scan(root, ["long"]))).toContain(`not checked, as it and those before it are past the limit`);
  expect(scan(root, ["long~1"])).toEqual([]);
});
