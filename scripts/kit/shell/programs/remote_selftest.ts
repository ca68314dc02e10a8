import { selftest } from "../../testing/selftest.ts";
import { readings } from "../../testing/shell_cases.ts";

const cases = readings`
  ssh ‹k|-p 22 -i id k|k -t› 'rm -r /srv; rm a' ⇒ opaque; host k (d /srv tree; d /~/a)
  ssh k ‹|bash -s› <<< 'rm ~/a' ⇒ opaque; host k (d /~/a)
  ssh ‹k|-N -L 1:k:2 k› ⇒ opaque
  ssh k 'ssh j rm /a' ⇒ opaque; host k (opaque); host j (d /a)
  ssh k 'cat /a' > a; rm b ⇒ w a ="…"; d b; opaque; host k (r /a)
  echo x > /s; ssh k 'sh /s' ⇒ w /s ="x\n"; opaque; host k (opaque)
  ‹docker exec -it -u root|docker container exec|docker compose -f a exec -T|docker-compose run --rm|kubectl -n n exec› k rm /a ⇒ opaque; container k (d /a)
  kubectl exec -it k -c j -- rm -r /a ⇒ opaque; container k (d /a tree)
  docker exec -e A=1 -w /w k x ⇒ opaque; container k (A=1 x[] in /w)
  docker run --rm -v v:/d -v ./a:/e:ro k rm /d/a ⇒ opaque; new container k /d (d /d/a)
  docker run ‹k|k --help› ⇒ opaque
  heroku run -a k rm /a ⇒ opaque; container k (d /a)
  ‹fly ssh console -a k -C|vagrant ssh k -c|gcloud compute ssh k --command› 'rm /a' ⇒ opaque; host k (d /a)
  ddev exec rm /a ⇒ opaque; container ddev (d /a)
`;

selftest(import.meta, cases);
