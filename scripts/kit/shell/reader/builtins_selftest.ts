import { selftest } from "../../testing/selftest.ts";
import { readings } from "../../testing/shell_cases.ts";

const cases = readings`
  cd -P src; x; cd -; x; cd; x $OLDPWD ⇒ x[] in src; x[]; x[/app] in /me
  cd -; x ⇒ x[] in …
  pushd src; pushd lib; pushd /k; popd; x; popd; x; popd; popd; x ⇒ x[] in src/lib; x[] in src; x[]
  pushd; x ⇒ x[] in …
  ‹export|declare -x|typeset -x|local -x|readonly -x› K=a=b; x ⇒ K=a=b x[]
  ‹declare|typeset|local|readonly› K=a; x $K ⇒ x[a]
  K=a; export K L; x ⇒ K=a L=… x[]
  export "K=a b"; x ⇒ K=a b x[]
  export K=a; export -n K; x $K ⇒ x[a]
  export K=a; unset K; x "$K" ⇒ x['']
  x() { rm a; }; unset -f x; x ⇒ x[]
  set -- a b c d; set -e; shift; x $0 $@; shift 2; x $@; shift 0; x $@ ⇒ x[bash,b,c,d]; x[d]; x[d]
  set -e -- a; x $@ ⇒ x[a]
  shopt -s dotglob; shopt -u extglob; x *d; shopt -u dotglob; shopt -s extglob; x *d ⇒ x[.hid,b.md,void]; x[b.md,void]
  read -r -p k v <<< $' a b \nc'; x "$v" ⇒ x[a b]
  read ‹v|v w <<< 'a b'|-a v <<< 'a b'›; x "$v" ⇒ x[…]
  ‹mapfile -t|readarray -t -n 9› v <<< $'a b\nc'; x "$\{v[@]}" ⇒ x[a b,c]
  mapfile -t <<< a; mapfile v; x $MAPFILE $v ⇒ x[a,…]
  if :; then cd src; ‹exit|return›; fi; x ⇒ x[]
  cd src | x ⇒ x[] < ""
`;

selftest(import.meta, cases);
