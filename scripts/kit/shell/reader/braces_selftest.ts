import { selftest } from "../../testing/selftest.ts";
import { readings } from "../../testing/shell_cases.ts";

const cases = readings`
  x a{b,c}d{,e} {f,{g,h}} ⇒ x[abd,abde,acd,acde,f,g,h]
  x {9..11} {-10..-11} {3..1} {1..1} ⇒ x[9,10,11,-10,-11,3,2,1,1]
  x {1..30..12} {7..1..-3} {1..2..0} ⇒ x[1,13,25,7,4,1,1,2]
  x {08..10} {0..10..5} {100..99} ⇒ x[08,09,10,0,5,10,100,99]
  x {a..c} {E..A..2} ⇒ x[a,b,c,E,C,A]
  x {1,2}{k1..2} {1,2}{1..2k} {1,2}{1..b} ⇒ x[1{k1..2},2{k1..2},1{1..2k},2{1..2k},1{1..b},2{1..b}]
  x {a}{b,c} ,}{d,e} ⇒ x[{a}b,{a}c,,}d,,}e]
  x {'a,b',"c,\"d",e\,f} ⇒ x[a,b,c,"d,e,f]
  x {'a, b',k} {"c, d",k} {e\,\ f,k} ⇒ x[a, b,k,c, d,k,e, f,k]
  x {"$(echo a, b)",k} {$(echo a,b),k} {\`echo a,b\`,k} {$\{v:-a,b},k} ⇒ x[a, b,k,a,b,k,a,b,k,a,b,k]
  set -- {1..32}; shift 30; x $@ ⇒ x[31,32]
  set -- {1..33}; shift 30; x $@ ⇒ x[31,32,…]
  set -- {1..30}{1..30}{a..z}; x $\{10000} ⇒ x[…]
  v={a,b}; x $v ⇒ x[{a,b}]
`;

selftest(import.meta, cases);
