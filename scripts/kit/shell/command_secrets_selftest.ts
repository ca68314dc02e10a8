import assert from "node:assert/strict";
import { selftest } from "../testing/selftest.ts";
import { read } from "../testing/shell_cases.ts";
import { mask } from "../util/secrets.ts";
import { hide, secretsOfCommand } from "./command_secrets.ts";

/** `§` is the secret. It is a plain word, so that only its place can give it away. */
const FORMS = String.raw`
psql postgres://bob@corp:§@db.example/x
git clone https://bob:§/x@git.example/r.git
git clone https://bob:a@§@git.example/r.git
redis-cli -u redis://:§@cache.example
curl 'https://blob.example/a?sv=1&sig=§'
curl -su bob:§ https://api.example
curl -ubob:§ https://api.example
curl --user=bob:§ https://api.example
curl -u §: https://api.example
curl -b session=§ https://api.example
curl -d "{\"password\":\"§\"}" https://api.example
curl -d user=bob -d pass=§ https://api.example
curl -H "X-Auth: §" https://api.example
http -a bob:§ api.example
aws configure set aws_secret_access_key §
aws ssm put-parameter --name /a --value §
aws secretsmanager create-secret --name a --secret-string §
az keyvault secret set --name a --value §
az login -u bob -p §
npm config set //r.example/:_authToken §
npm config set //r.example/:_auth=§
git config github.token §
gh secret set NAME --body §
gh secret set NAME -b§
gh auth login --with-token <<< §
echo § | docker login -u bob --password-stdin
printf %s § | helm registry login r.example --password-stdin
echo § | npx wrangler secret put NAME
echo § | sudo -S make install
echo bob:§ | chpasswd
podman login -u bob -p § r.example
kubectl create secret generic a --from-literal=b=§
fly secrets set DB=§
heroku config:set DB=§
netlify env:set DB §
vault kv put kv/a b=§
vault login §
DB_PASSWORD=$'§' ./migrate
DB_PASSWORD=a\ § ./migrate
DB_PASSWORD="a \" §"; ./migrate
export PGPASSWORD='a'"§"
env MYSQL_PWD=§ mysql
P=§; mysql -u root -p$P
sudo docker run -e DB_PASS=§ app
java -Dspring.datasource.password=§ -jar a.jar
helm install a b --set db.auth.rootPassword=§
sqlcmd -S db -U sa -P §
dotnet run --connection "Server=db;User Id=sa;Pwd=§;"
mongosh -u bob -p §
mongosh --eval 'db.createUser({ user: "bob", pwd: "§" })'
redis-cli -a § ping
redis-cli config set requirepass §
sqlplus bob/§@db
psql -c "ALTER USER bob WITH ENCRYPTED PASSWORD '§'"
mysql -e "CREATE USER bob IDENTIFIED WITH mysql_native_password BY '§'"
psql <<< "CREATE ROLE bob LOGIN PASSWORD '§'"
tool --token  §
tool -u bob -p § host
tool bob:§@host
tool --client-secret §
keytool -list -storepass §
openssl enc -aes-256-cbc -pass pass:§
zip -P § a.zip a
7z x -p§ a.7z
ssh-keygen -N § -f key
htpasswd -bc users bob §
ldapsearch -D cn=a -w §
smbclient //host/a -U bob%§
security add-generic-password -a bob -s a -w §
ssh host "mysql -u root -p'§'"
bash -c 'curl -su bob:§ https://api.example'
echo DB=§ >> .env
echo 'machine a login bob password §' > ~/.netrc
`.trim().split("\n");

const ORDINARY = [
  "git commit -m 'fix: token refresh, and the password reset page' && git push origin feature/ABC-123-auth2",
  "docker login -u bob --password-stdin < token.txt",
  "gh secret set NAME --repo o/r",
  "mkdir -p src/auth && ssh -p 2222 host ls",
  "curl http://localhost:3000/@vite/client",
  "pytest -k test_token_refresh --max-tokens 5 src/Base64ToUtf8.py",
  "git checkout 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b",
  "docker run -u app -p 80:80 node:20@sha256:ab && date -u +%H:%M",
  "kubectl get secret app -o name",
  "npm config set always-auth true",
];

const masked = (command: string): string => mask(hide(command, secretsOfCommand(command, read(command))));

function hides(command: string, secret: string): void {
  const text = masked(`${command}; git reset --hard`);
  assert.ok(!text.includes(secret), text);
  assert.match(text, /^.{2}.*\[masked\].*; git reset --hard$/);
}

selftest(import.meta, {
  ...Object.fromEntries(FORMS.map((form) => [form, () => hides(form.replace("§", "swordfish"), "swordfish")])),
  ...Object.fromEntries(ORDINARY.map((command) => [command, () => assert.equal(masked(command), command)])),
  "a word that looks generated is in doubt": () => hides("./deploy Zq4w7HunterxK9", "Hunter"),
  "a spelling with escapes": () => hides(String.raw`curl -su "bob:sw\$rd\"f\\ish" x`, "ish"),
  "a secret that a cut goes through": () =>
    assert.equal(hide("zip -P sword…[cut] x", ["swordfish"]), "zip -P …[cut] x"),
  "a short secret is hidden only where it stands alone": () =>
    assert.equal(masked("redis-cli -a et get a"), "redis-cli -a [masked] get a"),
});
