import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";

/** What `npm run test:quick` leaves out. docs/development.md has the same list, with reasons. */
const NOT_QUICK = [
  "test/{host,other_hosts}/**",
  "test/pages/**",
  "test/{arbeitsplan,install,release}/**",
  "test/{kit_types,tutorial,mutation,mutation/skill,mutation/workflow}_test.ts",
  "test/{arbeitsplan_run,claims,gate_ci,state,team,trace,undo,zeugnis_race}_test.ts",
  "test/{allow_once,audit,code_cache,docs,held_changes,losses,payloads,rule_tuning,settings,telemetry}_test.ts",
  "test/rules/{obligations,verbs}_test.ts",
  "test/{dependency_audit,fuzz,gate,git,locks,secret_scan,stage_subject,task_store}_test.ts",
];

/** The selftests take the longest. Started last, they would leave the other workers idle. */
class SelftestsFirst extends BaseSequencer {
  override async sort(files) {
    const rank = ({ moduleId }) => moduleId.endsWith("/selftests_test.ts") ? 0 : 1;
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig(({ mode }) => ({
  root: fileURLToPath(new URL("..", import.meta.url)),
  test: {
    include: ["test/**/*_test.ts"],
    exclude: ["**/node_modules/**", ...mode === "quick" ? NOT_QUICK : []],
    provide: { quick: mode === "quick" },
    globalSetup: ["test/support/global_setup.ts"],
    setupFiles: ["test/support/each_file.ts"],
    sequence: { sequencer: SelftestsFirst },
    experimental: { fsModuleCache: true },
    testTimeout: 180_000,
    hookTimeout: 180_000,
    // One more than the cores that CI has, as many tests wait for a process or the disk.
    maxWorkers: 3,
  },
}));
