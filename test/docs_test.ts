import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import process from "node:process";
import { expect, test } from "vitest";
import { bash, installedProject, launcher, read, REPO, run, send, tempFolder, write } from "./support/projects.ts";

const pages = [
  "README.md",
  ...readdirSync(join(REPO, "docs")).filter((name) => name.endsWith(".md")).map((name) => `docs/${name}`),
];
const blocks = pages.flatMap((page) =>
  [...read(REPO, page).matchAll(/^```(\w+) ?(.*)\n([^]*?)^```/gm)].map(([, language, file, text]) => ({
    language,
    file,
    text,
  }))
);
const inLanguage = (name) => blocks.filter(({ language }) => language === name);

// The lines that install from a clone, a tarball or a git URL are run by the tests under install/.
const commands = inLanguage("sh").flatMap(({ text }) => text.split("\n")).filter((line) =>
  /^(?:node )?harness\//.test(line)
);

test.each(commands)("%s", (line) => {
  const { status, stdout, stderr } = run("sh", ["-c", line], { cwd: installedProject() });
  expect(status, stdout + stderr).toBe(0);
});

test("the settings examples are valid, and their rules' examples hold", () => {
  const files = Object.fromEntries(
    inLanguage("jsonc").filter(({ file }) => file).map(({ file, text }) => [`harness/data/${file}`, text]),
  );
  expect(Object.keys(files).sort()).toEqual(
    readdirSync(join(REPO, "harness/data")).map((name) => `harness/data/${name}`).sort(),
  );
  expect(launcher(installedProject(files), ["verify_install", "--strict"]).stdout).toContain("verify_install OK");
});

test("the example hook denies", () => {
  const folder = tempFolder();
  write(folder, {
    "no_tags.mts": inLanguage("ts").find(({ text }) => text.includes("PUSH_TAGS")).text.replaceAll(
      "#kit/",
      `${REPO}/scripts/kit/`,
    ),
  });
  const input = JSON.stringify({ ...bash("git push --tags"), cwd: folder });
  const { status, stderr } = run(process.execPath, [join(REPO, "node_modules/tsx/dist/cli.mjs"), "no_tags.mts"], {
    cwd: folder,
    input,
  });
  expect([status, stderr.split("\n")[0]]).toEqual([
    2,
    "[no_tags] git push --tags would start a release. Push the branch alone. (rule: push-tags)",
  ]);
});

test("the README's denial is the real one", () => {
  const [reason] = send(installedProject(), bash("git reset --hard")).reason.split("\n");
  expect(read(REPO, "README.md").replace(/\s+/g, " ")).toContain(reason);
});

test("the manual has a row for every hook", () => {
  const { hooks } = JSON.parse(launcher(installedProject(), ["hooks", "--json"]).stdout);
  expect(
    hooks.map(({ name }) => name).filter((name) => !pages.some((page) => read(REPO, page).includes(`| \`${name}\` |`))),
  )
    .toEqual([]);
});

test.each(pages)("%s has no dead link, and no bare npx riegel", (page) => {
  const text = read(REPO, page);
  const dead = [...text.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(([, file, anchor]) => {
    const target = file ? join(dirname(page), file) : page;
    const anchors = () =>
      read(REPO, target).match(/^#+ .*/gm).map((line) =>
        line.toLowerCase().replace(/^#+ |[^\w -]/g, "").replaceAll(" ", "-")
      );
    return !existsSync(join(REPO, target)) || (anchor && !anchors().includes(anchor));
  });
  expect(dead.map(([link]) => link)).toEqual([]);
  expect(text).not.toMatch(/npx (?:-\S+ )*riegel\b/);
});
