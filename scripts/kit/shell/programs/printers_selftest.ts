import { selftest } from "../../testing/selftest.ts";
import { readings } from "../../testing/shell_cases.ts";

const cases = readings`
  echo a  'b\n' -n | x ⇒ x[] < "a b\\n -n\n"
  echo ‹-ne|-n -e› 'a\n\t\r\\\q' | x ⇒ x[] < "a\n\t\r\\\\q"
  echo -E a | x ⇒ x[] < "a\n"
  echo -nope | x; echo a-n | x; echo one e | x ⇒ x[] < "-nope\n"; x[] < "a-n\n"; x[] < "one e\n"
  echo | x; echo -n | x; echo -e -n | x ⇒ x[] < "\n"; x[] < ""; x[] < ""
  printf '%s=%1s%%\n' a b c | x ⇒ x[] < "a=b%\nc=%\n"
  printf '%s\0' a b | x ⇒ x[] < "a\nb\n"
  printf -- '-%-1.9s' a | x ⇒ x[] < "-a"
  printf a b | x ⇒ x[] < "a"
  printf ‹-v v a|› | x ⇒ x[] < ""
  mktemp ‹|-d|-t k/a.XXX|--tmpdir k/a.XXX|--suffix .o› | x ⇒ x[] < "/tmp/mktemp.XXXXXX\n"; w /tmp/mktemp.XXXXXX metadata
  mktemp ‹-p src|--tmpdir=src|src/a.XXX› ⇒ w src/mktemp.XXXXXX metadata
  ls ‹|-1› | x ⇒ x[] < "a.txt\nb.md\nnil\nsrc\nvoid\n"
  x $(ls -A) ⇒ x[.git,.hid,a.txt,b.md,nil,src,void]
  x $(ls src) $(ls -d src) ⇒ x[c.ts,lib,src]
  ls a.txt b.md | x; ls a.txt | x ⇒ x[] < "a.txt\nb.md\n"; x[] < "a.txt\n"
  ls ‹-l|-1l|--author› | x ⇒ x[] < "…"
  pwd | x ⇒ x[] < "/app\n"
  x $(dirname k/a) $(basename k/a) $(which rm) $(realpath a) $(readlink -f ../b) ⇒ x[k,a,rm,/app/a,/b]
  x $(dirname $SECRET) $(dirname) ⇒ x[…,…]
  ‹:|true|false|test -f a|[ -f a ]|sleep 1› | x ⇒ x[] < ""
  ‹stat|wc|uptime|lsof|sha256sum|umask› a | x ⇒ x[] < "…"
`;

selftest(import.meta, cases);
