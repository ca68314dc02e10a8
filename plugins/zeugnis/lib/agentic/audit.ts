/** Agents and retries that can run away, give up in silence, or do more than they should. */
import { JS_FILE } from "#kit/formats/js_ast.ts";
import type { Audit, Candidate } from "../audit/audit.ts";
import type { Repo } from "../languages/repo.ts";
import { JS_TEST_FILE, PYTHON_TEST_FILE } from "../languages/test_files.ts";
import { DEFINITION, definitionCandidates } from "./definitions.ts";
import { jsRetries, MAY_RETRY } from "./js_loops.ts";
import { MAY_RETRY_PYTHON, pythonRetries } from "./python_loops.ts";
import { MAY_BE_WORKFLOW, workflowCandidates } from "./workflows.ts";

async function candidatesIn(repo: Repo, file: string, text: string): Promise<Candidate[]> {
  if (DEFINITION.test(file)) return definitionCandidates(file, text);
  if (file.endsWith(".py")) {
    const module = MAY_RETRY_PYTHON.test(text) ? await repo.py(file) : undefined;
    return module ? pythonRetries(file, text, module) : [];
  }
  const isWorkflow = MAY_BE_WORKFLOW.test(text);
  const tree = isWorkflow || MAY_RETRY.test(text) ? repo.js(file) : undefined;
  return tree ? [...jsRetries(file, text, tree), ...isWorkflow ? workflowCandidates(file, text, tree) : []] : [];
}

export const audit: Audit = {
  domain: "agentic_reliability",
  summary: "Finds unbounded retries, missing escalation, findings that nothing verifies, and excessive tool grants.",
  async find(repo) {
    // A test's runner bounds it.
    const isCode = (file: string): boolean =>
      (JS_FILE.test(file) || file.endsWith(".py")) && !JS_TEST_FILE.test(file) && !PYTHON_TEST_FILE.test(file);
    const files = repo.targets.filter((file) => DEFINITION.test(file) || isCode(file));
    return { candidates: await repo.each(files, (file, text) => candidatesIn(repo, file, text)) };
  },
};
