import { selftest } from "../../testing/selftest.ts";
import { readings } from "../../testing/shell_cases.ts";

const cases = readings`
  git ‹|status|version|count-objects|--version|--help rm a|-h rm a|rm --help a|rm -h|branch|tag|remote -v|stash list|stash show|worktree list|reflog show› ⇒ nothing
  git ‹add a|commit|gc|worktree add k|branch k|tag k|remote add k u|stash|stash pop|checkout|add list|branch -m|branch -M|branch -d|branch -D› ⇒ other
  git ‹push|clean|rm|mv|add|prune|reflog|worktree|read-tree› -n a ⇒ nothing
  git rm ‹--dry-run|--dry› a ⇒ nothing
  git commit ‹-n|--dry-run --no-dry-run|-m --dry-run|-F --help|-C --help› ⇒ other
  git ‹merge -m|merge -X|pull -s|rebase --onto|cherry-pick -X|revert -X|tag k -u|notes -m|push -o|switch -c|clean -e|branch k --format|worktree add --reason|update-ref -m› --help ⇒ other
  git ‹lfs|stat|constructor› ⇒ opaque
  git rm a /b; git rm -r src ⇒ d a; d /b; d src tree; other
  git rm --cached a ⇒ other
  git ‹-C src|-C /app/src|-C k -C ../src|--work-tree src|-c k.l=m -C src› rm a ⇒ d src/a; other
  git -C "k/$SECRET" rm a ⇒ d …/a; other
  cd $SECRET; git -C k rm a; git -C /k rm a ⇒ d …/k/a; d /k/a; other
  git -C src rm k$SECRET /k$SECRET $SECRET ⇒ d src/k…; d /k…; d …; other
  git -C src rm ‹:/a|':(top)a'› ⇒ d a; other
  git -C /k rm :/a ⇒ d /k/a; other
  git rm k:/a k:!b ⇒ d k:/a; d k:!b; other
  git rm ‹'*.ts'|'./*.ts'|'**/*.ts'|'sr?'|'sr?/'› ⇒ d .{src/c.ts src/lib/d.ts}; other
  git rm ‹|.|./› ‹':!src'|':^src/'|':(exclude)*.ts'› ':!k' ⇒ d .{.hid a.txt b.md nil}; other
  git rm src ':!src/lib' ⇒ d .{src/c.ts}; other
  git -C src mv -k a /b ⇒ d src/a tree moved; w /b link; other
  git -C src mv a $SECRET ⇒ d src/a tree moved; w … link; other
  git mv a src ⇒ d a tree moved; w src/a link; other
  git ‹restore|restore -s main|restore -SW|restore --staged --worktree|checkout --|checkout main|checkout main --|stash push -m k|stash --|stash push --› a ⇒ w a tree; other
  git ‹restore -S|restore --staged|checkout|checkout -b k|checkout -B k|checkout --orphan k|checkout --detach main|checkout -t main|checkout --track main|switch main|stash save|add --› a ⇒ other
  git checkout ‹--ours|--theirs› a.txt ⇒ w a.txt blind; other
  git checkout nil; git checkout gone.ts; git checkout k/; git checkout ./k; git checkout /k ⇒ w nil tree; w gone.ts tree; w k tree; w k tree; w /k tree; other
  git -C src checkout .. ⇒ w . tree; other
  git checkout 'a*' ⇒ w .{a.txt} tree; other
  git checkout ‹fix/e.ts|e.ts|k/l|v1.c2|$SECRET.ts|.k|k.|k:l› ⇒ other
  cd /k; git checkout a.ts; git checkout a.mjs; git checkout a.json; git checkout a.yml; git checkout a.css ⇒ w /k/a.ts tree; w /k/a.mjs tree; w /k/a.json tree; w /k/a.yml tree; w /k/a.css tree; other
  git checkout-index -f a ⇒ w a; other
  git merge-file a b c ⇒ w a; opaque
  git merge-file ‹-p a b c|--stdout a b c› ⇒ opaque
  git clone -b k url new ⇒ w new; other
  git clone ‹url|url void› ⇒ other
  git ‹apply|apply -|am|apply -p 1› <<< $'--- a/k/f\n+++ b/k/f\n' ⇒ w k/f edit; other
  git -C src apply -p2 <<< $'--- a/k/f\n+++ b/k/f\n' ⇒ w src/f edit; other
  git apply gone.diff <<< '' ⇒ opaque; ? which files a patch changes
  git apply ‹a.txt|--check p|--stat p|--numstat p|--cached p› ⇒ other
  git config ‹-f|--file› a k.l v ⇒ w a; other
  git config -f a ‹k.l|--get k.l v|--get-all k.l v› ⇒ other
  git ‹show HEAD~1:a|show :a|cat-file -p main:a|diff a|blame a|log -p a|log --patch -S k a› ⇒ r a
  git ‹log a|diff --stat a|diff --name-only a|diff --name-status a|diff --quiet a|cat-file -e main:a|status -p a› ⇒ nothing
  git ‹log --output a|diff --output=a› ⇒ w a
  git archive ‹-o|--output› a main ⇒ w a; other
  git push -o a ⇒ other
  git submodule foreach --recursive ‹x -a|'x -a'› ⇒ x[-a] in …; other
  git submodule foreach x 'a b' ⇒ x[a b] in …; other
  git ‹submodule update x|submodule foreach|bisect start x|add run x|add foreach x|merge --exec=x› ⇒ other
  git -C src ‹bisect run x 1|rebase -x 'x 1'|rebase --exec 'x 1' main› ⇒ x[1] in src; other
  git -C src wipe a ⇒ d src/a tree; other
  git -c ‹alias.k|ALIAS.K›='rm -r' k a ⇒ d a tree; other
  git -c alias.k='!rm k=l' K a ⇒ d k=l; d a
  git -c alias.k=k k ⇒ opaque
  GIT_CONFIG_KEY_0=alias.k GIT_CONFIG_VALUE_0=rm git k a ⇒ d a; other
  GIT_CONFIG_PARAMETERS=‹"'alias.k'='rm -f'"|"'alias.k=rm -f'"› git k a ⇒ d a; other
  K=alias.k git k a ⇒ opaque
  git my-rm a ⇒ RIEGEL_ALIAS_my-rm= x[1,a]
  cd $SECRET; git last ⇒ RIEGEL_ALIAS_last= x[[2]] in …
  git ‹name|pager|my› a ⇒ opaque
  x $(git -C src rev-parse --show-toplevel) $(git rev-parse ‹--git-dir|--git-common-dir|--absolute-git-dir›) ⇒ x[/app,/app/.git]
  x $(git ‹branch --show-current|rev-parse --abbrev-ref HEAD›) ⇒ x[main]
  x $(git ‹rev-parse HEAD|branch|branch --git-dir|log --name-only|diff|status -l|grep k|ls-tree› ) ⇒ x[…]
  x $(git -C ‹/k|$SECRET› ‹rev-parse --show-toplevel|rev-parse --git-dir|branch --show-current›) ⇒ x[…]
  git diff --name-only | x ⇒ x[] < "/app/…\n"
  rm $(git ls-files) ⇒ d .{.hid a.txt b.md nil src/c.ts src/lib/d.ts}
  rm $(git ls-files src/lib nil) ⇒ d .{src/lib/d.ts}; d .{nil}
  rm $(git ls-files ‹-m|--modified|-o|--others|-d|--deleted|-i›) ⇒ d …
  rm $(git grep ‹-l|--name-only|--files-with-matches› ‹alpha|-e alpha|-m 1 alpha|-i ALPHA|--ignore-case ALPHA|--extended-regexp 'al+pha'›) ⇒ d .{.hid a.txt src/c.ts}
  rm $(git grep -l ‹alpha|-e alpha|-e k -e alpha› src) ⇒ d .{src/c.ts}
  rm $(git grep -lw alpha -- '*.t*') ⇒ d .{a.txt}
  git checkout ‹-b|-B|--orphan› k main a ⇒ other
  git checkout --conflict diff3 a.txt ⇒ w a.txt tree; other
  git config --show-origin -f a k.l ⇒ other
  git ‹add|commit› -f a b c ⇒ other
  git show main:k:a ⇒ r k:a
`;

selftest(import.meta, cases);
