/** Python return annotations against what is returned. */
import { type Candidate, checkFiles } from "../audit/candidates.ts";
import { fieldOf, nodesIn, type PyNode } from "../languages/python.ts";
import type { Repo } from "../languages/repo.ts";
import { drift } from "./drift.ts";
import { isRefused, isWrapped, nameOf } from "../languages/python_signature.ts";
import { TEST } from "./services.ts";
import { literalKind, withoutCommentsAndStrings } from "./text.ts";

export function returnHintDrift(repo: Repo): Promise<Candidate[]> {
  return checkFiles(repo, "hints", repo.sources("py").filter((file) => !TEST.test(file)), async (file, text) => {
    const module = /->\s*(?:str|int|float|bool)\s*:/.test(text) ? await repo.py(file) : undefined;
    const functions = module ? nodesIn(module, ["function_definition"]).filter((fn) => !isWrapped(fn)) : [];
    return functions.flatMap((fn) => {
      const type = fieldOf(fn, "return_type")?.text ?? "";
      const lineText = ({ start }: PyNode): string => text.slice(start, text.indexOf("\n", start) >>> 0);
      return nodesIn(fieldOf(fn, "body")!, ["return_statement"], true)
        .filter((node) => isRefused(type, node.children[0]) && !/#.*ignore/.test(lineText(node))).map((node) =>
          drift({
            category: "type-mismatch",
            severity: "Medium",
            title: `${nameOf(fn)} is declared to return ${type}, but returns ${
              type === "str" ? node.children[0].text : "a string"
            }`,
            anchor: `${nameOf(fn)} -> ${type}`,
            declared: { file, line: fn.line },
            actual: { file, line: node.line },
            recheck(): boolean {
              const kind = literalKind(withoutCommentsAndStrings(node.text, "py").slice("return".length).trim());
              return !!kind && (kind === "string") !== (type === "str");
            },
          }, "actual")
        );
    });
  });
}
