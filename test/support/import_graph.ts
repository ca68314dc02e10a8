// Who imports whom in the source. Type-only and late imports count too, which a bundler's graph would leave out.
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "@babel/parser";
import { read, REPO } from "./projects.ts";

export const sources = ["scripts", "harness", "plugins"]
  .flatMap((top) => readdirSync(join(REPO, top), { recursive: true }).map((path) => `${top}/${path}`))
  .filter((path) => /(?<!\.d)\.ts$/.test(path)).sort();

function specifiersIn(node, found = []) {
  if (/^(?:Import|Export\w+)(?:Declaration|Expression)$/.test(node.type) && node.source?.value) {
    found.push(node.source.value);
  }
  for (const value of Object.values(node)) if (value && typeof value === "object") specifiersIn(value, found);
  return found;
}

/** Each import between source files, with the specifier as it is written. */
export const imports = sources.flatMap((from) => {
  const options = {
    sourceType: "module",
    plugins: ["typescript"],
    createImportExpressions: true,
    attachComment: false,
  };
  return specifiersIn(parse(read(REPO, from), options).program).filter((written) => /^[#.]/.test(written))
    .map((written) => {
      const to = written[0] === "#" ? written.replace("#kit", "scripts/kit") : join(dirname(from), written);
      return { from, to, written };
    });
});

/** One cycle for each edge that closes one, among `[from, to]` pairs. */
export function cyclesIn(edges) {
  const targets = new Map();
  for (const [from, to] of edges) if (from !== to) targets.set(from, (targets.get(from) ?? new Set()).add(to));
  const [cycles, done] = [[], new Set()];
  const visit = (node, trail) => {
    if (trail.includes(node)) return cycles.push([...trail.slice(trail.indexOf(node)), node]);
    if (done.has(node)) return;
    for (const next of targets.get(node) ?? []) visit(next, [...trail, node]);
    done.add(node);
  };
  for (const node of targets.keys()) visit(node, []);
  return cycles;
}
