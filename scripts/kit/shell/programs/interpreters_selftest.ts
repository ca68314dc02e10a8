import { selftest } from "../../testing/selftest.ts";
import { readings } from "../../testing/shell_cases.ts";

const cases = readings`
  ‹python|python3.12|pypy3|py|python -u|python -W k|python -X k|node|node -r k|tsx|deno run -A|deno run --allow-read|bun run|perl -I k|perl5.36 -Mk|ruby -r k|php -d k› k/x -a ⇒ x[-a]; opaque
  ‹python|node› rm a ⇒ d a; opaque
  ‹python -V|python --version|node --help|node -v|node -c|node --check|perl -v|perl -c|ruby -c|php -l› k/x ⇒ nothing
  ‹python|node|bun|deno|python -|bun install x|bun a.tsv|deno fmt --check a|bun lint a› ⇒ opaque
  python ‹-m x|-mx|-um x|-I -u -m x|-W k -m x|-X k -m x› -c a ⇒ x[-c,a]
  python k/x -m a ⇒ x[-m,a]; opaque
  python -m json.tool --indent 2 a b ⇒ r a; w b
  python -m json.tool ⇒ nothing
  python ‹-c|-uc|-u -c|-I -Buc› 'os.remove(sys.argv[2]) # open("k")' -V a ⇒ d a; opaque
  python ‹|-› <<< 'open("a")' ⇒ r a; opaque
  python - a <<< 'open(sys.argv[1])' ⇒ r a; opaque
  echo 'open(sys.argv[1])' > s.py; python s.py a ⇒ w s.py ="open(sys.argv[1])\n"; r a; opaque
  ‹node -e|node --eval|node -p|node --print|node -pe|node -p -e|bun -e|bun -p|deno eval|deno eval --quiet› 'fs.rmSync(process.argv[1]) // fs.rm("k")' a ⇒ d a; opaque
  node -e '#k; fs.rm("a"); \`x\`' ⇒ d a; opaque
  ‹node .|python source|node eval› rm a ⇒ opaque
  echo -n 'open("a")' > s.mjs; bun ‹|--cwd .› s.mjs ⇒ w s.mjs ="open(\"a\")"; r a; opaque
  echo -n 'open("a")' > s.ts; deno s.ts ⇒ w s.ts ="open(\"a\")"; r a; opaque
  bun x x@1 -a ⇒ x[-a]; opaque
  deno fmt a ⇒ w a; opaque
  ‹perl -e|perl -E|ruby -e› '\`x 1\` # \`x 2\`' ⇒ x[1]; opaque
  ‹perl|ruby› -e '# k' -e 'unlink("a")' ⇒ d a; opaque
  php -r 'unlink("a"); // unlink("k")' ⇒ d a; opaque
  ‹perl -pi -e|perl -i.bak -pe|ruby -i -pe› s/k/l/ a b ⇒ w a edit; w b edit; opaque
  perl -i gone.pl a ⇒ w a edit; opaque
  ‹perl -ne|perl -pe|ruby -ne› print a ⇒ r a; opaque
  ‹perl -e|python -i -c|node -i -e› 1 a ⇒ opaque
`;

selftest(import.meta, cases);
