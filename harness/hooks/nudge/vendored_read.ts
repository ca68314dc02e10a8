/** Speaks when code is read in a vendored or build folder. A package's types, manifest and manual are there to be read. */
import { nudgeOnce } from "#kit/engine/nudges.ts";
import { peek } from "#kit/fs/files.ts";
import { nudge, runIfMain } from "#kit/hook.ts";
import { dirname, join } from "#kit/util/path.ts";

const VENDORED =
  /^(?:.*?\/)??(node_modules|site-packages|\.venv|bower_components|vendor|third_party|dist|build|target|\.next)(?:\/|$)/;
const BUILT = ["dist", "build", "target"];
const MEANT_FOR_READING = /\.(?:d\.[cm]?ts|pyi|md|rst|txt|log|json|xml|png|jpg|pdf)$|\/(?:METADATA|LICENSE)$/i;
const SHOWS = ["cat", "head", "tail", "sed", "grep", "rg", "less"];

export const hook = nudge({
  purpose: "Says so when code is read in a vendored or build folder.",
  on: { PostToolUse: ["read", "shell"] },
  isForeseeable: true,
  judge(call) {
    const { root } = call.project;
    for (const { kind, path, by } of call.accesses) {
      if (kind !== "read" || (call.kind === "shell" && !SHOWS.includes(by)) || !path.startsWith(`${root}/`)) continue;
      const [folder, name] = VENDORED.exec(path.slice(root.length + 1)) ?? [];
      if (!folder || MEANT_FOR_READING.test(path)) continue;
      // These names are also given to folders of source, which git does not ignore.
      const ignores = (place: string): boolean =>
        new RegExp(`(?:^|/)${name}/?\\s*$`, "m").test(peek(join(place, ".gitignore")) ?? "");
      if (BUILT.includes(name) && !ignores(root) && !ignores(dirname(join(root, folder)))) continue;
      return nudgeOnce(
        call,
        "vendored read",
        `${
          call.show(join(root, folder))
        } holds vendored or built code, which fills the context fast. Prefer the project's source, or a package's types and docs.`,
      );
    }
  },
});

runIfMain(import.meta, hook);
