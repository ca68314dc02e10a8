/** Prints the project's description for adepts, or the default. A skill injects it, so it always exits 0. */
import { messageOf } from "#kit/errors.ts";
import { readText } from "#kit/files.ts";
import { modulePath } from "#kit/main.ts";
import { join } from "#kit/path.ts";
import { command, runIfMain } from "#kit/script.ts";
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

runIfMain(import.meta, script);
