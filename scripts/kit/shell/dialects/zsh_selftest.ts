import { selftest } from "../../testing/selftest.ts";
import { readings } from "../../testing/shell_cases.ts";

selftest(
  import.meta,
  readings`
  echo a ‹>! f|>!f|&>! f|>&! f› ⇒ w f ="a\n"
  echo a ‹>>! f|>>!f› ⇒ w f +"a\n"
  { echo a; } >! f; x ⇒ x[]; w f ="a\n"
  x $(echo a >! f) ⇒ x[]; w f ="a\n"
  echo a > '!' f ⇒ w ! ="a f\n"
  x '>! f' a=b =c repeat 2 ⇒ x[>! f,a=b,=c,repeat,2]
  ‹repeat 3 x a|repeat 3 { x a }|repeat 3 { x a; }|repeat 3; do x a; done|repeat 3 do x a; done|repeat 2 repeat 3 x a›; rm b ⇒ x[a]; d b
  ‹=x|nocorrect x|noglob x› a ⇒ x[a]
  x a &! rm b ⇒ x[a]; d b
  ‹script -q /dev/null|script -F -t 0 /dev/null|xcrun|xcrun --sdk macosx|xcrun -sdk macosx -r|sandbox-exec -p k|arch -x86_64|arch -arch arm64› x -a ⇒ x[-a]
  launchctl asuser 1 x -a ⇒ x[-a]; opaque
  ditto ‹|-V --arch k› src k ⇒ r src tree to k; w k{c.ts lib/d.ts}
  ditto a.txt src ⇒ r a.txt to src/a.txt; w src/a.txt
  ditto -c -k src k.zip ⇒ r src tree to k.zip; w k.zip
  ditto -x -k k.zip src ⇒ r k.zip to src; w src blind
  script -q log x ⇒ x[]; w log
  script ‹-qc 'x a' /dev/null|-q /dev/null -c 'x a'› ⇒ x[a]
  xcrun ‹-f|--find|-find|--show-sdk-path› x ⇒ nothing
`,
);
