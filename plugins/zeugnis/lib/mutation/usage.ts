/** The command line of mutation_harden. */
import { JSON_OPTION, ROOT_OPTION } from "#kit/cli/command.ts";

export const STEPS = `
steps:
  run [path...]             prepare, run-shard and collect, for every shard
  prepare [path...]         plans the shards, and makes a fresh copy for each
  run-shard <shard|copy>    runs the tool in one copy
  collect [shard...]        reads the tool's output and re-checks it
  prove <mutant...>         shows that the test named by --test kills each mutant
  report                    writes the summary, the report and the ledger's pass
  merge <folder...>         takes in shards that were run elsewhere; each folder is, or holds, a run's folder
  clean                     removes what an interrupted run has left of its copies`;

export const OPTIONS = {
  "--run-id <id>": "the run; prepare and run make one up, the other steps take the latest",
  "--changed <ref>": "mutate only the lines changed since the merge base with <ref>",
  "--test <path>": "a file, folder or pattern of tests; may be repeated. For prove: the new test's file",
  "--test-command <line>": "run the tests with this shell line; {tests} stands for the test files",
  "--stryker-config <file>": "a committed JSON file of further Stryker options",
  "--exclude <glob=reason>": "leave these files out; may be repeated",
  "--shard <name>": "name the one shard; with --run-id, prepare adds it to that run",
  "--shards <n>": "split the files into n shards of like size",
  "--part <i/n>": "plan n shards, but make and run only the i-th, for one job of a matrix",
  "--remeasure": "prepare, run-shard, collect, run: measure again, with the working tree's tests",
  "--jobs <n>": "how many processors to use",
  "--time-box <time>": "for each shard or proof, such as 90, 90s, 20m or 2h (30m)",
  "--recheck <n|all>": "how many ordinary survivors of a shard to apply and test again (a small sample)",
  "--lane <name>": "prove: the lane that wrote the test",
  "--lanes <file>": "report: what the lanes claim, as JSON; may be repeated",
  "--keep-copies": "keep whole copies after collecting",
  ...JSON_OPTION,
  ...ROOT_OPTION,
};
