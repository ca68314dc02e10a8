import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { loadHooks, unitsOf } from "#kit/engine/registry.ts";
import { appendUsage, KEPT_FILES, ROTATE_BYTES, usageFile } from "../harness/lib/telemetry/usage_log.ts";
import { bash, installedProject, read, REPO, send, tempFolder, traceOf, write } from "./support/projects.ts";

const usageFiles = (state) => readdirSync(join(state, "telemetry")).filter((name) => name.startsWith("usage-")).sort();

test("concurrent writers lose nothing across rotations", async () => {
  const [state, writers, each] = [tempFolder(), 6, 1500];
  const outfile = join(tempFolder(), "writer.cjs");
  const contents = `import { appendUsage } from "./harness/lib/telemetry/usage_log.ts";
    const [state, writer] = process.argv.slice(2);
    process.stdin.on("data", () => {
      for (let n = 0; n < ${each}; n++) appendUsage({ state }, { id: writer + "-" + n, pad: "x".repeat(3000) });
    });
    console.log("ready");`;
  buildSync({ stdin: { contents, resolveDir: REPO }, bundle: true, platform: "node", outfile, logLevel: "error" });
  const children = Array.from({ length: writers }, (_, index) => spawn(process.execPath, [outfile, state, `${index}`]));
  await Promise.all(children.map((child) => once(child.stdout, "data")));
  const codes = await Promise.all(
    children.map(async (child) => (child.stdin.end("go"), (await once(child, "exit"))[0])),
  );

  const files = usageFiles(state);
  const ids = files.flatMap((name) => read(state, `telemetry/${name}`).split("\n").filter(Boolean)).map((line) =>
    JSON.parse(line).id
  );
  expect([new Set(codes), files.length, ids.length, new Set(ids).size]).toEqual([
    new Set([0]),
    4,
    writers * each,
    writers * each,
  ]);
  for (const name of files) {
    expect(statSync(join(state, "telemetry", name)).size).toBeLessThan(ROTATE_BYTES + writers * 3100);
  }
});

test("a rotation removes only what is past the kept files, and a torn line swallows nothing", () => {
  const state = tempFolder();
  const file = (serial) => `telemetry/${usageFile(serial)}`;
  write(state, { [file(1)]: "", [file(2)]: "", [file(KEPT_FILES)]: "x".repeat(ROTATE_BYTES) });
  appendUsage({ state }, { n: 1 });
  expect(usageFiles(state)).toEqual([2, KEPT_FILES, KEPT_FILES + 1].map(usageFile));
  write(state, { [file(KEPT_FILES + 1)]: '{"n":' });
  appendUsage({ state }, { n: 2 });
  expect(read(state, file(KEPT_FILES + 1))).toBe('{"n":\n{"n":2}\n');
});

test("no prompt, content or secret of any payload reaches a record", () => {
  const root = installedProject();
  const [words, secret] = ["hushed", `ghp_${"a1B2".repeat(9)}`];
  const said =
    /^(?:prompt|command|command_args|args|content|text|stdout|stderr|error|description|originalFile|last_assistant_message|compact_summary|custom_instructions|(?:old|new)_?(?:string|source))$/i;
  const named = /^(?:file_path|notebook_path|command_name|commandName|agent_type|agent_id|model)$/;
  const folder = "test/fixtures/payloads";
  for (
    const name of readdirSync(join(REPO, folder)).filter((each) =>
      /^(?!PreToolUse|PostToolBatch|ConfigChange|PreCompact|UserPromptSubmit)[A-Z]/.test(each)
    )
  ) {
    const text = read(REPO, `${folder}/${name}`).replaceAll('"/repo', `"${root}`).replaceAll('"/home/user', `"${root}`);
    send(
      root,
      JSON.parse(
        text,
        (key, value) =>
          typeof value !== "string"
            ? value
            : said.test(key)
            ? `${value} ${words} ${secret}`
            : named.test(key)
            ? `${value}/${secret}`
            : value,
      ),
    );
  }
  const records = read(root, `state/telemetry/${usageFile(1)}`);
  expect(new Set(records.match(/"event":"\w+"/g)).size).toBeGreaterThan(10);
  expect(records.split("\n").filter((line) => line.includes(words) || line.includes("a1B2"))).toEqual([]);
});

test("the switch stops every record, and a record that cannot be written is traced and never shown", () => {
  const root = installedProject();
  const failure = bash("npm test", { hook_event_name: "PostToolUseFailure", tool_use_id: "one" });
  const size = () => existsSync(join(root, "state/telemetry")) && read(root, `state/telemetry/${usageFile(1)}`).length;
  const before = size();
  send(root, failure, { env: { HARNESS_TELEMETRY_DISABLED: "1" } });
  expect(size()).toBe(before);
  write(root, { [`state/telemetry/${usageFile(9)}/in-the-way`]: "" });
  send(root, failure, { event: "PreToolUse" });
  expect(send(root, failure)).toMatchObject({ stdout: "", stderr: "" });
  expect(traceOf(root)).toContainEqual(expect.objectContaining({ event: "hook_failure", hook: "test_run" }));
});

test("hook_latency times every event that has a hook", async () => {
  const hooks = await loadHooks(unitsOf(join(REPO, "harness")));
  const timed = hooks.find(({ name }) => name === "hook_latency").on;
  expect([...new Set(hooks.flatMap(({ on }) => Object.keys(on)))].filter((event) => !(event in timed))).toEqual([]);
});
