import assert from "node:assert/strict";
import { scratchProject } from "../../testing/scratch.ts";
import { selftest } from "../../testing/selftest.ts";
import { once } from "../../util/lazy.ts";
import type { Shell } from "../model.ts";
import { readShell } from "./read_shell.ts";

const manifest = (scripts: Record<string, string>): string => JSON.stringify({ scripts });
const OLD = { old: "x old", preboth: "x pre", both: "x both", edited: "x before", again: "npm run again" };

const project = once(() => {
  const made = scratchProject({
    "old.sh": "x old\n",
    "edited.sh": "x before\n",
    "package.json": manifest(OLD),
    "packages/web/package.json": manifest({ old: "x web" }),
  });
  made.commit();
  made.write({
    "edited.sh": "x after\n",
    "new.sh": 'x new "$1"\n',
    "ignored/tool": "#!/usr/bin/env bash\nx tool\n",
    "script.py": "#!/usr/bin/env python3\nx = 1\n",
    "node_modules/.bin/tool.sh": "x installed\n",
    "self.sh": "x self; ./self.sh\n",
    "verbs.sh": 'case "$1" in up) x up;; *) x other;; esac\nif [ "$1" = down ]; then x down; fi\n',
    "huge.sh": "x huge\n".repeat(20_000),
    "package.json": `\ufeff${manifest({ ...OLD, edited: "x after", added: "x added && npm run old" })}`,
  });
  return made;
});

/** The arguments of each run of `x`. Those of a committed package script stand in brackets. */
const READINGS = {
  "./old.sh; bash old.sh; ./script.py; node_modules/.bin/tool.sh; ./absent.sh": "",
  "./new.sh a": "new a",
  "cd src && sudo bash ../new.sh a": "new a",
  "source new.sh a": "new",
  "sh edited.sh": "after",
  "ignored/tool": "tool",
  "./self.sh": "self",
  "./verbs.sh up": "up",
  "./verbs.sh down": "other, down",
  './verbs.sh "$(y)"': "up, other, down",
  "./huge.sh": "? what ./huge.sh does",
  "ssh k ./new.sh": "",
  "npm run old -- -a": "(old -a)",
  "cd src; pnpm old -a": "(old -a)",
  "yarn both": "(pre), (both)",
  "npm run edited": "after",
  "bun run added": "added, (old)",
  "npm run again; npm run absent; npm install": "",
  "npm run old -w @acme/web; pnpm -C packages/web run old": "(web), (web)",
};

const probes = ({ runs }: Shell): string[] =>
  runs.filter(({ program }) => program === "x").map(({ args }) => args.join(" ").trim());

selftest(
  import.meta,
  Object.fromEntries(
    Object.entries(READINGS).map(([command, expected]) => [command, () => {
      const { root, env } = project();
      const shell = readShell(command, { cwd: root, env, root });
      const unread = shell.unknown.filter((why) => why.endsWith(" does")).map((why) => `? ${why}`);
      const inner = (shell.inner ?? []).flatMap(probes).map((args) => `(${args})`);
      assert.equal([...probes(shell), ...inner, ...unread].join(", "), expected);
    }]),
  ),
);
