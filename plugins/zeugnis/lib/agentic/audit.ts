/** Agents and retries that can run away, give up in silence, hide a failure, or do more than they should. */
import { type Audit, type Candidate, checkFiles } from "../audit/candidates.ts";
import { hiddenFailures } from "../faked/failures.ts";
import { isTestCode, readerOf, type Readers } from "../languages/language.ts";
import type { Repo } from "../languages/repo.ts";
import { DEFINITION, definitionCandidates } from "./definitions.ts";
import { jsRetries, MAY_RETRY } from "./js_loops.ts";
import { MAY_RETRY_PYTHON, pythonRetries } from "./python_loops.ts";
import { MAY_BE_WORKFLOW, workflowCandidates } from "./workflows.ts";

const READERS: Readers<(repo: Repo, file: string, text: string) => Candidate[] | Promise<Candidate[]>> = {
  js(repo, file, text) {
    const isWorkflow = MAY_BE_WORKFLOW.test(text);
    const tree = isWorkflow || MAY_RETRY.test(text) ? repo.js(file) : undefined;
    return tree ? [...jsRetries(file, text, tree), ...isWorkflow ? workflowCandidates(file, text, tree) : []] : [];
  },
  async py(repo, file, text) {
    const module = MAY_RETRY_PYTHON.test(text) ? await repo.py(file) : undefined;
    return module ? pythonRetries(file, text, module) : [];
  },
};

export const audit: Audit = {
  domain: "agentic_reliability",
  summary: "Finds unbounded retries, hidden failures, findings that nothing verifies, and excessive tool grants.",
  languages: ["js", "py"],
  examines: ["source files", "error handlers", "agent and skill files"],
  async find(repo) {
    // A test's runner bounds it.
    const code = repo.sources("js", "py").filter((file) => !isTestCode(file));
    const retries = await checkFiles(
      repo,
      "retries",
      code,
      (file, text) => (repo.count("source files", 1), readerOf(READERS, file)!(repo, file, text)),
    );
    const definitions = await checkFiles(
      repo,
      "definitions",
      repo.targets.filter((file) => DEFINITION.test(file)),
      (file, text) => (repo.count("agent and skill files", 1), definitionCandidates(file, text)),
    );
    return { candidates: [...retries, ...await hiddenFailures(repo), ...definitions] };
  },
};
