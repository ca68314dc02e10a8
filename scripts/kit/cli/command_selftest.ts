import assert from "node:assert/strict";
import { selftest } from "../testing/selftest.ts";
import { command, invoke } from "./command.ts";

const script = command({
  summary: "Shows what it was given.",
  operands: "[word...]",
  options: { "--all": "a flag", "--name <text>": "a value", "--top <n>": "a count" },
  run: ({ operands, flag, values, count, print }) =>
    print(`${flag("all")} [${values("name")}] ${count("top", 1000)} [${operands}]`),
});

const CASES: [line: string, exit: number, start: string][] = [
  ["a --all - b", 0, "true [] undefined [a,-,b]"],
  ["--name -x --name --all --name --", 0, "false [-x,--all,--] undefined []"],
  ["--name=a=b --name=", 0, "false [a=b,] undefined []"],
  ["--name -h", 0, "false [-h] undefined []"],
  ["-- --all -h --", 0, "false [] undefined [--all,-h,--]"],
  ["--top 1 --top=1000", 0, "false [] 1000 []"],
  ["--wrong -h", 0, "Shows what it was given."],
  ["--name", 2, "x: --name takes a value"],
  ["--all=yes", 2, "x: --all takes no value"],
  ["--al", 2, 'x: unknown option "--al"; did you mean "--all"?'],
  ["--no-all", 2, 'x: unknown option "--no-all"'],
  ["-n a", 2, 'x: unknown option "-n"'],
  ...["0", "1001", "1.5", "-1", "many", ""].map((text): [string, number, string] => [
    `--top=${text}`,
    2,
    `x: --top takes a whole number from 1 to 1000, not "${text}"`,
  ]),
];

selftest(
  import.meta,
  Object.fromEntries(CASES.map(([line, exit, start]) => [line, async (): Promise<void> => {
    let said = "";
    const say = (text: string): void => void (said += text);
    const code = await invoke("x", script, line.split(" "), { cwd: "/", env: {}, out: say, err: say });
    assert.deepEqual([code, said.slice(0, start.length)], [exit, start]);
  }])),
);
