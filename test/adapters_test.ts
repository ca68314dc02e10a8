// The other hosts' recorded payloads and transcripts, and the patch format that three of them share.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { hostNamed, senderOf } from "#kit/hosts/hosts.ts";
import { withoutTerminals } from "#kit/hosts/setup/codex_config.ts";
import { callsIn } from "#kit/hosts/setup/past_calls.ts";
import { parsePatch, patchAccesses } from "#kit/hosts/shared/patch.ts";
import { readShell } from "#kit/shell/reader/read_shell.ts";
import { describe, expect, test } from "vitest";
import { read, REPO, tempFolder, write } from "./support/projects.ts";

const RECORDED = join(REPO, "test/fixtures/host_payloads");
const KINDS = [
  [/apply_patch|Write|Edit|write_file|replace/, "write"],
  [/Bash|run_shell/, "shell"],
  [/Read|read_file|view_image/, "read"],
  [/demo/, "mcp"],
  [/[aA]gent/, "other"],
];

describe.each(["codex", "gemini", "copilot"])("%s", (name) => {
  const files = readdirSync(join(RECORDED, name));

  test.each(files.filter((file) => /^(?:Pre|Post|Before|After)Tool/.test(file)))("%s", (file) => {
    const payload = read(RECORDED, `${name}/${file}`);
    const request = hostNamed(name).parse(payload);
    expect([senderOf(payload).name, request.event.replace("Failure", ""), request.kind]).toEqual([
      name,
      /^(?:Pre|Before)/.test(file) ? "PreToolUse" : "PostToolUse",
      KINDS.find(([pattern]) => pattern.test(file))[1],
    ]);
    expect([request.session, request.cwd]).toEqual([expect.any(String), expect.stringMatching(/^\//)]);
    if (request.kind === "shell") expect(request.command).toMatch(/\w/);
    if (/write|read/.test(request.kind)) expect(request.fileAccesses((path) => path)[0].path).toMatch(/\w/);
  });

  test.each(files.filter((file) => file.startsWith("transcript")))("%s gives each call once", (file) => {
    const [folder, lines] = [tempFolder(), JSON.parse(read(RECORDED, `${name}/${file}`))];
    write(folder, {
      "a.jsonl": [...lines, ...lines].map((line) => `${JSON.stringify(line)}\r\n`).join("") + "{ torn\n",
    });
    const reading = { seen: new Set(), unreadable: 0, problems: [] };
    const calls = callsIn(join(folder, "a.jsonl"), "", reading, "/home/user/project");
    expect(calls[0].request).toMatchObject({ kind: "shell", command: expect.stringContaining("touch") });
    expect([new Set(calls.map(({ request }) => request.id)).size, reading.unreadable]).toEqual([calls.length, 1]);
  });
});

describe("a patch", () => {
  function accesses(body, files = {}) {
    const root = tempFolder();
    write(root, files);
    return patchAccesses(parsePatch(`*** Begin Patch\n${body}\n*** End Patch\n`), (path) => join(root, path))
      .map(({ kind, path, result, content }) => [kind, path.slice(root.length + 1), result ? result() : content]);
  }

  test("adds, changes, moves and deletes in one call", () => {
    const body = "*** Add File: a b.txt\n+new\n*** Update File: b\n*** Move to: c\n@@ two\n-x\n+y\n*** Delete File: d";
    expect(accesses(body, { b: "x\ntwo\nx\n" })).toEqual([
      ["write", "a b.txt", "new\n"],
      ["read", "b", undefined],
      ["delete", "b", undefined],
      ["write", "c", "x\ntwo\ny\n"],
      ["delete", "d", undefined],
    ]);
  });

  test("has no known result where it does not fit, or changes a file twice", () => {
    const change = "*** Update File: a\n@@\n-x\n+y";
    expect(accesses(change, { a: "z\n" })).toEqual([["write", "a", undefined]]);
    expect(accesses(`${change}\n${change}`, { a: "x\nx\n" }).map((each) => each[2])).toEqual([undefined, undefined]);
  });

  test("cannot hide a file behind an indented header or CRLF", () => {
    expect(accesses("*** Update File: a\r\n@@\r\n+y\r\n *** Delete File: b\r").map((each) => each[1])).toEqual([
      "a",
      "b",
    ]);
  });

  test.each(["", "*** Begin Patch\n*** End Patch", "*** Begin Patch\n*** Rename File: a\n*** End Patch"])(
    "is refused when it is none: %j",
    (text) => expect(() => parsePatch(text)).toThrow(/patch/),
  );
});

test.each(["CI=1 git push", "CI+=1 git push", "coproc git push", "-- '-x; git push'"])(
  "the guards see the command in riegel run %s",
  (words) => {
    const { runs } = readShell(`harness/riegel run ${words}`, { cwd: tempFolder(), env: {} });
    expect(runs.at(-1)).toMatchObject({ program: "git", args: ["push"], env: /^CI/.test(words) ? { CI: "1" } : {} });
  },
);

test.each(["\n", "\r\n"])("features that the user has added to Codex's settings keep their table: %j", (eol) => {
  const lines = (text) => text.replaceAll("\n", eol);
  const own = lines("[tui]\ntheme = 1\n");
  const removed = (added) => withoutTerminals(withoutTerminals(own, true) + lines(added), false);
  expect(removed("# Mine.\n\nweb_search = true\n")).toBe(own + lines("[features]\n# Mine.\n\nweb_search = true\n"));
  expect(removed("\n# Mine.\n[other]\na = 1\n")).toBe(own + lines("\n# Mine.\n[other]\na = 1\n"));
});
