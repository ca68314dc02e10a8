// Runs zeugnis's scripts, in this process, on small projects.
import process from "node:process";
import { invoke } from "#kit/cli/command.ts";
import { script as auditScript } from "../../plugins/zeugnis/scripts/audit.ts";
import { tempFolder, write } from "../support/projects.ts";

export function folderWith(files) {
  const root = tempFolder();
  write(root, files);
  return root;
}

export async function call(script, cwd, ...args) {
  let [out, err] = ["", ""];
  const streams = { out: (text) => out += text, err: (text) => err += text };
  const code = await invoke("script", script, args, {
    cwd,
    env: { PATH: process.env.PATH, HOME: process.env.HOME },
    ...streams,
  });
  return { ...out[0] === "{" && JSON.parse(out), code, out, err };
}

export const audit = (root, ...args) => call(auditScript, root, "--offline", ...args);

/** Each finding as `file:line category`, with a question mark if it is unverified. */
export const placesOf = ({ findings }) =>
  findings.map(({ evidence, category, verification }) =>
    `${evidence} ${category}${verification === "confirmed" ? "" : "?"}`
  );
