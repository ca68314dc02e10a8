/** Filters that print the names in `NAME=value` lines, and none of the values. */
import type { Run } from "../model.ts";
import { parseOptions } from "../options.ts";

/** Further options or scripts could print the line as it was, so only the plain forms count. */
export function hidesValues({ program, args }: Pick<Run, "program" | "args">): boolean {
  if (program === "cut") {
    const options = parseOptions(args, "-d --delimiter -f --fields");
    return options.value("-d", "--delimiter") === "=" && options.value("-f", "--fields") === "1" &&
      !options.has("--complement");
  }
  if (/^[gmn]?awk$/.test(program)) {
    const options = parseOptions(args, "-F");
    return options.value("-F") === "=" && /^(?:!?\/[^/]*\/|NF[\s>\d]*)?\s*\{\s*print\s+\$1\s*(?:"[^"]*"\s*)?;?\s*\}$/
      .test(options.operands[0]?.trim() ?? "");
  }
  if (/^(?:e?grep|rg)$/.test(program)) {
    const options = parseOptions(args, "-e --regexp");
    // The match starts with the line, and nothing in the pattern can get past the first `=`.
    const name = /^\^(?:\w|\[[\w-]+\]|\[\^#?=#?\]|\\w|\\?[+(|)]|\*)+=?$/;
    const patterns = options.has("-e", "--regexp") ? options.values("-e", "--regexp") : options.operands.slice(0, 1);
    return options.has("-o", "--only-matching") && patterns.every((each) => name.test(each) && !/^[^(]*\|/.test(each));
  }
  if (program !== "sed") return false;
  const [script = "", ...files] = args.filter((arg) => !/^-[Ere]$/.test(arg));
  return /^s([/|#])=\.[*+]\$?\1[^&\\/|#\n]*\1g?$/.test(script) && !files.some((file) => file[0] === "-") &&
    args.lastIndexOf("-e") < args.indexOf(script) &&
    (!script.includes("=.+") || args.some((arg) => /^-[Er]$/.test(arg)));
}
