import { selftest } from "../../testing/selftest.ts";
import { readings } from "../../testing/shell_cases.ts";

const cases = readings`
  ‹sh|bash|zsh|dash|bash -eo pipefail|bash +e +o posix|bash +xv› -c 'x $0 $1' a b ⇒ x[a,b]
  sh -c 'x $0 $1' ⇒ x[sh]
  fish --command x ⇒ x[]
  sh -c 'x $@' _ k+a +1 +a1 ⇒ x[k+a,+1,+a1]
  sh -c 'x $@' _ +a ⇒ x[+a]
  bash ‹-n -c x|--version x|--help x|-c|› ⇒ nothing
  bash ‹|-|/dev/stdin|-s› <<< 'x 1' ⇒ x[1]
  bash -s a b <<< 'x $0 $2' ⇒ x[bash,b]
  echo 1 | sh -c x ⇒ x[] < "1\n"
  echo "x $SECRET" | sh ⇒ x[…]; opaque; ? part of the code that a shell is given
  echo 'x $0 $1' > s; sh s a ⇒ x[s,a]; w s ="x $0 $1\n"
  sh ‹x|k/x› -a ⇒ x[-a]; opaque
  sh cd k; x ⇒ x[]; opaque
  ‹su -c 'x 1'|su u --command 'x 1'|su -s /bin/sh u <<< 'x 1'|runuser -u u x 1› ⇒ x[1]
  su - u ⇒ nothing
  printf '%s\n' 'a b' '"c d"e' "'f g'" | ‹xargs|xargs -r -P 2|xargs -n 9› x -k ⇒ x[-k,a,b,c de,f g]
  printf 'a b\n\nc\n' | xargs ‹-0|--null|-d '\n'|--delimiter '\n'› x ⇒ x[a b,c]
  echo a b | xargs ‹-n1|--max-args 1› x ⇒ x[a]; x[b]
  printf 'a b\nc\n' | xargs ‹-I{}|-I {}|-i|--replace|-J {}› x {}-{} k ⇒ x[a b-a b,k]; x[c-c,k]
  echo a | xargs ‹-i%|--replace=%› x % {} ⇒ x[a,{}]
  echo a b | xargs | x; echo a b | xargs -n1 | x ⇒ x[] < "a b\n"; x[] < "a\nb\n"
  echo a | xargs ‹-a|--arg-file› f x ⇒ x[…]
  xargs x; true | xargs x ⇒ x[…]; x[]
  parallel -j 2 x -k ::: a 'b c' ⇒ x[-k,a]; x[-k,b c]
  printf 'a\nb c\n' | parallel x {}.o k ⇒ x[a.o,k]; x[b c.o,k]
  parallel ::: 'x 1' 'x 2' ⇒ x[1]; x[2]
  parallel x ⇒ x[…]
  ‹sudo -u u|doas|env -u K|env -|cross-env|timeout 5|timeout -s KILL 5|nice -n 1|nice --adjustment 1|ionice -c 3|stdbuf -o L|taskset 1|gosu u› x -a ⇒ x[-a]
  ‹nohup|busybox|caffeinate -t 1 -w 2|command|exec -a k|/bin/time -f %e|strace -e k|xvfb-run -n 1|flock -w 1 lock|watch -n 1|watch --interval 1|sshpass -p k|rtk|rtk proxy|rtk err› x -a ⇒ x[-a]
  ‹dotenv -e k --|dotenvx run -f k --|env-cmd -f k› x -a ⇒ x[-a]; r k loaded
  dotenv x ⇒ x[]; r .env loaded
  rtk read a ⇒ r a
  ‹mise exec node@20 --|mise x --|doppler run -p k --|op run --|aws-vault exec k --› x -a ⇒ x[-a]; opaque
  ‹sudo -D|sudo --chdir|env -C|env -C k --chdir› src x ⇒ x[] in src
  ‹sudo -l|sudo -v|command -v|command -V› x ⇒ nothing
  env KEY=a=b L==c x M=1 ⇒ KEY=a=b L==c x[M=1]
  env k/l=m/x ⇒ x[]
  ‹env -S|env --split-string|flock lock -c|flock lock --command|script -c|script --command|watch› 'x a b' ⇒ x[a,b]
  env -C src -S 'x a' b ⇒ x[a,b] in src
  ‹sudo|env|timeout 1› ⇒ nothing
  ‹npx|npx -y -p k|bunx|pnpx|npm exec|npm x --|npm --prefix k exec|pnpm dlx|pnpm -F k exec|yarn|yarn workspace k|yarn workspace k exec› ‹x|x@1.2› -a ⇒ x[-a]; opaque
  ‹uv run|uv run --with k|uv run --index k|uv tool run|uvx --from k|pipx run --spec k› ‹x|x==1.2› -a ⇒ x[-a]; opaque
  npx ‹@k/x@1|./@k/x|k@1/x› ⇒ x[]; opaque
  ‹npx -c|npx --call|npm exec -c|npm exec --call› 'x a' ⇒ x[a]; opaque
  ‹poetry run|hatch -e k run|pixi run|conda run -n k|bundle exec|mise exec|direnv exec .› x -a ⇒ x[-a]; opaque
  ‹pnpm -C src exec|yarn --cwd src|uv --directory src run|poetry -C src run|poetry --directory src run|conda run --cwd src› x ⇒ x[] in src; opaque
  ‹npm rm|pnpm rm|yarn unlink|pnpm install|pnpm run|pnpm env|uv tool|uv pip|pipx install|poetry add|conda install|bundle add|direnv allow .|npm workspace k exec› x a ⇒ opaque
  ‹npx|yarn|uv› ⇒ opaque
  ‹nohup|poetry run› x@1 ⇒ opaque
  uv ‹tool install|pip run› x ⇒ opaque
  yarn exec KEY=1 x ⇒ KEY=1 x[]; opaque
`;

selftest(import.meta, cases);
