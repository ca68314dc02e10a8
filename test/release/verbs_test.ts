// Every verb, flag and hook that the release lists is still there.
import { beforeAll, expect, test } from "vitest";
import { succeeds } from "../install/support.ts";
import { REPO } from "../support/projects.ts";
import { flagsIn, verbsIn, wordsIn } from "./help.ts";
import { bin, describeReleases, launch, lost, releasedProject, sourceOf, upgradedProject } from "./releases.ts";

const UNKNOWN = "--no-such-option";

/** Gives all the flags and then an unknown one. The first that a verb does not know stops it before it does anything. */
async function complaintAbout(riegel, verb, flags) {
  const args = flags.flatMap((flag) => flag.replace("<value>", "1").split(" "));
  const { status, stderr } = await riegel([verb, ...args, UNKNOWN]);
  const named = stderr.split("\n")[0].includes(UNKNOWN);
  return named ? [`${verb} takes all its flags, and exits ${status} on an unknown one`] : [];
}

/** What `verbs` offer in the release and not now, given a way to run each of the two. */
async function lostFrom(verbs, released, now) {
  const [before, after] = [[], []];
  for (const verb of verbs) {
    const helps = await Promise.all([released, now].map((riegel) => riegel([verb, "--help"])));
    const flags = flagsIn(succeeds(helps[0]));
    await Promise.all([[before, released], [after, now]].map(async ([facts, riegel], side) => {
      const { status, stdout } = helps[side];
      facts.push(`${verb} --help exits ${status}`);
      facts.push(...[...flagsIn(stdout), ...wordsIn(stdout)].map((each) => `${verb} ${each}`));
      if (flags.length) facts.push(...await complaintAbout(riegel, verb, flags));
    }));
  }
  return { before, lost: lost(before, after) };
}

describeReleases((release) => {
  let launchers, bins, ofLauncher, ofBin;

  beforeAll(async () => {
    const roots = await Promise.all([releasedProject(release), upgradedProject(release)]);
    launchers = roots.map((root) => (args) => launch(root, args));
    bins = [await sourceOf(release), REPO].map((source) => (args) => bin(source, args));
    const listed = (both) => Promise.all(both.map(async (riegel) => verbsIn(succeeds(await riegel(["--help"])))));
    [ofLauncher, ofBin] = await Promise.all([listed(launchers), listed(bins)]);
  });

  test("the launcher and the bin list every verb", () => {
    expect(ofLauncher[0]).toEqual(expect.arrayContaining(["explain", "zirkel"]));
    expect(ofBin[0]).toEqual(expect.arrayContaining(["install", "explain", "zirkel"]));
    expect({ launcher: lost(...ofLauncher), bin: lost(...ofBin) }).toEqual({ launcher: [], bin: [] });
  });

  test.concurrent("each of the launcher's verbs has every flag and every word of its own", async () => {
    const { before, lost } = await lostFrom(ofLauncher[0], ...launchers);
    expect(before).toEqual(expect.arrayContaining([
      "claims --paths <value>",
      "claims reclaim",
      "claims takes all its flags, and exits 2 on an unknown one",
      "mutation_harden prove",
      "zirkel --output-dir <value>",
      "zirkel run-start",
    ]));
    expect(lost).toEqual([]);
  });

  // The bin's other verbs are the launcher's scripts, and each start under tsx takes a second.
  test.concurrent("so has each verb that only the bin has", async () => {
    const { before, lost } = await lostFrom(ofBin[0].filter((verb) => !ofLauncher[0].includes(verb)), ...bins);
    expect(before).toContain("install --source");
    expect(lost).toEqual([]);
  });

  test("both still tell their version, answer `help <verb>`, and exit 2 on an unknown verb", async () => {
    for (const riegel of [launchers[1], bins[1]]) {
      expect(await Promise.all([["--version"], ["help", "explain"], ["no_such_verb"]].map(riegel))).toMatchObject([
        { status: 0, stdout: expect.stringMatching(/^\d+\.\d+\.\d+/) },
        { status: 0, stdout: expect.stringContaining("usage: explain") },
        { status: 2 },
      ]);
    }
  });

  test("every hook keeps its name and tier, as settings refer to it", async () => {
    const [before, after] = await Promise.all(launchers.map(async (riegel) => {
      const { hooks } = JSON.parse(succeeds(await riegel(["hooks", "--json"])));
      return hooks.map(({ name, tier }) => `${tier} ${name}`);
    }));
    expect(before).toContain("compliance destructive_guard");
    expect(lost(before, after)).toEqual([]);
  });
});
