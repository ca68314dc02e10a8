/** Installed is not running: why a host may be passing over Riegel's hooks, going by its own files. */
import { parse as parseToml } from "smol-toml";
import type { Host } from "../../engine/host.ts";
import { parse } from "../../formats/jsonc.ts";
import { peek } from "../../fs/files.ts";
import { type Environment, isInside, realPath } from "../../fs/real_path.ts";
import { dirname, join } from "../../util/path.ts";
import type { Fields } from "../shared/requests.ts";
import { hasTerminals } from "./codex_config.ts";

/** `root` is the project, and `file` what registers Riegel. */
type Doubts = (
  place: { root: string; file: string; folder: string; forUser: boolean },
  env: Environment,
) => (string | false)[];

/** A file that does not parse is reported by `verify_install`. */
function valueIn(file: string, read: (text: string) => unknown): Fields {
  try {
    return Object(read(peek(file) ?? ""));
  } catch {
    return {};
  }
}

const DOUBTS: Record<string, Doubts> = {
  codex({ root, file, folder, forUser }) {
    const { hooks, projects } = valueIn(join(folder, "config.toml"), parseToml);
    const isReviewed = Object.entries<Fields>(Object(Object(hooks).state))
      .some(([key, state]) => state?.trusted_hash && realPath(key.split(":pre_tool_use:")[0]) === realPath(file));
    const isTrusted = Object.entries<Fields>(Object(projects)).some(([each, { trust_level }]) =>
      trust_level === "trusted" && isInside(root, realPath(each))
    );
    return [
      !isReviewed &&
      "Codex skips a hook until you have reviewed it. Start codex, and approve Riegel's hooks when it asks; `codex exec` never asks.",
      !forUser && !isTrusted && "Codex loads a project's hooks only once you have trusted its folder.",
      hasTerminals(peek(join(dirname(file), "config.toml")) ?? "") &&
      `What the agent types into an open terminal reaches no hook. Set unified_exec_tty = false under [features] in ${
        join(dirname(file), "config.toml")
      }.`,
    ];
  },
  gemini({ root, folder, forUser }, env) {
    const isTrusted = env.GEMINI_CLI_TRUST_WORKSPACE === "true" ||
      Object.entries(valueIn(join(folder, "trustedFolders.json"), parse))
        .some(([each, level]) =>
          level !== "DO_NOT_TRUST" && isInside(root, realPath(level === "TRUST_PARENT" ? dirname(each) : each))
        );
    return forUser ? [] : [
      !isTrusted &&
      "Gemini CLI loads a project's hooks only once you have trusted its folder, and not with --skip-trust.",
      "Started in a subfolder, Gemini CLI loads no project hooks.",
    ];
  },
  copilot({ root, folder, forUser }) {
    const folders = [valueIn(join(folder, "config.json"), parse).trustedFolders ?? []].flat();
    return [
      !forUser && !folders.some((each) => isInside(root, realPath(String(each)))) &&
      "Copilot CLI loads a project's hooks only once you have trusted its folder, or with --trust-folder.",
    ];
  },
  opencode: ({ forUser }, env) => [
    !forUser && !!env.OPENCODE_DISABLE_PROJECT_CONFIG &&
    "OPENCODE_DISABLE_PROJECT_CONFIG is set, so OpenCode loads no project plugins.",
    "With --pure, OpenCode loads no plugins.",
  ],
  cursor: () => ["Riegel follows Cursor's documentation, and has not been tested in it."],
};

export function doubtsAbout(host: Host, root: string, file: string, forUser: boolean, env: Environment): string[] {
  const own = DOUBTS[host.name]?.({ root: realPath(root), file, folder: host.userFolder(env), forUser }, env) ?? [];
  return [env.RIEGEL_DISABLE === "1" && "RIEGEL_DISABLE=1 is set.", ...own].filter((doubt) => doubt !== false);
}
