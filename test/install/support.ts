// What the install tests share.
import { createHash } from "node:crypto";
import { cpSync, existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { expect } from "vitest";
import { bash, newRepository, REPO, riegel, run, send, tempFolder } from "../support/projects.ts";

export const OK = "verify_install OK: manifest + hook registration consistent\n";

export const repositoryWith = (files = {}) => newRepository(undefined, files);

export function succeeds({ status, stdout, stderr }) {
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

export const install = (root, ...args) => succeeds(riegel(["install", root, ...args]));

export const verify = (root) => run(process.execPath, ["harness/scripts/verify_install.js", "--strict"], { cwd: root });

export function expectWorking(root) {
  expect(verify(root).stdout).toBe(OK);
  expect(send(root, bash("git reset --hard")).reason).toContain("[destructive_guard] `git reset --hard`");
}

/** Every file, link and folder with its content and mode. Of `.git`, only what Riegel might write. */
export function snapshot(root, folder = "") {
  const found = {};
  for (const name of readdirSync(join(root, folder))) {
    if (folder === ".git" && !/^(?:info|hooks|config|riegel.*)$/.test(name)) continue;
    const path = join(folder, name);
    const stat = lstatSync(join(root, path));
    if (stat.isDirectory()) Object.assign(found, { [path]: "folder" }, snapshot(root, path));
    else if (stat.isSymbolicLink()) found[path] = readlinkSync(join(root, path));
    else found[path] = `${stat.mode} ${createHash("sha256").update(readFileSync(join(root, path))).digest("hex")}`;
  }
  return found;
}

/** The source as it is now, without its plugins, in a repository of its own that a test may change. */
export function sourceCopy(files = {}) {
  const root = join(tempFolder(), "riegel");
  for (const name of ["harness", "scripts", "package.json", "deno.json"]) {
    cpSync(join(REPO, name), join(root, name), { recursive: true });
  }
  return newRepository(root, { ".gitignore": "node_modules\n/dist/\n/state/\n", ...files });
}

/** Runs the bin of a `sourceCopy`, with this checkout's packages. */
export function riegelOf(source, args, options = {}) {
  if (!existsSync(join(source, "node_modules"))) symlinkSync(join(REPO, "node_modules"), join(source, "node_modules"));
  return run(process.execPath, [join(source, "scripts/bin.js"), ...args], { cwd: source, ...options });
}
