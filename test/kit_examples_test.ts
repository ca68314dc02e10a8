// Runs the example in each kit module's doc comment. A comment that is a literal is the value of its line.
import * as fs from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { parse, parseExpression } from "@babel/parser";
import { transformSync } from "esbuild";
import { afterEach, expect, test } from "vitest";
import { sources } from "./support/import_graph.ts";
import { installedProject, read, REPO } from "./support/projects.ts";

const modules = sources.filter((path) => /^scripts\/kit\/(?!released\/)(?!.*_selftest)/.test(path));
const exportsOf = Object.fromEntries(
  await Promise.all(modules.map(async (path) => [path, await import(join(REPO, path))])),
);
const kit = Object.assign({}, ...Object.values(exportsOf));
const examples = modules.flatMap((path) =>
  [...read(REPO, path).matchAll(/^ \* ```ts\n([^]*?)^ \* ```/gm)].map((
    [, code],
  ) => [path, code.replace(/^ \* ?/gm, "")])
);

/** The names that an example may use besides the kit's, in a project that has Riegel installed. */
function givens(root) {
  const [project, env] = [kit.findProject(root), { PATH: process.env.PATH, HOME: join(root, "../home") }];
  const call = kit.sampleCall({ command: "git commit -am x && git push --force" }, project, env);
  const { shell, host } = call;
  const access = { kind: "delete", path: "/repo/harness", by: "rm" };
  const manifest = kit.readManifest(root);
  return {
    ...fs,
    root,
    cwd: root,
    project,
    env,
    call,
    shell,
    host,
    manifest,
    access,
    hooks: [],
    meta: { url: import.meta.url },
  };
}

function isLiteral(text) {
  try {
    return !/"type":"(?:Call|Member|Binary|Assignment)Expression"/.test(JSON.stringify(parseExpression(text))) &&
      /^(?:["[{\d]|true$|false$|undefined$)/.test(text);
  } catch {
    return false;
  }
}

/** The example as a function's body, in which each literal comment is checked. */
function withChecks(code) {
  const options = { sourceType: "module", plugins: ["typescript"], allowReturnOutsideFunction: true };
  const statements = parse(code, options).program.body.map((node) => {
    const text = code.slice((node.declaration ?? node).start, node.end).replaceAll("import.meta", "meta");
    const comment = /^ *\/\/ (.*)/.exec(code.slice(node.end))?.[1];
    if (comment?.startsWith("throws: ")) return `throws(() => { ${text} }, ${JSON.stringify(comment.slice(8))});`;
    return comment && isLiteral(comment) ? `check(${text.replace(/;$/, "")}, ${comment});` : text;
  });
  return transformSync(`(async () => { ${statements.join("\n")} })()`, { loader: "ts" }).code;
}

const root = installedProject({ "a.txt": "a\n", "workflow.json": '{ "fanout": 2 }' });

async function runExample(code, own) {
  process.chdir(root);
  const check = (actual, expected) =>
    typeof expected === "object" ? expect(actual).toMatchObject(expected) : expect(actual).toBe(expected);
  const throws = (run, message) => expect(run).toThrow(message);
  await new Function("names", `with (names) return ${withChecks(code)}`)({
    ...kit,
    ...givens(root),
    ...own,
    check,
    throws,
  });
}

afterEach(() => process.chdir(REPO));

test.each(examples)("%s", (path, code) => runExample(code, exportsOf[path]));

test("a wrong value or an unknown name fails", async () => {
  expect(examples.length).toBeGreaterThan(50);
  await expect(runExample('plural(2, "retry", "retries"); // "2 retrys"')).rejects.toThrow("2 retrys");
  await expect(runExample("noSuchFunction();")).rejects.toThrow("not defined");
});
