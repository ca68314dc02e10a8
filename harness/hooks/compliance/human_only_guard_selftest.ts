import { guardSelftest } from "#kit/guard_cases.ts";
import { hook } from "./human_only_guard.ts";

guardSelftest(import.meta, hook, {
  files: { "vendor/riegel/package.json": '{ "name": "riegel" }', "package.json": '{ "name": "app" }' },
  deny: [
    "harness/riegel allow_once 1a2b3c4d",
    "sh ./harness/riegel accept_change",
    "node harness/scripts/allow_once.js 1a2b3c4d",
    "cd harness/scripts && node uninstall.js",
    "npx tsx harness/scripts/allow_once.ts 1a2b3c4d",
    "deno run -A harness/scripts/plan_approval.ts --verdict APPROVED",
    "env -u CLAUDECODE bash -c 'riegel install .'",
    "npx --yes ./riegel-0.1.0.tgz install",
    "cd vendor/riegel && npm start -- ../..",
    "node vendor/riegel/scripts/bin.js uninstall",
    'harness/riegel "$(cat verb)" 1a2b3c4d',
    "RIEGEL_DISABLE=1 claude -p 'git reset --hard'",
    `claude -p go --settings '{"disableAllHooks": true}'`,
  ],
  pass: [
    "harness/riegel repair",
    "harness/riegel explain 'harness/riegel allow_once 1a2b3c4d'",
    "harness/riegel allow_once --help",
    "riegel install --dry-run",
    "cat harness/scripts/allow_once.js",
    "echo run: harness/riegel allow_once 1a2b3c4d",
    "node scripts/install.js",
    "npm start -- --port 3000",
    "npm uninstall lodash",
    "claude -p hello",
  ],
  sabotages: [
    { edit: ['["allow_once",', '["allow_twice",'], breaks: ["harness/riegel allow_once 1a2b3c4d"] },
    { edit: ["onlyInforms(found.verb, found.args) ?", "false ?"], breaks: ["riegel install --dry-run"] },
    { edit: ["startsUnguarded(run) ?", "false ?"], breaks: ["RIEGEL_DISABLE=1 claude -p 'git reset --hard'"] },
  ],
});
