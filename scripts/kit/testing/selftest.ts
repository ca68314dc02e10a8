/**
 * Runs a table of cases, and ends with `N passed, N failed`.
 *
 * ```ts
 * selftest(import.meta, { "adds up": () => assert.equal(1 + 1, 2) });
 * ```
 */
import { command, runScriptIfMain, type Script } from "../cli/command.ts";
import { messageOf } from "../util/errors.ts";

/** A case fails by throwing. */
export type Cases = Record<string, () => unknown>;

/** Those that have been imported, for a runner that takes several in one process. */
export const selftests: Script[] = [];

/** `sabotages` need the source, so an installed project leaves them out. */
export function selftest(meta: ImportMeta, cases: Cases, sabotages: Cases = {}): void {
  selftests.push(
    command({
      summary: "Runs this selftest.",
      options: { "--no-sabotage": "leave the sabotages out" },
      async run({ flag, print }): Promise<number> {
        const hasSource = (meta.filename ?? meta.url).endsWith(".ts");
        const all = Object.entries({ ...cases, ...(hasSource && !flag("no-sabotage") ? sabotages : {}) });
        let failed = 0;
        for (const [name, run] of all) {
          try {
            await run();
          } catch (error) {
            failed++;
            print(`FAIL ${name}\n${messageOf(error).replace(/^/gm, "     ")}`);
          }
        }
        print(`${all.length - failed} passed, ${failed} failed`);
        return failed || all.length === 0 ? 1 : 0;
      },
    }),
  );
  runScriptIfMain(meta, selftests.at(-1)!);
}
