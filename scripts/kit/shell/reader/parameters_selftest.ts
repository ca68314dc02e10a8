import assert from "node:assert/strict";
import { selftest } from "../../testing/selftest.ts";
import { read, readings } from "../../testing/shell_cases.ts";
import { UNKNOWN } from "../model.ts";

const cases = readings`
  x $HOME $PWD $USER $TMPDIR $SECRET $GONE $constructor ⇒ x[/me,/app,u,/tmp,…,∅,∅]
  x $? $$ $_ $BASH_SOURCE $RANDOM $SECONDS $UID $EUID $PPID $HOSTNAME $OSTYPE $OLDPWD $REPLY ⇒ x[…,…,…,…,…,…,…,…,…,…,…,…,…]
  x $_K $MY_BASH $RANDOMK $SECONDSK $UIDK $PPIDK $HOSTNAMEK $OSTYPEK $OLDPWDK $REPLYK $K1 ⇒ x[∅,∅,∅,∅,∅,∅,∅,∅,∅,∅,∅]
  set -- {a..k}; x $\{10} $\{12} "$\{@}" | : ⇒ x[j,a,b,c,d,e,f,g,h,i,j,k]
  set -- a $SECRET; x $3 $\{*} ⇒ x[…,a,…]
  v=(a 'b c'); x $\{v} "$\{v[1]}" $\{v[2]} "$\{v[@]}" $\{v[*]} ⇒ x[a,b c,…,a,b c,a,b,c]
  v=ab; x $\{#v} $\{!v} $\{v^^} $\{v:$(rm a)} ⇒ x[…,…,…,…]; d a
  v=a e=; x $\{v:-k} $\{e:-k} $\{u:-k} $\{u-k} $u $\{SECRET:-k} ⇒ x[a,k,k,k,∅,…]
  v=a; x $\{v:+k} "$\{u:+k}" $\{v:?} $\{u:?} $\{v:=k} $v $\{u:=l} $u ⇒ x[k,'',a,…,a,a,l,l]
  v=('' a); x $\{v[@]:-k} ⇒ x[a]
  v=a.b.c; x $\{v#*.} $\{v##*.} $\{v%.*} $\{v%%.*} $\{v#k} $\{v%a} $\{v#*c} "$\{v#a.b.c}" ⇒ x[b.c,c,a.b,a,a.b.c,a.b.c,'']
  v='1 A'; x "$\{v#[[:digit:]][[:space:]]}" "$\{v%[[:upper:]]}" ⇒ x[A,1 ]
  v=a; x $\{SECRET#k} $\{v#$SECRET} ⇒ x[…,…]
  v=a.a.b; x $\{v/a/k} $\{v//a/k} $\{v/a} ⇒ x[k.a.b,k.k.b,.a.b]
  v=a; x $\{v/?/k} $\{v/#a/k} $\{v/%a/k} $\{v/$SECRET/k} ⇒ x[…,…,…,…]
  v=$(printf %s {1..32}{a..z}); x $\{v#k} $\{v/k/l} ⇒ x[…,…]
`;

cases["of the environment, only the names of places are taken"] = () => {
  const valueOf = (name: string): string => read(`x $${name}`, { [name]: "/k" }).runs[0].args[0];
  assert.deepEqual(["TMPDIR", "XDG_CACHE_HOME", "DB_USER", "USER_KEY"].map(valueOf), ["/k", "/k", UNKNOWN, UNKNOWN]);
};

selftest(import.meta, cases);
