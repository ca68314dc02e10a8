/**
 * A throwaway project for selftests: a git repository on `main` with a tiny stand-in for an install, all committed.
 *
 * ```ts
 * const project = scratchProject({ "src/a.ts": "x" });
 * project.git("switch", "-c", "topic");
 * ```
 */
import { Buffer } from "node:buffer";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import process from "node:process";
import { invoke, type Script } from "../cli/command.ts";
import { replaceFile } from "../fs/files.ts";
import { type Environment, realPath } from "../fs/real_path.ts";
import { git } from "../git/process.ts";
import { projectHandler } from "../hosts/claude/hook_command.ts";
import { manifestText } from "../install/manifest.ts";
import { contentHash } from "../util/hash.ts";
import { once } from "../util/lazy.ts";
import { join } from "../util/path.ts";

export interface Scratch {
  root: string;
  /** An environment with a home of its own, outside the project. */
  env: Environment;
  write(files: Record<string, string>): void;
  /** Throws when git fails. */
  git(...args: string[]): string;
  commit(): void;
  /** Runs a script in the project, in this process. */
  run(script: Script, ...args: string[]): Promise<{ code: number; out: string; err: string }>;
}

/** The user's own git settings must not reach into a selftest. */
const ISOLATED = [
  "user.name=Selftest",
  "user.email=selftest@example.com",
  "commit.gpgsign=false",
  "core.hooksPath=/dev/null",
  "core.autocrlf=false",
]
  .flatMap((setting) => ["-c", setting]);

const scratchRoot = once(() => {
  const folder = realPath(mkdtempSync(join(tmpdir(), "riegel-selftest-")));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
});

function scratchAt(folder: string): Scratch {
  const root = join(folder, "project");
  const env = { HOME: join(folder, "home"), USER: "tester" };
  const scratch: Scratch = {
    root,
    env,
    write: (files) => Object.entries(files).forEach(([path, text]) => replaceFile(join(root, path), text)),
    git(...args): string {
      const output = git(root, [...ISOLATED, ...args]);
      if (output === undefined) throw new Error(`git ${args.join(" ")} failed`);
      return output;
    },
    commit(): void {
      scratch.git("add", "-A");
      scratch.git("commit", "-q", "--allow-empty", "-m", "Change");
    },
    async run(script, ...args) {
      let out = "", err = "";
      const code = await invoke("script", script, args, {
        cwd: root,
        env,
        out: (text) => out += text,
        err: (text) => err += text,
      });
      return { code, out, err };
    },
  };
  return scratch;
}

const template = once(() => {
  const scratch = scratchAt(join(scratchRoot(), "template"));
  const installed = {
    "harness/riegel": "#!/bin/sh\n",
    "harness/hooks/dispatch.js": "// dispatcher\n",
    "harness/data/harness-hooks.jsonc": "{}\n",
  };
  const files = Object.fromEntries(
    Object.entries(installed).map(([path, text]) => [path, contentHash(Buffer.from(text))]),
  );
  const registration = { PreToolUse: projectHandler("PreToolUse", "built") };
  scratch.write({ "README.md": "# Scratch\n", "src/app.ts": "export {};\n", ".gitignore": ".env\nignored/\n" });
  scratch.git("init", "-q", "--template=", "-b", "main");
  scratch.commit();
  scratch.git("branch", "before-riegel");
  scratch.write({
    ...installed,
    "harness/manifest.json": manifestText({ version: 1, riegel: "0", form: "built", plugins: [], files, registration }),
    ".claude/settings.json": JSON.stringify(
      { model: "opus", hooks: { PreToolUse: [{ hooks: [registration.PreToolUse] }] } },
      null,
      2,
    ),
  });
  scratch.commit();
  return scratch.root;
});

/** `files` are added and left uncommitted. The branch `before-riegel` has no install. */
export function scratchProject(files: Record<string, string> = {}): Scratch {
  const scratch = scratchAt(mkdtempSync(join(scratchRoot(), "case-")));
  cpSync(template(), scratch.root, { recursive: true });
  scratch.write(files);
  return scratch;
}

export function scratchFolder(): string {
  return mkdtempSync(join(scratchRoot(), "folder-"));
}
