import assert from "node:assert/strict";
import { selftest } from "../../testing/selftest.ts";
import { read, readings } from "../../testing/shell_cases.ts";

const cases = readings`
  x 1; x 2 && x 3 || x 4 & x 5 | x 6 ⇒ x[1]; x[2]; x[3]; x[4]; x[5]; x[6] < "…"
  ‹cd src &|(cd src);|coproc { cd src; };|v=$(cd src);› x ⇒ x[]
  coproc { x; } ⇒ x[]
  ‹! cd src|time cd src|{ cd src; }|true && cd src›; x ⇒ x[] in src
  ‹[ k ]|test k|[[ k ]]› && cd src; x ⇒ x[] in src; x[]
  [ k ] || cd src; x ⇒ x[] in src; x[]
  [ k ] && cd src || x; true ⇒ x[]
  cd src || x; (true) || cd lib; v=1 || cd lib; x ⇒ x[] in src; x[] in src
  { echo a || echo b; } | x ⇒ x[] < "a\n"
  if x 1; then cd a; elif x 2; then cd b; fi; x ⇒ x[1]; x[2]; x[] in a; x[] in b; x[]
  if :; then v=a; else v=b; fi; x $v ⇒ x[a]; x[b]
  if :; then v=a; else v=a; fi; x $v ⇒ x[a]
  if :; then v=(a b); else v=(ab); fi; x $\{v[@]} ⇒ x[a,b]; x[ab]
  if :; then :; else v=b; fi; x $v ⇒ x[∅]; x[b]
  if :; then x() { rm a; }; fi; x ⇒ x[]; d a
  K=1; if :; then export K; fi; x ⇒ K=1 x[]; x[]
  if :; then exit; else exit; fi; x ⇒ x[]
  if :; then echo a; fi | x ⇒ x[] < "a\n…"
  case $(x 1) in $(x 2)) cd a;; b) cd b;; esac; x ⇒ x[1]; x[2]; x[] in a; x[] in b; x[]
  case k in esac; x ⇒ x[]
  case k in 1) v=1;; 2) v=2;; 3) v=3;; 4) v=4;; 5) v=5;; esac; x $v ⇒ x[1]; x[2]; x[3]; x[4]; x[5]; x[∅]
  w=a; case k in 1) v=1;; 2) v=2;; 3) v=3;; 4) v=4;; 5) v=5;; 6) f() { x $v $w; };; esac; f ⇒ x[…,a]
  case k in 1) cd 1;; 2) cd 2;; 3) cd 3;; 4) cd 4;; 5) cd 5;; 6) cd 6;; esac; x; rm a /b ⇒ x[] in …; d …/a; d /b
  ‹for|select› v in a b; do x $v; done ⇒ x[a]; x[b]
  set -- a b; for v; do x $v; done ⇒ x[a]; x[b]
  for v in; do x $v; done ⇒ x[…]
  printf 'a\n\nb\n' | while read v; do x $v; done ⇒ x[a] < "…"; x[b] < "…"
  while read v; do x $v; done ⇒ x[…] < "…"
  for ((i = $(x 1); i < $(x 2); i += $(x 3))); do x $i; done ⇒ x[1]; x[2]; x[3]; x[…]
  for ((;;)); do x; done ⇒ x[]
  (( (1 + $(x 1)) * 2 )); [[ ( -n $(x 2) ) ]] ⇒ x[1]; x[2]
  v=$(for i in {1..30}{a..z}; do echo $i; done); set -- $v; x $\{500} $\{501} ⇒ x[20f,…]; ? the later rounds of a long loop
  echo a ‹>|1>|&>|>&› f | x ⇒ x[] < ""; w f ="a\n"
  echo a >| f; echo b >> f; cat f | x ⇒ x[] < "a\nb\n"; w f ="a\n"; w f +"b\n"; r f
  echo a >> f; x < f ⇒ x[] < "…a\n"; w f +"a\n"; r f
  echo a ‹2>|{v}>› f | x ⇒ x[] < "a\n"; w f ="…"
  echo a > f 2> g | x ⇒ x[] < ""; w f ="a\n"; w g ="…"
  true <> f ⇒ r f; w f +""
  echo a ‹2>&1|>&-|>&12|3<&0|2>&1-|2>/dev/null|2>/dev/stderr|2>/dev/fd/12|2>/dev/tty|2>/dev/tcp/host/80|</dev/urandom|</dev/random› ⇒ nothing
  true > 1 >& 1k >& k1 > /dev/nullk > /dev/k/dev/null ⇒ w 1 =""; w 1k =""; w k1 =""; w /dev/nullk =""; w /dev/k/dev/null =""
  { cd src; echo a; } > f; > g ⇒ w f ="a\n"; w src/g =""
  echo a > f; x "$(< f)" "$(< g)" "$(2> h)" ⇒ x[a,…,'']; w f ="a\n"; r f; r g; w h ="…"
  echo a > f; chmod 600 f; x < f ⇒ x[] < "a\n"; w f ="a\n"; w f metadata; r f
  echo a > f; rm f; x < f ⇒ x[] < "…"; w f ="a\n"; d f; r f
  echo a > f; sed -i p f; x < f ⇒ x[] < "…"; w f ="a\n"; w f edit; r f
  rm '' - ⇒ nothing
  v=a; v+=b; w=(a); w+=(b c); u+=d; x $v $\{w[@]} $u; v=c; x $v ⇒ x[ab,a,b,c,d]; x[c]
  v=(a); v[$(x 1)]=b; x $v ⇒ x[1]; x[…]
  K=1 L=$K x $K; x $K ⇒ K=1 L=1 x[∅]; x[∅]
  K=1 2> /dev/null x ⇒ K=1 x[]
  cat a; export K=$(cat b); env K=$(cat c) true; echo $(cat d) ⇒ r a; r b loaded; r c loaded; r d
  set -- a; f() { x $1; }; K=1 f b; echo $1 > g ⇒ K=1 x[b]; w g ="a\n"
  f() { x $1; f b; }; f a; f c ⇒ x[a]; x[c]; opaque
  f() { return; }; if :; then cd src; f; fi; x ⇒ x[] in src; x[]
  trap ‹|--› 'x $v' EXIT; sh -c 'trap "x 1" EXIT; x 2'; v=a; x 3 ⇒ x[2]; x[1] < ""; x[3]; x[a] < ""
  trap x; echo x EXIT ⇒ nothing
  echo a > f; echo b &>> f; x < f ⇒ x[] < "a\nb\n"; w f ="a\n"; w f +"b\n"; r f
`;

cases["each change names who makes it, and when"] = () => {
  const { accesses, unknown } = read("/bin/rm a > b; > c; cat $K; rm $K $K");
  assert.deepEqual(
    accesses.map(({ by, step }) => `${step} ${by}`),
    ["1 rm", "1 rm's redirection", "1 a redirection", "2 cat", "3 rm", "3 rm"],
  );
  assert.deepEqual(unknown, ["which path rm changes"]);
};
cases["broken syntax is said to be so"] = () =>
  assert.match(read('ls "').unknown.join(), /^part of it is not valid bash \(.+\)$/);

selftest(import.meta, cases);
