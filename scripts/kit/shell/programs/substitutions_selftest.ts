import assert from "node:assert/strict";
import { type Cases, selftest } from "../../testing/selftest.ts";
import { read } from "../../testing/shell_cases.ts";

/** For each command, a text that its edit changes, and one that the reader can tell is left alone. */
const NARROW: [command: string, changed: string, spared: string][] = [
  ["sed -i s/old/new/ f", "an old one", "new"],
  ["sed -i '' s/old/new/ f", "old", "new"],
  ["sed -i 's#Old/x#a\\#b#gI' f", "OLD/X", "x"],
  ["sed -i ' s/one/1/ ; /t\\/wo/d' f", "t/wo", "three"],
  ["sed -i -e s/one/1/ -e s/two/2/ f", "two", "three"],
  ["sed -i 's/a.longer.bc/k/' f", "a longer bc", "a bc"],
  ["sed -i 's/colou\\?r/k/' f", "color", "cool"],
  ["sed -i 's/names*/k/' f", "name", "nam"],
  ["sed -i 's/[abcdef]id/k/' f", "aid", "abcdef"],
  ["sed -i 's/[[:alpha:]]id/k/' f", "aid", "alpha"],
  ["sed -i 's/abc\\{0,1000\\}/k/' f", "ab", "1000"],
  ["sed -Ei 's/abc{0,1000}/k/' f", "ab", "1000"],
  ["sed -i 's/\\bold\\b/k/' f", "old", "new"],
  ["sed -i 's/ab\\w*c/k/' f", "abc", "c"],
  ["perl -pi -e 's/$pattern id/k/' f", "x id", "pattern"],
  ["sed -Ei 's/(old)/k/' f", "old", "new"],
];

/** These may change any file, or leave a copy of it. */
const BROAD = [
  "sed -i.bak s/old/new/ f",
  "sed -i .bak s/old/new/ f",
  "sed -I.bak s/old/new/ f",
  "sed --in-place=.bak s/old/new/ f",
  "perl -pi.bak -e s/old/new/ f",
  "sed -i 's/old/new/; 1d' f",
  "sed -i -f script f",
  "sed -i 's/one\\|two/k/' f",
  "sed -i 's/\\(old\\)\\?/k/' f",
  "sed -Ei 's/(old)*/k/' f",
  "perl -pi -e 's/(?!old)/k/' f",
  "sed -i 's/^/k/' f",
  `sed -i s/${"old".repeat(4000)}/k/ f`,
];

const cases: Cases = {
  "what is replaced is reported": () =>
    assert.equal(read("sed -i 's/one/1/; /two/d' f").accesses[0].displaced, "one\ntwo"),
};
for (const [command, changed, spared] of NARROW) {
  cases[command] = () => assert.deepEqual([changed, spared].map(read(command).accesses[0].affects!), [true, false]);
}
for (const command of BROAD) {
  cases[command.slice(0, 60)] = () => assert.notEqual(read(command).accesses[0].affects?.("unrelated"), false);
}

selftest(import.meta, cases);
