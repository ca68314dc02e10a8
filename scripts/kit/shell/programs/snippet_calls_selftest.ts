import { selftest } from "../../testing/selftest.ts";
import { readings } from "../../testing/shell_cases.ts";

const cases = readings`
  python -c 'open("a"‹|, "r"|, "rb"|, encoding="ascii"|, encoding="latin1"›)' ⇒ r a; opaque
  python -c 'open("a", ‹"w"|"ab"|"r+"|"rb+"|"x"|"wb+"|mode="w"›)' ⇒ w a edit; opaque
  python -c 'Path("a").‹open("w")|open("wb")|write_text("k")|write_bytes(k)›' ⇒ w a edit; opaque
  python -c 'Path("a").‹open()|open("rb")|read_text()|read_bytes()›' ⇒ r a; opaque
  python -c 'k = "j"; k.open("war.txt"); k.open("raw"+".x"); open("w"); open()' ⇒ r war.txt; r raw.x; r w; opaque
  python -c '‹Path("a").unlink()|Path("a").unlink(True)|Path("a").rmdir()|os.remove("a")|os.unlink("a")|os.rmdir("a")›' ⇒ d a; opaque
  python -c 'shutil.rmtree("a")' ⇒ d a tree; opaque
  python -c '‹Path("a").rename("b")|Path("a").replace("b")|os.rename("a", "b")|os.replace("a", "b")|shutil.move("a", "b")›' ⇒ d a tree moved; w b link; opaque
  python -c 'shutil.‹copy|copy2|copyfile|copytree›("a.txt", "-b")' ⇒ r a.txt tree to -b; w -b; opaque
  python -c '‹k.remove("a")|pos.remove("a")|oss.remove("a")|k.replace("a", "b")|"k".replace("a", "b")|k.replace("a")|k.copy("a")|k.move("a")|k.write("a")|k.read("a")|k.delete("a")|k.new("a")›' ⇒ opaque
  python -c 'os.chdir("src"); open("a"); open("/b"); open(k); os.system("x")' ⇒ x[] in src; r src/a; r /b; r …; opaque
  python -c '‹os.system|os.popen|subprocess.run|sp.call|subprocess.getoutput|check_call|k.check_output|k.Popen|run›("x a b")' ⇒ x[a,b]; opaque
  python -c 'subprocess.run(‹["x", "a b"]|["x", "a b"], check=True›)' ⇒ x[a b]; opaque
  python -c 'subprocess.run("x", shell=True)' ⇒ x[]; opaque
  python -c 'subprocess.run(["x"], cwd=k)' ⇒ x[] in …; opaque
  python -c '‹os.system(k)|os.system()|db.exec("x")|pos.run("x")|spy.run("x")|rerun("x")|runs("x")|k.unpopen("x")|k.popens("x")›' ⇒ opaque
  node -e '‹fs.writeFileSync|fs.appendFile|Deno.writeTextFile|fs.createWriteStream|fs.truncate|Bun.write›("a", "b")' ⇒ w a edit; opaque
  node -e '‹fs.readFileSync|Deno.readTextFile|fs.createReadStream|Bun.file›("a")' ⇒ r a; opaque
  node -e '‹fs.rmSync|fs.unlink|Deno.remove|fse.remove›("a")' ⇒ d a; opaque
  node -e '‹fs.rmSync("a", { recursive: true })|rimraf("a")|fse.emptyDir("a")›' ⇒ d a tree; opaque
  node -e '‹cp.execSync("x a")|k.spawnSync("x", ["a"])|child_process.execFile("x", ["a"])|childProcess.exec("x a")|require("node:child_process").exec("x a")›' ⇒ x[a]; opaque
  node -e '‹rewriteFile|writeFiles|rereadFile|readFiles|form|rms|scp|cpu|remove_all|moves|unmove|MyFile.read|Files.read|File.reads|File.spread|File.writes|rmSyncdir›("a", "b")' ⇒ opaque
  node -e '"a".‹rewrite_text|write_texts|reread_text|read_texts|ununlink|unlinks|prerename|renamed›("b")' ⇒ opaque
  ruby -e '‹File.write("a", "b")|IO.binwrite("a", "b")|File.new("a", "w")›' ⇒ w a edit; opaque
  ruby -e '‹File.read|IO.readlines|File.new›("a")' ⇒ r a; opaque
  ruby -e '‹File.delete|FileUtils.rm_f›("a")' ⇒ d a; opaque
  ruby -e 'FileUtils.‹rm_rf|rm_r|remove_tree›("a")' ⇒ d a tree; opaque
  ruby -e 'system("x", "a b")' ⇒ x[a b]; opaque
  perl -e 'open(F, ‹">", "out"|">>out"|" > out"|"+>", "out"|"+<", "out"|"+<out"›)' ⇒ w out edit; opaque
  perl -e 'open(F, ‹"<", "in"|"<in"|"<  in"›)' ⇒ r in; opaque
  php -r '‹fopen("a", "w")|file_put_contents("a", "b")›;' ⇒ w a edit; opaque
  php -r 'file_get_contents("a"); shell_exec("x");' ⇒ x[]; r a; opaque
`;

selftest(import.meta, cases);
