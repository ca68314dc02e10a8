import { selftest } from "../../testing/selftest.ts";
import { readings } from "../../testing/shell_cases.ts";

const cases = readings`
  curl ‹-o|--output|-D|--dump-header|-c|--cookie-jar› a http://h/b ⇒ w a; other
  curl ‹-O|--remote-name› -H 'k: v' 'http://h/k/a?q=1/2#f' ⇒ w a; other
  curl --output-dir src -o a http://h ⇒ w src/a; other
  curl ‹-T a|--upload-file a|-d @a|--data @a|--data-binary @a|--data-urlencode key@a|--json @a|-F 'key=@a;type=t'|--form 'key=<a'› http://h ⇒ r a; other
  curl -d @file http://h ⇒ r file; other
  curl ‹|-d k=v|-d 'to=u@h'› http://h/a ⇒ other
  wget -T 9 http://h/a ⇒ w a; other
  wget ‹-P|--directory-prefix› src http://h/a ⇒ w src/a; other
  wget ‹-O|--output-document› b http://h/a ⇒ w b; other
  wget ‹-o|-a› log http://h/a ⇒ w log; w a; other
  wget -O - --post-file b http://h/a ⇒ r b; other
  wget --spider http://h/a ⇒ other
  ‹rsync -e ssh|scp -P 22|scp -i key› a.txt b ⇒ r a.txt to b; w b; other
  ‹rsync|scp› a.txt ‹void|void/› ⇒ r a.txt to void/a.txt; w void/a.txt; other
  rsync a new/ ⇒ r a to new/a; w new/a; other
  rsync a b new ⇒ r a to new/a; w new/a; r b to new/b; w new/b; other
  rsync ‹-r|-a|--recursive|--archive› src/ new ⇒ r src tree to new; w new{c.ts lib/d.ts}; other
  ‹rsync -a src|scp -r src/› void ⇒ r src tree to void/src; w void/src{c.ts lib/d.ts}; other
  rsync -a src new ⇒ r src tree to new/src; w new/src{c.ts lib/d.ts}; other
  rsync -a --exclude ‹lib|/lib/|'lib/**'|d.ts|lib/d.ts|'d*' --exclude k› src/ new ⇒ r src tree to new; w new{c.ts}; other
  rsync ‹-n|--dry-run|--list-only› a b ⇒ nothing
  ‹rsync|scp a› ⇒ other
  scp a u@host:b ⇒ r a; other
  scp ‹host:a|u@host:k/a› src ⇒ w src/a; other
  scp k/a:b . ⇒ r k/a:b to a:b; w a:b; other
  rsync -a host:k/ src ⇒ w src blind; other
  rsync -a --exclude k host:k/ src ⇒ w src{}; other
  rsync --remove-source-files a host: ⇒ r a; d a moved; other
  rsync -a ‹--delete|--del|--delete-after› void/ src ⇒ r void tree to src; w src{}; d src{c.ts lib/ lib/d.ts}; other
  rsync -a --delete --exclude c.ts void/ src ⇒ r void tree to src; w src{}; d src{lib/ lib/d.ts}; other
  rsync -a --delete src/ new ⇒ r src tree to new; w new{c.ts lib/d.ts}; d new{}; other
  ‹docker cp|podman cp|docker compose cp|kubectl -n k cp|rclone copyto|aws s3 cp› box:a b ⇒ w b; opaque
  ‹aws s3 sync|aws s3 cp --recursive|gsutil cp -r|gsutil rsync› src s3://k ⇒ r src tree; opaque
  docker exec box cp a b ⇒ opaque; container box (r …/a to …/b; w …/b)
  ‹docker compose run|docker compose exec› cp a b ⇒ opaque; container cp (opaque)
  kubectl get a b cp a b ⇒ opaque
  aws s3 cp ‹--dryrun|--dry-run› a s3://k ⇒ opaque
  docker ‹ps|logs scp a b|logs cpu a b› ⇒ opaque
  docker cp run box:a ⇒ r run; opaque
`;

selftest(import.meta, cases);
