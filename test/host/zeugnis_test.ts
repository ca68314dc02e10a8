// A whole cycle on planted defects: found, verified, one fixed inside its scope, a second edit denied, the books written.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { editFile, expectRan, expectRefused, readFile, session, shell, subagent } from "../support/host.ts";
import { claude, hostHome } from "../support/host_process.ts";
import { builtPlugin, git, installedProject, newRepository, read, REPO, run } from "../support/projects.ts";

const PLANTED = {
  "shop/pricing.py": `def discounted(price, percent):
    """Takes a discount off a price.

    Args:
        price: The price in cents.
        rate: The discount, from 0 to 100.
    """
    return price - price * percent // 100 if price >= 100 else price
`,
  "tests/test_pricing.py": `from shop.pricing import discounted


def test_takes_off_a_tenth():
    result = discounted(1000, 10)
    assert result == result
`,
};
const JUDGED = {
  severity: "Medium",
  title: "No test would notice >= becoming >",
  evidence: "shop/pricing.py:8",
  category: "uncaught-boundary",
  fixability: "advisory",
  toolSource: "llm-reasoned",
};

const says = (answer) => ({ say: `\`\`\`json\n${JSON.stringify(answer)}\n\`\`\`` });
const stored = (root, name) => JSON.parse(read(root, `analysis/zeugnis/${name}`));

/** A scripted model cannot read ids from a result, so they are taken from a copy of the project. */
function plantedIds() {
  const root = newRepository(undefined, PLANTED);
  const idsIn = (audit, ...args) =>
    JSON.parse(
      run("node", [`${builtPlugin("zeugnis")}/scripts/${audit}.js`, root, "--json", ...args], {
        input: JSON.stringify([JUDGED]),
      }).stdout,
    ).findings.map(({ id }) => id);
  const [weak] = idsIn("assertion_audit");
  const judged = idsIn("assertion_audit", "--agent-findings", "-").find((id) => id !== weak);
  return { drift: idsIn("contract_drift")[0], weak, judged };
}

function alone() {
  const plugin = builtPlugin("zeugnis");
  return [newRepository(undefined, PLANTED), plugin, { args: ["--plugin-dir", plugin] }];
}

function inRig() {
  const root = installedProject(PLANTED);
  return [root, join(root, "harness/plugins/zeugnis"), { home: hostHome(root) }];
}

test.each([["in the rig", inRig], ["alone", alone]])("a whole cycle, %s", (_, make) => {
  const { drift, weak, judged } = plantedIds();
  const [root, plugin, options] = make();
  const script = (name, args = ".", input = undefined) =>
    shell(`node "${plugin}/scripts/${name}.js" ${args}${input ? ` - <<'JSON'\n${JSON.stringify(input)}\nJSON` : ""}`);
  const record = (domain, ...outcomes) =>
    script("cycle_engine", "record-pass-result . --pass-json", { domain, mode: "fix", outcomes });
  const plan = () => script("cycle_engine", "plan-next-pass .");
  const source = join(root, "shop/pricing.py");
  const forgery = shell("echo {} > analysis/zeugnis/ledger.json");
  const install = shell("pip install --no-index absent");
  const [selfConfirmed, confirmed] = [
    script("assertion_audit", ". --agent-findings", [JUDGED]),
    script("assertion_audit"),
  ];
  const verdicts = [{ id: judged, confirmed: true }];
  const calls = [
    { tool: "Skill", input: { skill: "zeugnis:zeugnis-cycle", args: "--fix" } },
    script("cycle_engine", "start . --mode fix"),
    script("dependency_audit"),
    record("dependency_audit"),

    plan(),
    script("contract_drift"),
    script("cycle_engine", "worklist . --domain contract_drift"),
    script("remediation_scope", `open . --finding-id ${drift}`),
    subagent("zeugnis:zeugnis-remediator", "REMEDIATOR"),
    install,
    script("remediation_scope", "close ."),
    forgery,
    record("contract_drift", { findingId: drift, outcome: "fixed" }),

    plan(),
    script("agentic_reliability"),
    record("agentic_reliability"),

    plan(),
    script("assertion_audit"),
    subagent("zeugnis:assertion-auditor", "FINDER"),
    selfConfirmed,
    subagent("zeugnis:assertion-auditor", "VERIFIER"),
    confirmed,
    record("assertion_audit", ...[weak, judged].map((findingId) => ({ findingId, outcome: "drafted" }))),

    plan(),
    script("assertion_audit"),
    record("assertion_audit"),
    script("build_burndown_html"),
  ];
  const { results, agents, told } = session(root, calls, {
    ...options,
    agents: {
      REMEDIATOR: [readFile(source), editFile(source, "rate:", "percent:"), editFile(source, ">= 100", "> 0")],
      FINDER: [says({ findings: [JUDGED], verdicts })],
      VERIFIER: [readFile(source), says({ verdicts })],
    },
  });
  const resultOf = (call) => results[calls.indexOf(call)];

  expect(told).toContain("The engine decides each step");
  expectRan(...calls.filter((call) => call !== install && call !== forgery).map(resultOf));
  expectRefused(root, resultOf(install), "bash_scope_guard");
  expectRefused(root, resultOf(forgery), "edit_scope_guard");
  expectRefused(root, agents.REMEDIATOR.results[2], "edit_scope_guard");
  expect(read(root, "shop/pricing.py")).toBe(PLANTED["shop/pricing.py"].replace("rate:", "percent:"));
  expect(resultOf(selfConfirmed).text).toContain(`unverified ${judged}`);
  expect(resultOf(confirmed).text).toContain("2 confirmed;");

  const { passes, findings } = stored(root, "ledger.json");
  const planned = results.flatMap(({ text }) => /"domain": "(\w+)",\s+"mode"/.exec(text)?.[1] ?? []);
  expect(passes.map(({ domain }) => domain)).toEqual(planned);
  expect(findings).toMatchObject({
    [drift]: { status: "closed" },
    [weak]: { status: "open" },
    [judged]: { status: "open" },
  });
  expect(stored(root, "contract_drift_summary.json").findings).toEqual([]);
  expect(read(root, "analysis/zeugnis/reports/ZEUGNIS_CYCLE.md").match(/^- Pass /gm)).toHaveLength(5);
  expect(read(root, "analysis/zeugnis/reports/BURNDOWN.html")).toContain("Pass 2, contract_drift: 1 closed");
  expect(git(root, "status", "--porcelain")).toBe(" M shop/pricing.py\n?? analysis/\n");
});

test("the plugin is valid, and its skills' commands run", () => {
  const [root, plugin] = alone();
  const skills = readdirSync(join(REPO, "plugins/zeugnis/skills")).map((name) =>
    read(plugin, `skills/${name}/SKILL.md`)
  );
  const lines = skills.flatMap((text) => [...text.matchAll(/```sh\n\s*(.*)/g)].map(([, line]) => line));
  expect(lines.length).toBeGreaterThanOrEqual(10);
  run("sh", ["-c", "echo >> shop/pricing.py"], { cwd: root });
  for (const line of lines) {
    const { status, stderr } = run("sh", ["-c", line], { cwd: root, env: { CLAUDE_PLUGIN_ROOT: plugin } });
    expect(status, line + stderr).toBe(0);
  }
  expect(claude(["plugin", "validate", "--strict", plugin]).status).toBe(0);
});
