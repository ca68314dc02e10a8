// A rule holds for the everyday spellings of its command, and only where its conditions hold.
import { expect, test } from "vitest";
import { git } from "../support/projects.ts";
import { ruled } from "./support.ts";

test.each([
  [{ program: "npm", verb: "install" }, ["npm i", "npm add x", "npm install"], ["npm run i", "npm test"]],
  [{ program: "pip" }, ["pip3 install x"], ["pipx run x"]],
  [{ program: "git", verb: "clean", args: ["-fd"] }, ["git clean -df", "git clean -f -d", "git clean -fdx"], [
    "git clean -f",
  ]],
  [{ program: "go", args: ["-race"] }, ["go test -race"], ["go test -cover -tags a"]],
  [{ program: "node" }, ["node a.js", "node harness/plugins/../../a.js"], [
    "node harness/plugins/rig/scripts/rig.js rules try",
  ]],
])("%j", async (rule, stops, passes) => {
  const { agent } = ruled(rule);
  for (const line of stops) expect(await agent.tries(line), line).toContain("So it is.");
  for (const line of passes) expect(await agent.tries(line), line).toBe("");
});

test("a write is judged on the branch that it happens on", async () => {
  const { agent, root } = ruled({ path: "**", branch: "main" });
  expect(await agent.tries("git switch main && echo x > a")).toContain("So it is.");
  git(root, "switch", "-q", "main");
  expect(await agent.tries("git switch -c f && echo x > a && touch b")).toBe("");
  expect(await agent.tries("git switch topic")).toBe("");
  expect(await agent.tries("touch b && git switch -c f")).toContain("So it is.");
});

test("a run that cannot fail earns nothing, and a failure is to be mended", async () => {
  const { agent } = ruled({ needs: { ran: "make test" }, before: "commit" });
  await agent.write("src/app.ts", "bug\n");
  for (const line of ["make test", "make -i test"]) await agent.shell(line);
  expect(await agent.tries("git commit -am x")).toContain("Mend what fails, and run `make test` again.");
});

test("a fix that is tested but not staged is named as such", async () => {
  const { agent } = ruled({ needs: { ran: "make test" }, before: "commit" });
  for (const line of ["echo bug > src/app.ts && git add -A", "echo fixed > src/app.ts", "make test"]) {
    await agent.shell(line);
  }
  expect(await agent.tries("git commit -m x")).toContain("what is staged or committed is not what the work tree has");
});
