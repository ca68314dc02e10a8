import assert from "node:assert/strict";
import { selftest } from "../../testing/selftest.ts";
import { read, readings } from "../../testing/shell_cases.ts";
import { TooComplex } from "../model.ts";

const cases = readings`
  python -c 'p = "k"; q = p + "." + "o"; open(q); open(Path(p) / "a"); open(("a")); open(p % 1); open(p if k else q)' ⇒ r k.o; r k/a; r a; r …; r …; opaque
  python -c 'p = "a"; p == "b"; open(p); open(⏎p,⏎"w"⏎)' ⇒ r a; w a edit; opaque
  python -c 'open(["a"]); open(()); open(k[0]); open(k.p); open(-"a")' ⇒ r …; r …; r …; r …; r …; opaque
  python -c 'print({"k": open("a")}, [open("b")]); open("c").read().k(open("d"))' ⇒ r a; r b; r c; r d; opaque
  python -c 'for name in ‹["a", "b"]|"a b".split()|"a,b".split(",")|shlex.split("a b")›: open(name + ".o")' ⇒ r a.o; r b.o; opaque
  python -c 'for p in ["a"]:⏎ for q in ["b", "c"]: run(["x", p, q]); Path(q).unlink()' ⇒ x[a,b]; x[a,c]; d b; d c; opaque
  python -c 'p = "a"⏎for ‹p in k|p, q in ["a", "b"]|q, p in k|p in "b"›: open(p)' ⇒ r …; opaque
  python -c 'for p in Path("src").‹glob("*")|rglob("*")|iterdir()›: open(p)' ⇒ r src/…; opaque
  python -c 'def put(path, to="k"):⏎ open(path); open(to, "w")⏎put("a", "b"); k.put("c", "d"); put("e", "f")' ⇒ r a; w b edit; r e; w f edit; opaque
  python -c 'def f(p): open(p); f(p)⏎def g(q): f(q + ".o")⏎g("a"); f()' ⇒ r a.o; r …; opaque
  python -c 'def f(p): open(p)' ⇒ opaque
  node -e '‹function put(to, p)|const put = (to, p) =>|let put = async (to, p) =>› { fs.rm(p) }; put(1, "a")' ⇒ d a; opaque
  node -e 'for (‹const |let |var |›p of ["a", "b"]) { fs.rm(p) }' ⇒ d a; d b; opaque
  node -e 'const p = "a"; k(p => "b"); fs.rm(p); const q = "for k in "; fs.rm("b"); for (k of l) {}' ⇒ d a; d b; opaque
  node -e 'const p = "a"; function f(q) { fs.rm(q) } f(p)' ⇒ d a; opaque
  node -e '/k/.exec("x"); k().exec("x"); k[0].exec("x")' ⇒ opaque
  K=a node -e 'open(process.env.K); open(process.env["K"]); open(process.env.HOME); open(process.env.L); open(k.K)' ⇒ r a; r a; r /me; r …; r …; opaque
  K=a python -c 'open(os.environ["K"]); open(venv["K"]); open(envs["K"])' ⇒ r a; r …; r …; opaque
  python -c 'open(sys.argv[2]); open(sys.argv[3]); open(myargv[0]); open(argvs[0])' a b ⇒ r b; r …; r …; r …; opaque
  ‹ruby -e 'open(ARGV[0])'|perl -e 'open($ARGV[0])'|php -r 'fopen($argv[1]);'› a b ⇒ r a; opaque
  perl -e 'unlink "a"‹ or die| if $k| and 1| unless $k|; 1|⏎1|›' ⇒ d a; opaque
  perl -e 'unlink "a" || die; if (1) { unlink "b" } system "x", "c"' ⇒ x[c]; d a; d b; opaque
  perl -e 'unlink "or"; unlink "a" . "b"; reopen "c"; opens "d"; unlink' ⇒ d or; d …; opaque
  python -c 'unlink "a"' ⇒ opaque
  python -c 'open(‹"a"|r"a"|rb"a"|"""a"""|f"a"›) # open("b")' ⇒ r a; opaque
  python -c "open('a'); open('''b'''); '''⏎open('c')⏎'''; 'it\'s open(\"d\")'" ⇒ r a; r b; opaque
  python -c '"""⏎open("a")⏎"""; "k\"; open(k)"; "unclosed⏎open("b"); """ open("c")' ⇒ r b; opaque
  python -c "'unclosed⏎open('b'); ''' ⏎open('c')" ⇒ r b; opaque
  python -c 'open(f"k/{name}.o"); open("{a}"); os.system("x \"a b\"\nx c")' ⇒ x[a b]; x[c]; r k/….o; r {a}; opaque
  node -e 'open(\`k/$\{name}.o\`); /* open("a")⏎*/ open("b"); \`⏎open("c")\`; /* open("d")' ⇒ r k/….o; r b; opaque
  ruby -e 'open("k/#{name}")' ⇒ r k/…; opaque
  node -e 'open(‹os.homedir()|Path.home()|expanduser("~")|File.expand_path("~")|Path("~").expanduser()› + "/a")' ⇒ r /me/a; opaque
  node -e 'open(expanduser("~/a")); open(expanduser("k/~/a")); open(expanduser("~k"))' ⇒ r /me/a; r k/~/a; r ~k; opaque
  node -e 'open(‹process.cwd()|os.getcwd()|Dir.pwd()› + "/a")' ⇒ r a; opaque
  node -e 'open(‹os.tmpdir()|tempfile.mkdtemp()›)' ⇒ r /tmp/…; opaque
  node -e 'open(‹str("k/a")|abspath("k/a")|Path("k/a").resolve()|path.join("k", "a")|Path("k", "a")|Path("k").joinpath("a")›)' ⇒ r k/a; opaque
  node -e 'open(‹myhome|homes|mycwd|cwds|mytmpdir|tmpdirs|reexpanduser|expandusers|substr|strip|rejoin|joins|require|glob›("a"))' ⇒ r …; opaque
  python -c 'for p in ‹"a".unglob()|"a".globs()|glob("a")|"a b".split(" ", 1)|"a b".k()›: open(p)' ⇒ r …; opaque
  node -e 'k("child_process").exec("x"); require("k").exec("x")' ⇒ opaque
`;

cases["any of the code may be written, but not what it searches for"] = () => {
  const code =
    'open("f", "w"); s.replace("a", "k"); sub("b"); gsub("c"); replaceAll("d"); sub(e); resub("k"); subs("k")';
  const [{ content, displaced }] = read(`python -c '${code}'`).accesses;
  assert.deepEqual([content, displaced], [code, "a\nb\nc\nd"]);
};
cases["deep nesting is refused, and length is not"] = () => {
  assert.throws(() => read(`node -e '${"(".repeat(300)}'`), new TooComplex("the code in it is nested too deeply"));
  assert.equal(read(`node -e '${"for (k of l) 1;".repeat(250)} open("a")'`).accesses.length, 1);
};
cases["code may end anywhere"] = () => {
  const code = "def f(p): for q in [p]: r = k.l[0] + {m}; unlink";
  for (let end = 0; end <= code.length; end++) assert.deepEqual(read(`perl -e '${code.slice(0, end)}'`).accesses, []);
};

selftest(import.meta, cases);
