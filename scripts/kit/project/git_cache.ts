/** Has git's answers kept beside the code cache, so that whatever drops the one drops the other. */
import { keepAnswersIn } from "../git/answers.ts";
import { join } from "../util/path.ts";
import { CACHE_NAME } from "./cache_name.ts";
import type { Project } from "./project.ts";

export function cacheGitAnswers({ root, repository }: Project): void {
  keepAnswersIn(repository && join(repository.gitDir, CACHE_NAME, root.slice(repository.top.length)));
}
