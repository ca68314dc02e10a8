import { selftest } from "../../testing/selftest.ts";
import { readings } from "../../testing/shell_cases.ts";

const cases = readings`
  find ‹src|-L src|-H -P src|src -print|src -print0|src -depth|src -true|src -newer a.txt› | xargs rm ⇒ d src{. c.ts lib/ lib/d.ts}
  find ‹|.|./|-L› ‹-name '*.ts'|-iname '*.TS'|-path './src/*.ts'|-ipath './SRC/*.ts'|-wholename '*/?.ts'› -delete ⇒ d .{src/c.ts src/lib/d.ts}
  find . ‹-name '*.TS'|-name 'src/*'|-path c.ts|-false|-name $SECRET|-regex '.*\.o'› -delete ⇒ d .{}
  find src void -type d -delete ⇒ d src{}; d void{.}
  find src ‹-type f|-xtype f|! -type d|-not -type d|-type f,l|! ! -type f|-depth -type f|-user u -type f› -delete ⇒ d src{c.ts lib/d.ts}
  find src -type d | xargs rm ⇒ d src{. lib/}
  cd src; find ‹! -type d|\( -type f \)› -delete ⇒ d src{c.ts lib/d.ts}
  find . -empty -delete ⇒ d .{nil void/}
  find . ‹-regex '.*\.md'|-regex '.*/b\.md$'|-iregex '.*md'|-regextype egrep -regex '.*\.md'› -delete ⇒ d .{b.md}
  find . -regex '.*\.\(md\|txt\)' -delete; find -E . -regex '.*\.(md|txt)$' -delete ⇒ d .{a.txt b.md}; d .{a.txt b.md}
  find . -type f ‹-mtime +2|-mtime 3|-mmin +5000|-size +1k|-size 2k|-size 3|-size 1510c|-size +1509c› -delete ⇒ d .{b.md}
  find b.md ‹-mtime +3|-mtime -3|-mtime 2|-mmin +6000|-size -2k|-size +1M|-size 2› -delete ⇒ d b.md{}
  find b.md ‹-mtime -4|-size -3k|-size 1G|-perm 644› -delete ⇒ d b.md{.}
  find gone -size -1 -mtime +9 -name c.ts -delete ⇒ d gone{c.ts}
  find a.txt ‹! -newer b.md|! -readable|! \( -user u \)|! ! -user u› -delete ⇒ d a.txt{.}
  find . -name a.txt ‹-o|-or› -name nil -delete ⇒ d .{nil}
  find . \( -name a.txt -o -name nil \) ‹|-a|-and› -delete ⇒ d .{a.txt nil}
  find . -name a.txt -o -name nil | xargs rm ⇒ d .{a.txt nil}
  find . -name lib -prune -o -name '*.ts' -print | xargs rm ⇒ d .{src/c.ts}
  find . -name src -prune | xargs rm ⇒ d .{src/}
  find src -mindepth 1 -maxdepth 1 | xargs rm ⇒ d src{c.ts lib/}
  find . -mindepth 2 -type d -prune -o -type f -print | xargs rm ⇒ d .{src/c.ts}
  find src -maxdepth 0 | xargs rm ⇒ d src{.}
  find src -name lib ‹-exec|-execdir|-ok|-okdir› rm -r {} \; ⇒ d src{lib/} tree
  find src -name c.ts -exec rm {} + -o -name d.ts -exec cat {} \; ⇒ d src{c.ts}; r src{lib/d.ts}
  echo 1 | find src -exec x + {}.o {} + ⇒ x[+,….o,…]
  find src -exec x -L ⇒ x[-L]
  find src -name c.ts -exec echo {} \; | xargs rm ⇒ d src{c.ts}
  find src -name c.ts -exec mv {} {}.o \; ⇒ d src{c.ts} tree moved; w src/….o link
  find src ‹-fprint out|-fprint0 out|-fls out|-fprintf out %p› -name c.ts -delete ⇒ w out; d src{c.ts}
  find src ‹-ls|-printf %p|-print› -name c.ts -delete ⇒ d src{c.ts}
  find k-d ‹-name|!|-fprint› ⇒ nothing
  find k-L -name c.ts -delete ⇒ d k-L{c.ts}
  ‹fd|fdfind› | xargs rm ⇒ d .{a.txt b.md nil src/ src/c.ts src/lib/ src/lib/d.ts void/}
  fd ‹-x|--exec|-X|--exec-batch› rm \; ⇒ d .{a.txt b.md nil src/ src/c.ts src/lib/ src/lib/d.ts void/}
  fd ‹'\.ts$'|TS|'^..ts'|'^..*s$'|-g '?.ts'|--glob '*.ts'|-e ts|--extension ts -e o› -x rm {} ⇒ d .{src/c.ts src/lib/d.ts}
  fd ‹'^ts'|'\.t$'|-g ts|hid|-e s› -x rm ⇒ d .{}
  fd ‹-H|--hidden|-u› hid -x rm ⇒ d .{.hid}
  fd ‹-t d|--type directory› . src -x rm ⇒ d src{lib/}
  fd -t f ‹-E|--exclude› lib -E k . src void | xargs rm ⇒ d src{c.ts}; d void{}
  fd -x x a {} b; fd -x x a ⇒ x[a,…,b]; x[a,…]
  find src \( -name c.ts \) -type d -delete ⇒ d src{}
  find src -name c.ts -exec true \; -name k -delete ⇒ d src{}
  fd --glob ts -x rm ⇒ d .{}
`;

selftest(import.meta, cases);
