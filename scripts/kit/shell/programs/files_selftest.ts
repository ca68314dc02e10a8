import { selftest } from "../../testing/selftest.ts";
import { readings } from "../../testing/shell_cases.ts";

const cases = readings`
  cp a.txt b ⇒ r a.txt to b; w b
  cp ‹a.txt src|a.txt src/|-t src a.txt|--target-directory=src a.txt|-S .o a.txt src› ⇒ r a.txt to src/a.txt; w src/a.txt
  cp ‹k/a new/|-t new k/a› ⇒ r k/a to new/a; w new/a
  cp a b new ⇒ r a to new/a; w new/a; r b to new/b; w new/b
  cp --parents k/a src ⇒ r k/a to src/k/a; w src/k/a
  cp ‹-r|-R|-a|--recursive|--archive› src new ⇒ r src tree to new; w new{c.ts lib/d.ts}
  cp -r ‹-T|--no-target-directory› src/lib void ⇒ r src/lib tree to void; w void{}
  cp -r a.txt b ⇒ r a.txt tree to b; w b
  cp -r gone b ⇒ r gone tree to b; w b blind
  cp -r $SECRET b ⇒ r … tree to b; w b blind
  cp ‹-n|--no-clobber› b a.txt ⇒ r b to a.txt
  cp -n a.txt b ⇒ r a.txt to b; w b
  cp b a.txt ⇒ r b to a.txt; w a.txt
  echo 1 > a; cp a b ⇒ w a ="1\n"; r a to b; w b ="1\n"
  cp $(find src -name c.ts) void ⇒ r src{c.ts} to void/…; w void/…
  mkdir new; cp a new ⇒ w new metadata; r a to new/a; w new/a
  ‹cp|mv|cp a|ln|ln -T|rename|chmod|dd› ⇒ nothing
  install -m 755 -o u a b ⇒ r a to b; w b
  install ‹-d|--directory› a b ⇒ w a metadata; w b metadata
  mv a.txt b.md ⇒ d a.txt tree moved; w b.md link
  mv src new ⇒ d src tree moved; w new{c.ts lib/d.ts} link
  mv ‹-n|--no-clobber› a.txt b.md ⇒ nothing
  ‹mv -n a src|mv -t src a|gmv a src› ⇒ d a tree moved; w src/a link
  ‹ln|link|ln -s|ln -sn› a b; cat b ⇒ w b link; r a
  ln ‹-s|--symbolic› a src/b; cat src/b ⇒ w src/b link; r src/a
  ln ‹|-sr|-s --relative› a src/b; cat src/b ⇒ w src/b link; r a
  ln -s /k src/b; cat src/b/c ⇒ w src/b link; r /k/c
  ln -s k/a ⇒ w a link
  ln -s ‹-t src|--target-directory=src› k/a ⇒ w src/a link
  ln ‹-sfn|-nsf|-sT› k src ⇒ w src link
  ln -sfn ‹k/a .|k/a ./|k/a› ⇒ w a link
  ln -sfn k/a src/ ⇒ w src/a link
  ln -sfn k ‹./src|/app/src› ⇒ w src link
  ln -s k/-n -- src ⇒ w src/-n link
  ln -s a b; rm b; rm b/; rm b/.; rm b/c ⇒ w b link; d b; d a through links; d a through links; d a/c
  rm -f a -- -b ⇒ d a; d -b
  ‹rm -r|rm -fR|rm --recursive|rm --r|rimraf|del-cli|srm -r› a ⇒ d a tree
  rm --help a ⇒ nothing
  rmdir void src ⇒ d void
  find . -type d | xargs rmdir ⇒ nothing
  unlink a ⇒ d a
  ‹trash|trash-put› a ⇒ d a tree moved
  ‹chmod 600|chmod -x|chmod -rw|chmod u+w|chmod +x,o-r|chmod o-r,+x|chown u|chgrp g|chmod --reference=b|chmod -v 600› a ⇒ w a metadata
  chmod ‹-R|--recursive› 700 a ⇒ w a tree metadata
  chmod ‹+x|ug+rx|-R a+rX› a ⇒ nothing
  chmod 600 a-x ⇒ w a-x metadata
  touch ‹|-d now|-r b› a ⇒ w a metadata
  ‹truncate -s 0|shred -n 1|fallocate -l 1M|mkfifo -m 600› a ⇒ w a
  mkdir -p -m 700 src new ⇒ w new metadata
  dd if=a of=o bs=1 of=b ⇒ r a to b; w b
  dd if=~/a of=~/b ⇒ r /me/a to /me/b; w /me/b
  dd if=k~/a ⇒ r k~/a
  echo 1 | dd of=b ⇒ w b +"1\n"
  echo 1 | dd if=a of=b ⇒ r a to b; w b
  echo 1 | tee a b | x ⇒ x[] < "1\n"; w a ="1\n"; w b ="1\n"
  echo 1 | ‹tee -a|tee --append|sponge -a› a ⇒ w a +"1\n"
  rename ‹s/a/b/|y/a/b/|.o .p|sa sb|as. b› f ⇒ d f tree moved
  rename ‹-n|--no-act|--dry-run› s/a/b/ f ⇒ nothing
`;

selftest(import.meta, cases);
