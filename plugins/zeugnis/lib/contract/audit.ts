/** Finds where documentation, signatures and schemas disagree with the code. */
import type { Audit } from "../audit/audit.ts";
import { graphqlDrift } from "./graphql.ts";
import { jsCallDrift } from "./js_calls.ts";
import { jsdocDrift } from "./jsdoc.ts";
import { openapiDrift } from "./openapi.ts";
import { pythonCallDrift } from "./python_calls.ts";
import { docstringDrift } from "./python_docs.ts";
import { returnHintDrift } from "./python_hints.ts";
import { PythonModules } from "./python_modules.ts";

export const audit: Audit = {
  domain: "contract_drift",
  summary: "Finds docstrings, calls and API schemas that disagree with the code.",
  async find(repo) {
    const modules = new PythonModules(repo);
    const schemas = [...await openapiDrift(repo, modules), ...await graphqlDrift(repo)];
    const targets = new Set(repo.targets);
    return {
      candidates: [
        ...await jsdocDrift(repo),
        ...await jsCallDrift(repo),
        ...await docstringDrift(repo),
        ...await returnHintDrift(repo),
        ...await pythonCallDrift(repo, modules),
        ...schemas.filter(({ file }) => targets.has(file)),
      ],
    };
  },
};
