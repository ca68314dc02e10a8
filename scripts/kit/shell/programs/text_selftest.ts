import { selftest } from "../../testing/selftest.ts";
import { readings } from "../../testing/shell_cases.ts";

const cases = readings`
  echo 1 > a; echo 2 | cat a - b | x ⇒ x[] < "1\n2\n…"; w a ="1\n"; r a; r b
  echo 1 | ‹cat|head -n 1|tail -c 9|sort -k 1|uniq -f 1› | x ⇒ x[] < "1\n"
  echo 1 | ‹head|sort|uniq› a | x ⇒ x[] < "…"; r a
  echo 1 | ‹base64|nl|iconv|cut -c 1› | x ⇒ x[] < "…"
  ‹sort|shuf -n 1|iconv -f l1 -t utf8|base64 -w 0› ‹-o|--output› b a ⇒ r a; w b
  ‹uniq -s 1|xxd -l 9› a b ⇒ r a; w b
  ‹paste -d ,|less|od|diff -U 3|cut -d = -f 2|cut -d : -f 1|cut -c 1› a b ⇒ r a; r b
  cut -d= -f1 a ⇒ r a namesOnly
  jq ‹.|--arg k v .|--argjson k 1 .|--slurpfile k f .|--rawfile k f .|--indent 1 .|-f p|--from-file p› a ⇒ r a
  openssl ‹rsa|pkey|ec|base64|enc› -in a ⇒ r a
  openssl ‹rsa -noout|rsa -pubout|x509› -in a ⇒ nothing
  openssl rsa -in a -out b ⇒ w b
  openssl req -keyout a -out b ⇒ w b; w a
  ‹grep|egrep|fgrep|zgrep|grep -m 1|grep -e|grep --regexp|grep -f|grep --file› k a b ⇒ r a; r b
  ‹grep -r|grep -R|grep --recursive|rg|ag|rg -r new|rg -t ts|rg -g '!*.md'› k src ⇒ r src tree
  grep ‹-q|--quiet|-c|--count|-L|-l|--files-with-matches› k a ⇒ nothing
  ‹grep -r --include|rg -g|rg --glob› '*.md' k ⇒ r .{b.md} tree
  rg -g 'lib/d*' -g c.ts k src ⇒ r src{c.ts lib/d.ts} tree
  ‹grep k|rg k <<< a|rg --files› ⇒ nothing
  ‹rg k|grep -r k› ⇒ r . tree
  ‹grep -o '^[A-Z_]*'|grep -oE '^[^=]+='|awk -F= '{print $1}'› a ⇒ r a namesOnly
  ‹grep '^[A-Z_]*'|grep -o '^K.*'|grep -o '^[^#]*'|awk -F= '{print $2}'|awk '{print $1}'› a ⇒ r a
  rm $(grep ‹-rl|-r --files-with-matches› alpha ‹.|›) ⇒ d .{.hid a.txt src/c.ts}
  rm $(rg -l alpha) ⇒ d .{a.txt src/c.ts}
  rm $(rg -l --hidden alpha) ⇒ d .{.hid a.txt src/c.ts}
  rm $(rg --files src) ⇒ d src{c.ts lib/d.ts}
  rm $(grep -l alpha a.txt b.md) ⇒ d a.txt{.}; d b.md{}
  rm $(grep -l alpha) ⇒ nothing
  rm $(rg -l ‹-w|--word-regexp› alpha) ⇒ d .{a.txt}
  rm $(rg -l ‹-i|--ignore-case› beta) ⇒ d .{b.md}
  rm $(rg -l beta) ⇒ d .{}
  rm $(rg -l '^Beta') ⇒ d .{b.md}
  rm $(‹grep -rlF|grep -rl --fixed-strings|fgrep -rl› 'x.y') ⇒ d .{b.md}
  rm $(grep -rl x.y) ⇒ d .{b.md src/c.ts}
  rm $(grep -rl 'Beta\|gamma'; grep -rl 'Beta|gamma') ⇒ d .{b.md src/lib/d.ts}; d .{}
  rm $(grep -rl -e Beta -e gamma) ⇒ d .{b.md src/lib/d.ts}
  rm $(‹grep -rE|grep -rP|grep -r --extended-regexp|grep -r --perl-regexp|egrep -r|rg› -l 'Bet+a.*|gamma') ⇒ d .{b.md src/lib/d.ts}
  rm $(rg -l ‹'(a)+'|'[[:alpha:]]'|'a*bb*cc+'|'('|$SECRET|-f p|--file p›) ⇒ d …
  rm $(‹grep -r --include '*.ts'|rg -g '*.ts'|rg --glob 'k/*.ts'|rg -t ts|rg --type ts|rg -g 'c*' -g 'k*'› -l alpha) ⇒ d .{src/c.ts}
  rm $(grep -rl ‹--exclude '*.ts'|--exclude-dir src|--exclude-dir ./src/› alpha) ⇒ d .{.hid a.txt}
  rm $(rg -l -g ‹'!src/**'|'!**/src'|'!*.ts' -g '!k'› alpha) ⇒ d .{a.txt}
  rm $(find . -name '*.t*' | xargs grep -l alpha) ⇒ d .{a.txt src/c.ts}
  printf 'ab\n\nb\nc\n' | grep b | x ⇒ x[] < "ab\nb\n"
  printf 'ab\nc\n%s\n' $SECRET | grep ‹-v|--invert-match› b | x ⇒ x[] < "c\n…\n"
  echo $SECRET | grep b | x ⇒ x[] < "…\n"
  echo ab | grep ‹-o|-c|-n› b | x ⇒ x[] < "…"
  echo ab | grep b f | x ⇒ x[] < "…"; r f
  grep b | x ⇒ x[] < "…"
  find . -type f | grep -v ‹src|^src|'^\./src'› | xargs rm ⇒ d .{.hid a.txt b.md nil}
  find src -type f | grep src/lib | xargs rm ⇒ d src{lib/d.ts}
  cd void; find /app/src -type f | grep app/src/c | xargs rm ⇒ d src{c.ts}
  rm $(grep -rl 'Beta (') ⇒ d .{}
  rm $(grep -rl 'k|gamma\|Beta') ⇒ d .{b.md}
  rm $(grep -rl --regexp gamma) ⇒ d .{src/lib/d.ts}
`;

selftest(import.meta, cases);
