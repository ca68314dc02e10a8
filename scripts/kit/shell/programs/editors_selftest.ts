import assert from "node:assert/strict";
import { selftest } from "../../testing/selftest.ts";
import { read, readings } from "../../testing/shell_cases.ts";

const cases = readings`
  sed ‹p|-n p|-e p|--expression p|-f s|--file s|-l 9 p› a b ⇒ r a; r b
  ‹sed|gsed› ‹-i|-i.bak|-Ei|--in-place|--in|--in-place=.o|-i ''|-i .bak|-nEi ''|-I.o› ‹s/a/b/|-e s/a/b/› a ⇒ w a edit
  sed -i -e p .env ⇒ w .env edit
  sed ‹p|-e p› k-i .env ⇒ r k-i; r .env
  sed -n ‹'w out'|'/k/w out'|'s/a/b/gw out'|'p; W  out'|'1w out'|'$w out'|-e p -e 'w out'› a ⇒ r a; w out
  sed ‹'s/new line/b/'|'s/a/w b/;p'› a ⇒ r a
  ‹awk|gawk|mawk› ‹1|-F , 1|-v k=1 1|-e 1|--source 1|1 key=1› a ./k=b ⇒ r a; r k=b
  awk ‹-f|--file› p a ⇒ r a; opaque
  awk ‹-i|--include› inplace 1 a ⇒ w a edit
  awk ‹'$1 > 2'|'$1>2'|'$1 >= $2'|'$1 >  2'|› ⇒ nothing
  awk '$1 || $2 { print "a > b | system" }' ⇒ nothing
  awk ‹'{ print > "out" }'|'{printf("%s",$1)>>"out";}'|'{ print "\"" >  "out"  }'|-e '{' -e 'print > "out"' -e '}'› ⇒ w out; opaque
  awk -v file=k=b '{ print > file }' ⇒ w k=b; opaque
  awk ‹'{ print > file }'|'{ print > "k" $1 }'|'{ print } $1 > $2'|'{ system("rm " $1) }'› ⇒ opaque
  awk '{ print | "sh" }' ⇒ opaque
  awk ‹'{system("rm a")}'|'{ system  (  "rm a"  ) }'› ⇒ d a; opaque
  ‹dos2unix|rustfmt|black -l 80|isort|sd k v|sd -f i k v|ruff format --config c|dprint fmt|gofmt -w|clang-format -i|yapf --in-place› a src ⇒ w a; opaque
  ‹prettier --write --config c|prettier -w|eslint --fix -c c|biome format --write|biome lint --fix› a src ⇒ w a; opaque
  ‹rustfmt --check|black --diff|sd -p k v|ruff check|ruff format --check|gofmt -l|clang-format|prettier -c|eslint|biome check|biome ci --write› a ⇒ opaque
  ‹prettier -w|eslint --fix|biome check --write› $(find src) ⇒ opaque
  black $(find src -name c.ts) ⇒ w src{c.ts}; opaque
  yq ‹.k|e .k|eval-all .k|-o json .k|› a ⇒ r a
  yq ‹.k|.e|ex› a b ⇒ r a; r b
  yq ‹-i|--inplace|--in-place› .k=1 a ⇒ w a edit
  ‹vim|nano|ed|vim -u rc|vim -c wq|vim --cmd :w|vim +wqa!|ex -c 'w !tee'|vim -c 1d -c update|vim -c "$SECRET"› a ⇒ w a edit
  ex -c '%s/a/b/|x|q' a ⇒ w a edit
  printf '1d\nw\nq\n' | ed - a ⇒ w a edit
  ‹vim -R|vim +q|vim -c '/new'|vim -c 'wincmd l'|ed <<< p› a ⇒ r a
  patch ‹a fix.diff|-o a b|--output a|-p 1 -i fix.diff a› ⇒ w a
  patch ‹--dry-run|--check|-C› a ⇒ nothing
  patch ‹|-i gone.diff|<<< $SECRET› ⇒ opaque; ? which files a patch changes
  patch ‹-p1|--strip 1› <<< $'note\n--- a/k/f\t2020\n+++ b/k/g\t2021\n+1\n--- a/h\r\n+++ /dev/null\r\n' ⇒ w k/g edit; w h edit
  patch -p0 ‹-d|--directory› src <<< $'--- f\n+++ k/f\n' ⇒ w src/k/f edit
  patch -p0 <<< $' --- f\n+++ f\n' ⇒ nothing
  printf -- '--- f\n+++ f\n' > p; patch -p0 ‹-i|--input› p ⇒ w p ="--- f\n+++ f\n"; w f edit
  patch -i a.txt ⇒ nothing
  sed -n --expression 'w out' a ⇒ r a; w out
  awk --source '{' --source 'print > "out" }' ⇒ w out; opaque
  vim --cmd q a ⇒ r a
`;

/** What guards are shown of the text that an edit writes. */
const CONTENTS = {
  "sed -i -e s/a/b/ -e p f": "s/a/b/\np",
  "sed -i s/a/b/ f g": "s/a/b/",
  "awk -i inplace '{ print 1 }' f g": "{ print 1 }",
  "yq -i .k=1 f": ".k=1",
  "vim -c 1d +wq f <<< k": "1d\n+wq\nk\n",
  "patch -p0 <<< $'--- f\\n+++ f\\n-old\\n+one\\n a+b\\n+two\\n'": "one\ntwo",
  "patch -p0 <<< $'--- f\\n+++ f\\n-old\\n'": "",
};
for (const [command, content] of Object.entries(CONTENTS)) {
  cases[`the text of ${command}`] = () => assert.equal(read(command).accesses[0].content, content);
}

selftest(import.meta, cases);
