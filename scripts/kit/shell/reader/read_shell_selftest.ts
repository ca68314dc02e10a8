import assert from "node:assert/strict";
import { scratchProject } from "../../testing/scratch.ts";
import { type Cases, selftest } from "../../testing/selftest.ts";
import { once } from "../../util/lazy.ts";
import { relative } from "../../util/path.ts";
import { type Shell, shown, TooComplex } from "../model.ts";
import { MAX_COMMAND_BYTES, readShell } from "./read_shell.ts";

const project = once(() => scratchProject({ "a.txt": "", "b.txt": "", ".hidden.txt": "" }));

function read(command: string): Shell {
  return readShell(command, {
    cwd: project().root,
    env: { HOME: "/home/u", SECRET: "hunter2" },
    wrappers: { via: { valued: ["-e"] } },
  });
}

/** The paths that a command changes, with `…` for what is unknown. */
function changed(command: string): string {
  const { root } = project();
  const paths = read(command).accesses.filter(({ kind, by }) => kind !== "read" && by !== "mktemp").map(({ path }) =>
    path
  );
  return [...new Set(paths.map((path) => shown(path.startsWith(root) ? relative(root, path) : path)))].join(" ");
}

const CHANGES: [command: string, paths: string][] = [
  ["rm a; rm b && rm c || rm d & rm e | rm f", "a b c d e f"],
  ["(cd src; rm a); rm b", "src/a b"],
  ["{ cd src; }; rm a", "src/a"],
  ["cd src | cat; rm a", "a"],
  ["pushd src; rm a; popd; rm b", "src/a b"],
  ["cd src; cd -; rm a; cd; rm b", "a /home/u/b"],
  ["cd src || exit 1; rm a", "src/a"],
  ["[ -d src ] && cd src; rm a", "src/a a"],
  ["if x; then cd src; else cd lib; fi; rm a", "src/a lib/a"],
  ["if x; then cd /; exit; fi; rm a", "a"],
  ["cd $(somewhere) && rm a", "…/a"],
  ['cd "$(git rev-parse --show-toplevel)/src" && rm a', "src/a"],
  ["case $x in a) rm a;; *) rm b;; esac", "a b"],
  ["for f in a b; do rm $f.o; done", "a.o b.o"],
  ["until rm a; do rm b; done", "a b"],
  ['printf "a\\nb\\n" | while read -r f; do rm "$f"; done', "a b"],
  ['while read f; do rm "$f"; done < <(echo a)', "a"],
  ['f() { rm "$1"; }; g() { f "$@"; }; g a', "a"],
  ["f() { rm a; }", ""],
  ["f() { f; rm a; }; f", "a"],
  ["echo $(rm a) `rm b` <(rm c) ${x:-$(rm d)} $((1 + $(rm e)))", "a b c d e"],
  ["[[ -n $(rm a) ]]", "a"],
  ["cat <<EOF\nrm a\n$(rm b)\nEOF", "b"],
  ["cat <<'EOF'\n$(rm a)\nEOF", ""],
  ["sh <<EOF\nrm a\nEOF", "a"],
  ["bash <<< 'rm a'", "a"],
  ["echo 'rm a' > /tmp/s.sh && bash /tmp/s.sh", "/tmp/s.sh a"],
  ["ls # rm a\nr\\\nm b", "b"],
  ["rm {a,b{1..2}}.o '{c,d}'", "a.o b1.o b2.o {c,d}"],
  ["rm *.txt '*.md' none*", "a.txt b.txt *.md none*"],
  ["rm ~/a '~/b' ~root/c", "/home/u/a ~/b /root/c"],
  ['d=src; f="$d/a b"; rm "$f" $f', "src/a b src/a b"],
  ['a=(x "y z"); rm "${a[@]}" "${a[0]}.o"', "x y z x.o"],
  ['f=src/a.ts; rm "${f%.ts}.js" "${f##*/}" "${f/src/lib}"', "src/a.js a.ts lib/a.ts"],
  ["x=a rm b$x", "b…"],
  ["rm $SECRET", "…"],
  ["$'\\x72m' a; \\rm b; 'r'\"m\" c; /bin/rm d", "a b c d"],
  ["bash -euo pipefail -c 'rm \"$1\"' _ a", "a"],
  ["x=a; sh -c 'rm b$x'; export x; sh -c 'rm c$x'", "b… ca"],
  ["c='rm a'; eval \"$c\"; eval cd src; rm b", "a src/b"],
  ["trap 'rm $f' EXIT; f=a", "a"],
  ["sudo -u x env -C src A=1 timeout -s KILL 5 nice -n 1 nohup command time -p rm a", "src/a"],
  ["command -v rm a", ""],
  ["echo a b | xargs -n1 rm; echo c | xargs -I% mv % %.old", "a b c c.old"],
  ["npx -y rimraf@5 a; uv run --with x rm b; pnpm exec rm c; via -e x rm d", "a b c d"],
  ["python3 -m json.tool a b", "b"],
  ["python3 -c \"p = 'a'; open(p, 'w'); open('b').read()\"", "a"],
  [
    "python3 - <<'PY'\nfrom pathlib import Path\n# open('c', 'w')\n(Path('src') / 'a').write_text(\"open('b', 'w')\")\nPY",
    "src/a",
  ],
  ["python3 -c \"import subprocess; subprocess.run(['rm', 'a'], check=True)\"", "a"],
  ["node -e \"fs.rmSync(path.join('src', 'a')); cp.execSync('rm b'); 'x'.replace('c', 'd')\"", "src/a b"],
  ['perl -e \'open my $f, ">", "a" or die\'', "a"],
  ["awk '$1 > 2 { print > \"a\" }' b", "a"],
  ["git apply <<EOF\n--- a/x\n+++ b/x\n@@\nEOF", "x"],
  [
    "python3 -c \"p = 'x'\ndef edit(p, text):\n  open(p, 'w')\n  edit(p, text)\nedit('a', 'y'); edit('b', 'z')\"",
    "a b",
  ],
  [
    "python3 -c \"p = 'x'\nfor p in ['a', 'b']: os.remove(p)\nfor p in Path('src').glob('*'): p.unlink()\"",
    "a b src/…",
  ],
  ["python3 -c \"os.chdir('src'); shutil.rmtree('a')\"", "src/a"],
  [
    "node -e \"const put = (f) => fs.writeFileSync(f, ''); put('a'); /x/.exec('rm b'); require('child_process').exec('rm c')\"",
    "a c",
  ],
  ["tool --output a.txt; tool -o json", "a.txt"],
  ["ls >/dev/null 2>&1 3>&- >a", "a"],
  ['rm a\necho "unclosed', "a"],
];

const nest = (levels: number, open: string, close: string): string => `${open.repeat(levels)}ls${close.repeat(levels)}`;

const REFUSED: Record<string, () => string> = {
  "over 1 MB": () => `echo ${"a".repeat(MAX_COMMAND_BYTES)}`,
  "65 subshells": () => nest(65, "( ", " )"),
  "65 substitutions": () => nest(65, "echo $(", ")"),
  "100,000 substitutions": () => nest(100_000, "$(", ")"),
  "100,000 groups": () => nest(100_000, "{ ", "; }"),
  "65 wrappers": () => nest(65, "sudo ", ""),
  "eval without end": () => "x='eval $x'; eval $x",
  "a variable that doubles": () => `x=aaaaaaaa; ${"x=$x$x; ".repeat(60)}`,
  "functions that double": () =>
    `f0() { ls; }; ${Array.from({ length: 40 }, (_, n) => `f${n + 1}() { f${n}; f${n}; }; `).join("")} f40`,
};

const cases: Cases = {
  "64 levels are read": () => assert.equal(read(nest(64, "( ", " )")).runs[0].program, "ls"),
  "a long loop is read, and said to be cut short": () =>
    assert.ok(
      read("for a in {1..999}; do for b in {1..999}; do for c in {1..999}; do ls; done; done; done").unknown.length,
    ),
  "what cannot be known is said": () => {
    assert.deepEqual(read("$tool run").unknown, ["which program runs"]);
    assert.equal(read("curl x | sh").unknown[0], "part of the code that a shell is given");
    assert.deepEqual(read("ls | wc -l").unknown, []);
  },
  "a program is opaque unless a table knows it": () =>
    assert.deepEqual(read("ls; git commit; make").runs.map(({ effect }) => effect), ["none", "other", "opaque"]),
};
for (const [command, paths] of CHANGES) cases[command] = () => assert.equal(changed(command), paths);
for (const [name, command] of Object.entries(REFUSED)) {
  cases[`refuses ${name}`] = () => assert.throws(() => read(command()), TooComplex);
}

selftest(import.meta, cases);
