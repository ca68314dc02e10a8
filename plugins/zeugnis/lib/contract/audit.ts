/** Finds where documentation, signatures and schemas disagree with the code. */
import type { Audit } from "../audit/candidates.ts";
import { graphqlDrift } from "./graphql.ts";
import { jsCallDrift } from "./js_calls.ts";
import { jsdocDrift } from "./jsdoc.ts";
import { openapiDrift } from "./openapi.ts";
import { pythonCallDrift } from "./python_calls.ts";
import { docstringDrift } from "./python_docs.ts";
import { returnHintDrift } from "./python_hints.ts";
import { PythonModules } from "./python_modules.ts";
import { stubs } from "../faked/stubs.ts";
import { invented } from "../modules/invented.ts";
import { typeErrors } from "../modules/type_checker.ts";

export const audit: Audit = {
  domain: "contract_drift",
  summary: "Finds names that do not exist, stubs, and docstrings, calls and API schemas that disagree with the code.",
  languages: ["js", "py"],
  examines: ["functions", "imported names and members"],
  options: { "--no-types": "do not ask the project's TypeScript compiler, where one is installed" },
  async find(repo, context) {
    const modules = new PythonModules(repo);
    const schemas = [...await openapiDrift(repo, modules), ...await graphqlDrift(repo)];
    const targets = new Set(repo.targets);
    const candidates = [
      ...await invented(repo, "project"),
      ...await stubs(repo),
      ...await jsdocDrift(repo),
      ...await jsCallDrift(repo),
      ...await docstringDrift(repo),
      ...await returnHintDrift(repo),
      ...await pythonCallDrift(repo, modules),
      ...schemas.filter(({ file }) => targets.has(file)),
    ];
    const typed = context.flag("no-types") ? [] : await typeErrors(repo);
    const known = new Set(
      [...candidates, ...typed.length ? await invented(repo, "dependencies", false) : []].map(({ file, line }) =>
        `${file}:${line}`
      ),
    );
    return { candidates: [...candidates, ...typed.filter(({ file, line }) => !known.has(`${file}:${line}`))] };
  },
};
