/** Prints the project's description for adepts, or the default. A skill injects it, so it always exits 0. */
import { command, runScriptIfMain } from "#kit/cli/command.ts";
import { readText } from "#kit/fs/files.ts";
import { modulePath } from "#kit/process/entry_point.ts";
import { messageOf } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";
import { MAX_NOTE_BYTES, PROJECT_FILE, rootAround } from "../../lib/workpad.ts";

export const script = command({
  summary: `Prints ${PROJECT_FILE}, or the default.`,
  run({ cwd, print }): void {
    try {
      const own = readText(join(rootAround(cwd), PROJECT_FILE), MAX_NOTE_BYTES);
      print(
        (own?.trim() ? own : readText(join(modulePath(import.meta), "../default.md"))!).replace(/\r\n?/g, "\n")
          .trimEnd(),
      );
    } catch (error) {
      print(`The project's description could not be read: ${messageOf(error)}`);
    }
  },
});

runScriptIfMain(import.meta, script);
