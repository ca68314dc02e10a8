/** The rules that are applied both before a tool call and in git's pre-push hook. */
import type { Rule } from "#kit/hook.ts";

export const MISSING_EVIDENCE: Rule = {
  id: "missing-evidence",
  purpose:
    "Refuses a stage without the evidence that the policy asks for; under solo, or for a soft stage, advises once.",
  stops: [{ scenario: "no receipt" }, { scenario: "a pull request without approval" }],
  passes: [{ scenario: "a verified push" }],
};
export const PUSH_SECRET: Rule = {
  id: "push-secret",
  purpose: "Refuses a push whose commits hold a live token or private key, and asks where that is in doubt.",
  stops: [{ scenario: "committed: git push" }],
  passes: [{ scenario: "published: git push" }],
};
export const PUSH_UNSCANNED: Rule = {
  id: "push-unscanned",
  purpose: "Asks before a push that is too large to scan, and warns of one whose repository cannot be known.",
  stops: [{ scenario: "huge: git add . && git commit -m x && git push" }, 'cd "$(mktemp -d)" && git push'],
  passes: ["git push"],
};
