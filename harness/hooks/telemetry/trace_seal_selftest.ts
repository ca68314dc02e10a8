import assert from "node:assert/strict";
import { projectAt } from "#kit/project/project.ts";
import type { Scratch } from "#kit/testing/scratch.ts";
import { checkSeals } from "../../lib/telemetry/seals.ts";
import { telemetrySelftest } from "../../lib/testing/telemetry_cases.ts";
import { hook } from "./trace_seal.ts";

const file = "trace-20260101.jsonl";
const trace = (text: string) => ({ write }: Scratch): void =>
  write({ "state/.gitignore": "# Riegel\n*\n", [`state/trace/${file}`]: text });
const finds = (fault: RegExp) => ({ root }: Scratch): void =>
  assert.match(checkSeals(projectAt(root)).problems.join(), fault);

telemetrySelftest(import.meta, hook, {
  "each seal takes up where the last ended": [[trace("a\n"), ["Stop"], ["Stop"], trace("a\nb\n"), ["SessionEnd"]], {
    file,
    from: 0,
    to: 2,
  }, { from: 2, to: 4 }],
  "an edit and a cut are found, and sealing again hides neither": [
    [
      trace("a\n"),
      ["Stop"],
      finds(/^$/),
      trace("x\nb\n"),
      ["Stop"],
      finds(/0 to 2 changed/),
      trace("a\n"),
      ["Stop"],
      finds(/cut to 2/),
    ],
    { to: 2 },
    { to: 4 },
  ],
  "no trace": [[["Stop"]]],
});
