import { selftest } from "../../testing/selftest.ts";
import { readings } from "../../testing/shell_cases.ts";

const cases = readings`
  ‹command|builtin|noglob|command time› cd src; x ⇒ x[] in src
  nohup cd src; x ⇒ x[]
  export K=1; L=2 env M=3 sh -c 'x $K$L$M' ⇒ K=1 L=2 M=3 x[123]
  echo 1 | sudo x ⇒ x[] < "1\n"
  f() { rm a; }; export -f f; bash -c f ⇒ d a
  eval ‹|--› x a '$0'; eval; x $K ⇒ x[a,bash]; x[∅]
  echo 1 | eval cat | x ⇒ x[] < "1\n"
  eval $SECRET; x $K ⇒ x[…]; opaque; ? part of the code that a shell is given; ? which program runs
  ‹source|.|source --› s; x $K ⇒ x[…]; r s loaded; opaque; ? what s holds
  echo K=1 > s; . s; x $K ⇒ x[1]; w s ="K=1\n"; r s loaded
  echo $SECRET > s; . s ⇒ w s ="…\n"; r s loaded; opaque; ? what s holds
  source /dev/stdin <<< K=1; x $K ⇒ x[1]
  echo 'x $0 $1' > s; ./s a; s b ⇒ x[./s,a]; w s ="x $0 $1\n"; opaque
  printf '#!/bin/sh\nx' > s; ./s ⇒ x[]; w s ="#!/bin/sh\nx"
  printf '#!/bin/env bash\nx' > s; ./s ⇒ x[]; w s ="#!/bin/env bash\nx"
  printf '#!/bin/perl\nx' > s; ./s ⇒ w s ="#!/bin/perl\nx"; opaque
  printf 'x #!k' > s; ./s ⇒ x[]; w s ="x #!k"
  touch new; cp a new ⇒ w new metadata; r a to new; w new
`;

selftest(import.meta, cases);
