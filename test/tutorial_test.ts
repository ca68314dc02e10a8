// Follows docs/tutorial.md from top to bottom. The commands, the files and the expected output all come from the page.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bash, read, REPO, run, send, tempFolder, write } from "./support/projects.ts";

const PROMPT = /^(agent)?\$ (.*)\n((?:(?!(?:agent)?\$ ).*\n)*)/gm;
const ALLOW_ONCE_CODE = /\b[0-9a-f]{8}\b/g;
const LEFT_OUT = "…";

// Stands in for `npm start`. It runs the same script, but does not first install packages and rebuild this checkout.
const NPM_START =
  'npm() { [ "$1 $2" = "start --" ] && "$CLONE/node_modules/.bin/tsx" "$CLONE/scripts/start.ts" "$3"; }';

/** A `console` block holds commands with their output. A block that names a file after its language is that file. */
function stepsOf(page) {
  return [...page.matchAll(/^```(\w*) ?(.*)\n([^]*?)^```/gm)].flatMap(([block, language, file, text]) => {
    if (file) return [{ file, text }];
    expect([language, text], `a block that this test cannot follow:\n${block}`)
      .toEqual(["console", expect.stringMatching(/^(?:agent)?\$ /)]);
    return [...text.matchAll(PROMPT)].map(([, agent, command, shown]) => ({ agent, command, shown }));
  });
}

/** Runs a line as the reader would, and says which folder it leaves them in. */
function inTerminal(cwd, command) {
  const { status, output } = run("sh", ["-c", `${NPM_START}; { ${command}; } 2>&1 && pwd >&3`], {
    cwd,
    env: { CLONE: REPO },
    stdio: ["ignore", "pipe", "pipe", "pipe"],
  });
  expect(status, `${command}\n${output[1]}`).toBe(0);
  return { printed: output[1], cwd: output[3].trim() };
}

/** Puts the command to the registered hook, and does not run it. The page shows output only under a denial. */
function asAgent(cwd, command, isDenied) {
  const call = bash(command, { tool_use_id: crypto.randomUUID() });
  const { status, reason } = send(cwd, call);
  expect(status, `${command}\n${reason}`).toBe(isDenied ? 2 : 0);
  if (!isDenied) send(cwd, call, { event: "PostToolUse" });
  return { printed: reason, cwd };
}

/** Each line of the page must be in the real output, in the page's order. Spacing and wrapping may differ. */
function expectShown(printed, shown, command) {
  const squeezed = (text) => text.replace(/\s+/g, " ").trim();
  let rest = squeezed(printed);
  for (const piece of shown.replaceAll(LEFT_OUT, "\n").split("\n").map(squeezed)) {
    expect(rest, command).toContain(piece);
    rest = rest.slice(rest.indexOf(piece) + piece.length);
  }
}

test("the tutorial works as it is written", () => {
  let cwd = join(tempFolder(), "riegel");
  mkdirSync(cwd);
  // The code depends on the project's folder, so the first real one stands in for the page's.
  let code;
  const withRealCode = (text) => text.replace(ALLOW_ONCE_CODE, (sample) => code ?? sample);
  const steps = stepsOf(read(REPO, "docs/tutorial.md"));
  expect(steps.filter(({ agent }) => agent)).not.toEqual([]);

  for (const { file, text, agent, command, shown } of steps) {
    if (file) {
      write(cwd, { [file]: text });
      continue;
    }
    const line = withRealCode(command);
    const result = agent ? asAgent(cwd, line, shown !== "") : inTerminal(cwd, line);
    cwd = result.cwd;
    code ??= /allow_once (\w+)/.exec(result.printed)?.[1];
    expectShown(result.printed, withRealCode(shown), command);
  }
});
