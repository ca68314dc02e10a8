import { selftest } from "../../testing/selftest.ts";
import { readings } from "../../testing/shell_cases.ts";

const cases = readings`
  x a\ b 'c $d' "e $0" $'f\n' $"g" "" '' ⇒ x[a b,c $d,e bash,f⏎,g,'','']
  v=' a  b '; x $v "$v" k$v.o ⇒ x[a,b, a  b ,k,a,b,.o]
  v=; x $v "$v" ⇒ x['']
  set -- 'a b' c; x "$@" $* "k$@l"; v="$@"; x "$v" ⇒ x[a b,c,a,b,c,ka b,cl]; x[a b c]
  x "$@" $1 ⇒ x[]
  x "$(echo ' a'; echo)" $((1 + 1)) ⇒ x[ a,…]
  x $'\uffff' ⇒ x[�]
  cat <(echo a) <(echo b) | x ⇒ x[] < "a\nb\n"
  v={$(rm a),b} ⇒ d a
  x ~ ~/a ~+/a ~u/a ~root ~other/a ~/"a b" ⇒ x[/me,/me/a,/app/a,/me/a,/root,/home/other/a,/me/a b]
  cd src; HOME=/k; x ~- ~ ⇒ x[/app,/k] in src
  x '~' k/~ ~'a' ~=/~ \~ ⇒ x[~,k/~,~a,~=/~,~]
  v=a; x <<E⏎$v \$v⏎E ⇒ x[] < "a $v\n"
  x <<E⏎\$v \\ \k a\⏎b⏎E ⇒ x[] < "$v \\ \\k ab\n"
  x <<'E'⏎\$v $v⏎E ⇒ x[] < "\\$v $v\n"
  eval $'x <<-E\n\t\ta\tb\n\tE' ⇒ x[] < "a\tb\n"
  eval $'x <<E\n\ta\nE' ⇒ x[] < "\ta\n"
  x *.txt '*.txt' "*"* \*.txt no* ⇒ x[a.txt,*.txt,**,*.txt,no*]
  v='*.txt'; x $v "$v" ⇒ x[a.txt,*.txt]
  x *$SECRET; cd $SECRET; x * /app/*.txt ⇒ x[*…]; x[*,/app/a.txt] in …
  x * ⇒ x[a.txt,b.md,nil,src,void]
  x .h* */ */*.ts s*/lib s*/gone "sr"?/'c'.t? ⇒ x[.hid,src/,void/,src/c.ts,src/lib,s*/gone,src/c.ts]
  x **/*.ts src/** **/HEAD ⇒ x[src/c.ts,src/lib/d.ts,src/c.ts,src/lib,**/HEAD]
  x **/ ⇒ x[src/,src/lib/,void/]
  x ?.* [ab].m? [!a].* [^b].* [a-c].t* ⇒ x[a.txt,b.md,b.md,b.md,a.txt,a.txt]
  x [[:alpha:]].md [[:alnum:]].md [[:lower:]].md []b].md [!]a].md [b!].md ⇒ x[b.md,b.md,b.md,b.md,b.md,b.md]
  x [[:upper:]].md [z-a].md [b.md A.* *t*t*t ⇒ x[[[:upper:]].md,[z-a].md,[b.md,A.*,*t*t*t]
  x *x* *t a.txt** ⇒ x[a.txt,a.txt,a.txt]
  x "" "$GONE"'' ""* ⇒ x['',∅,a.txt,b.md,nil,src,void]
  v='a  b'; x <<E⏎$v *⏎E ⇒ x[] < "a  b *\n"
`;

selftest(import.meta, cases);
