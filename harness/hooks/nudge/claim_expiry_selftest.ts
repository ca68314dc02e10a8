import { guardSelftest, tool } from "#kit/guard_cases.ts";
import { AFTER, ledgerWith } from "../../lib/testing/nudge_cases.ts";
import { hook } from "./claim_expiry.ts";

const call = tool("Write", { file_path: "a" }, AFTER);

guardSelftest(import.meta, hook, {
  warn: [{ name: "near its end", files: ledgerWith(10), call, says: "claims renew T-1" }],
  pass: [
    { name: "time enough", files: ledgerWith(40), call },
    { name: "another session's", files: ledgerWith(10, "other"), call },
    { name: "told already", files: ledgerWith(10), before: (_, send) => send(call), call },
  ],
  sabotages: [{ edit: ["!own || ", ""], breaks: ["another session's"] }],
});
