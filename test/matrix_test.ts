// The ablation matrix's statistics against published values, and the verdicts that it draws from them.
import process from "node:process";
import { expect, test } from "vitest";
import { markdownOf } from "../plugins/arbeitsplan/lib/matrix/markdown.ts";
import { reportOn } from "../plugins/arbeitsplan/lib/matrix/report.ts";
import { callsNeeded, exactTest, holm, newcombe, wilson } from "../plugins/arbeitsplan/lib/matrix/stats.ts";
import { builtPlugin, read, REPO, run, tempFolder, write } from "./support/projects.ts";

const of = (passed, measured) => ({ passed, measured });
const near = (values) => values.map((value) => expect.closeTo(value, 4));

test("intervals agree with Newcombe's worked examples (1998)", () => {
  expect(wilson(of(81, 263))).toEqual(near([0.2553, 0.3662]));
  expect(wilson(of(0, 20))).toEqual(near([0, 0.1611]));
  expect(wilson(of(1, 29))).toEqual(near([0.0061, 0.1718]));
  expect(newcombe(of(56, 70), of(48, 80))).toEqual(near([0.0524, 0.3339]));
  expect(newcombe(of(9, 10), of(3, 10))).toEqual(near([0.1705, 0.809]));
  expect(newcombe(of(10, 10), of(0, 20))).toEqual(near([0.6791, 1]));
});

test("the exact test, Holm's correction and the sample size agree with known values", () => {
  expect(exactTest([[of(3, 4), of(1, 4)]])).toBeCloseTo(34 / 70, 9);
  expect(exactTest([[of(1, 10), of(11, 14)]])).toBeCloseTo(0.002759, 6);
  // Mantel's rabbits, as in R's mantelhaen.test(exact = TRUE).
  const rabbits = [[0, 6, 0, 5], [3, 6, 0, 6], [6, 6, 2, 6], [5, 6, 6, 6], [2, 2, 5, 5]];
  expect(exactTest(rabbits.map(([a, n, b, m]) => [of(a, n), of(b, m)]))).toBeCloseTo(0.03994, 5);
  expect(holm([0.04, 0.01, 0.03])).toEqual(near([0.06, 0.03, 0.06]));
  expect(callsNeeded(0.5, 0.7)).toBe(103);
});

/** Each arm is a list of cases, and each case a letter a repeat: Pass, Fail or Unmeasured. */
function report(...rows) {
  const arms = rows.map((_, index) => ({ id: `arm${index}`, fingerprint: `${index}` }));
  const cases = rows[0].map((_, index) => ({ id: `case${index}` }));
  const outcomes = { P: "PASS", F: "FAIL", U: "UNMEASURED" };
  const cells = arms.flatMap((arm, a) =>
    cases.flatMap((item, c) =>
      [...rows[a][c]].map((letter) => ({
        arm,
        item,
        record: { outcome: outcomes[letter], reason: "<b>|\n# x", costUsd: 0.01, ms: 1000 },
      }))
    )
  );
  return reportOn({ arms, cases }, cells);
}

test.each([
  ["all arms 5/5", [["PPPPP"], ["PPPPP"], ["PPPPP"]], ["ceiling", "ceiling"]],
  ["4/5, 5/5 and 3/5", [["PPPPF"], ["PPPPP"], ["PPPFF"]], ["noise", "noise"]],
  ["nothing passes", [["FFFFF"], ["FFFFF"]], ["floor"]],
  ["one case too easy, one too hard", [["PPP", "FFF"], ["PPP", "FFF"]], ["saturated"]],
  ["0/3 and 3/3", [["FFF"], ["PPP"]], ["noise"]],
  ["0/4 and 4/4", [["FFFF"], ["PPPP"]], ["better"]],
  ["4/4 and 0/4", [["PPPP"], ["FFFF"]], ["worse"]],
  ["0/4 and 4/4 with a third arm", [["FFFF"], ["PPPP"], ["FFFF"]], ["noise", "floor"]],
  ["an arm lost its hard case", [["PPPPPPPP", "FFFFFFFF"], ["PPPPPPPP", "UUUUUUUU"]], ["ceiling"]],
  ["an arm lost all", [["PPP"], ["UUU"]], ["unmeasured"]],
])("the verdict when %s", (_, rows, verdicts) => {
  expect(report(...rows).comparisons.map(({ verdict }) => verdict)).toEqual(verdicts);
});

test("equal arms are told apart in at most 5% of all outcomes, weighted by their chance", () => {
  const n = 12;
  const choose = (k) => k ? choose(k - 1) * (n - k + 1) / k : 1;
  const counts = Array.from({ length: n + 1 }, (_, k) => k);
  const row = (k) => ["P".repeat(k).padEnd(n, "F")];
  const findings = counts.flatMap((a) => counts.map((b) => [a, b]))
    .filter(([a, b]) => /better|worse/.test(report(row(a), row(b)).comparisons[0].verdict));
  expect(findings.length).toBeGreaterThan(20);
  for (const p of [0.1, 0.3, 0.5, 0.8]) {
    const chance = (k) => choose(k) * p ** k * (1 - p) ** (n - k);
    expect(findings.reduce((total, [a, b]) => total + chance(a) * chance(b), 0)).toBeLessThan(0.05);
  }
});

test("the Markdown says what noise means and needs, and a reason stays text", () => {
  const text = markdownOf(report(["PPPPPFFFFFU"], ["PPPPPPPFFFU"]));
  expect(text).toMatch(/NOISE.*not a finding.*\+20 points.*about 103 repeats/);
  expect(text).toContain("| arm0 | 5/10, 50% (24% to 76%) | 1 | 0 | $0.1100 | $0.0100 | 1.0 |");
  expect(text).toContain("\\<b\\>\\|");
  expect(text).not.toMatch(/^# x/m);
});

test.each([
  ["docs/ablation.md", "m.json", "41 calls"],
  ["plugins/arbeitsplan/skills/arbeitsplan-matrix/SKILL.md", "analysis/m.json", "21 calls"],
])("the example in %s is a valid matrix", (page, file, calls) => {
  const cwd = tempFolder();
  const example = /```json\n([^]*?)```/.exec(read(REPO, page))[1];
  write(cwd, { [file]: example, [file.replace("m.json", "bug/a")]: "", "my-plugin/skills/s/SKILL.md": "" });
  const script = `${builtPlugin("arbeitsplan")}/scripts/ablation_matrix.js`;
  const { stdout, stderr } = run(process.execPath, [script, file, "--dry-run"], { cwd });
  expect(stdout, stderr).toContain(calls);
});
