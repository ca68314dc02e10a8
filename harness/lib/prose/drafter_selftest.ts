import assert from "node:assert/strict";
import { selftest } from "#kit/testing/selftest.ts";
import { draftsFor } from "./drafter.ts";
import { sentencesIn } from "./sentences.ts";

const ran = (command: unknown, before: unknown): object => ({ needs: { ran: command }, before });

/** Markdown, and the conditions of each rule that it gives. */
const CASES: [string, ...object[]][] = [
  ["Use pnpm, never npm.", { program: "npm" }],
  ["- **Always** use `pnpm` (not npm or yarn)", { program: "npm" }, { program: "yarn" }],
  ["Use `uv run pytest` instead of `pytest`.", { program: "pytest", unless_via: "uv run" }],
  ["Don’t run `cargo build --release` unless asked.", {
    action: "ask",
    program: "cargo",
    verb: "build",
    args: ["--release"],
  }],
  ["Never edit `dist/`.", { path: "dist/" }],
  ["Do not edit files in `gen/` or `*.pb.go` by hand; run `make gen`.", { path: ["gen/", "*.pb.go"] }],
  ["Never modify existing migrations in `db/migrations/`.", { path: "db/migrations/", file: "existing" }],
  ["Run `npm test` before committing.", ran("npm test", "commit")],
  ["Before pushing or opening a PR, run `make lint` and `make test`.", ran(["make lint", "make test"], ["push", "pr"])],
  ["Before committing:\n\n1. Run `make fmt`\n2. Think.", ran("make fmt", "commit")],
  ["After changing `queries/*.sql`, run `make gen`.", { changed: "queries/*.sql", ...ran("make gen", "stop") }],
  ["Read `api/README.md` before editing `api/`.", { path: "api/", needs: { read: "api/README.md" } }],
  ["Never push directly to `main`.", { before: "push", branch: "main" }],
  ["Do not commit unless the user explicitly asks.", { action: "ask", before: "commit" }],
  ["Use `bun <file>` instead of `ts-node <file>`.", { program: "ts-node", operands: "some" }],
  ["Do not use pip / mypy.", { program: "pip" }, { program: "mypy" }],
  ["ONLY use `uv`, NEVER `pip`", { program: "pip" }],
  ["Prefer `pnpm` over `npm`.", { action: "warn", program: "npm" }],
  ["NEVER work on `main`.", { path: "**", branch: "main" }],
  ["ALWAYS sign off commits with `git commit -s`.", {
    program: "git",
    verb: "commit",
    unless_args: ["-s", "--signoff", "--no-edit"],
  }],
  ["Follow the [Conventional Commits](https://example.com) standard: `feat`, `fix`, `docs`.", {
    text: { of: "commit", must: "^(?:(?:feat|fix|docs)(?:\\(.+\\))?!?: |Merge |Revert |(?:fixup|squash|amend)! )" },
  }],
  ["## Pre-commit gate\n\n```sh\n# All of it.\ncargo test\n```", ran("cargo test", "commit")],
  ["Run these before pushing:\n\n```sh\nmake lint\n```", ran("make lint", "push")],
  ["Never use `__`."],
  ["Prefer small functions."],
  ["Never commit secrets."],
  ["Never use `npm` in Docker builds."],
  ["Do not edit `dist/`, except for a release."],
  ["Don't run `cargo test`; it is fine if CI is down."],
  ["Use `git push --force-with-lease`, not `git push`."],
  ["When releasing:\n\n- Never use npm."],
  ["```\nNever use npm.\n```\n<!-- Never use yarn. -->"],
];

selftest(
  import.meta,
  Object.fromEntries(CASES.map(([markdown, ...expected]) => [markdown, () => {
    const drafts = sentencesIn(markdown).filter(({ kind }) => kind !== "heading")
      .flatMap((sentence) => draftsFor({ ...sentence, file: "AGENTS.md", class: "unclassed", rules: [] }));
    const rest = { id: 0, message: 0, cites: 0, must_match: 0, must_not_match: 0 };
    assert.deepEqual(
      drafts.map((rule) => ({ ...rule, ...rest })),
      expected.map((rule) => ({ action: "deny", ...rule, ...rest })),
    );
  }])),
);
