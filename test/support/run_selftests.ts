// Runs the given selftests in this one process, which spares each the start of tsx, and prints their outputs as JSON.
import process from "node:process";
import { pathToFileURL } from "node:url";
import { invoke } from "../../scripts/kit/cli/command.ts";
import { selftests } from "../../scripts/kit/testing/selftest.ts";

const outputs = {};
for (const path of process.argv.slice(2)) {
  const say = (text) => outputs[path] += text;
  outputs[path] = "";
  await import(pathToFileURL(path).href).catch((error) => say(error.stack));
  for (const script of selftests.splice(0)) {
    await invoke(path, script, [], { cwd: process.cwd(), env: process.env, out: say, err: say });
  }
}
console.log(JSON.stringify(outputs));
