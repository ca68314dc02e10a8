/** Programs that run a command on another machine or in a container. */
import { type Place, type Program, type ProgramTable, REMOTE_HOME, type RunRecorder } from "../model.ts";
import { type Options, parseOptions } from "../options.ts";
import { remoteCopy } from "./transfers.ts";

function onHost(name: string, code: string | undefined, does: RunRecorder, stdin?: null): string | undefined {
  return code ? does.elsewhere({ kind: "host", name }, code, { cwd: REMOTE_HOME, stdin }) : undefined;
}

const SSH_VALUED = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w";

const ssh: Program = ({ args, stdin }, does) => {
  does.opaque();
  const [host = "", ...rest] = parseOptions(args, SSH_VALUED, true).operands;
  const { operands } = parseOptions(rest, SSH_VALUED, true);
  return operands.length ? onHost(host, operands.join(" "), does) : onHost(host, stdin, does, null);
};

/** The command is the value of one of `options`, as in `vagrant ssh -c ...`. */
function sshByOption(...names: string[]): Program {
  return (run, does) => {
    const options = parseOptions(run.args, `${names.join(" ")} -a --app --zone --project`);
    const at = options.operands.indexOf("ssh");
    if (at < 0) return run.program === "gcloud" ? remoteCopy(run, does) : does.opaque();
    does.opaque();
    return onHost(
      options.value("-a", "--app") ?? options.operands[at + 1] ?? run.program,
      options.value(...names),
      does,
    );
  };
}

function inContainer(place: Place, argv: string[], options: Options, does: RunRecorder): string | undefined {
  const pairs = options.values("-e", "--env").filter((pair) => pair.includes("="));
  const env = Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/s, 2)));
  const folder = options.value("-w", "--workdir");
  const launch = { env, cwd: folder?.startsWith("/") ? folder : undefined };
  return argv.length && argv[0][0] !== "-" ? does.elsewhere(place, argv, launch) : undefined;
}

const ENGINE_VALUED = "-H --host -c --context --config -l --log-level -f --file -p --project-name --profile " +
  "--env-file --project-directory";
const CONTAINER_VALUED = "-e --env --env-file -u --user -w --workdir -v --volume --mount -p --publish --name " +
  "--network --net --platform --entrypoint -l --label -h --hostname --add-host -m --memory --cpus --gpus --device " +
  "--cap-add --cap-drop --security-opt --restart --pull --shm-size --ulimit --volumes-from --link --tmpfs --index";

const docker: Program = (run, does) => {
  let words = parseOptions(run.args, ENGINE_VALUED, true).operands;
  const composes = run.program.endsWith("-compose") || words[0] === "compose";
  if (words[0] === "compose" || words[0] === "container") {
    words = parseOptions(words.slice(1), ENGINE_VALUED, true).operands;
  }
  if (words[0] !== "exec" && words[0] !== "run") return remoteCopy(run, does);
  does.opaque();
  const options = parseOptions(words.slice(1), CONTAINER_VALUED, true);
  const [name = "", ...argv] = options.operands;
  const mounts = options.values("-v", "--volume", "--mount").filter((mount) => !/:ro\b|readonly/.test(mount))
    .flatMap((mount) => /(?::|target=|dst=|destination=)(\/[^:,]*)/.exec(mount)?.[1] ?? []);
  const place: Place = words[0] === "run" && !composes
    ? { kind: "new container", name, mounts }
    : { kind: "container", name };
  return inContainer(place, [...options.values("--entrypoint"), ...argv], options, does);
};

const kubectl: Program = (run, does) => {
  const options = parseOptions(run.args, "-n --namespace -c --container --context --kubeconfig --image --env");
  const [verb, name = ""] = options.operands;
  if (verb !== "exec" && verb !== "rsh" && verb !== "run") return remoteCopy(run, does);
  does.opaque();
  const argv = options.operands.slice(options.dashes ?? 2);
  return inContainer({ kind: verb === "run" ? "new container" : "container", name }, argv, options, does);
};

const heroku: Program = ({ args }, does) => {
  does.opaque();
  if (args[0] !== "run" && args[0] !== "run:detached") return;
  const app = parseOptions(args, "-a --app").value("-a", "--app") ?? "the app";
  const isOwn = (at: number): boolean => /^(?:-a|--app|-r|--remote|-s|--size)$/.test(args[at]);
  const words = args.filter((arg, at) => at > 0 && !isOwn(at) && !isOwn(at - 1) && !/^--(?:app=.*)?$/.test(arg));
  return does.elsewhere({ kind: "container", name: app }, words.join(" "));
};

/** Development environments that pass their arguments on to a container of theirs. */
const environment: Program = ({ program, args }, does) => {
  does.opaque();
  const argv = args.slice(args[0] === "exec" ? 1 : 0);
  const passesOn = args[0] === "exec" || /^(?:artisan|php|mysql|psql|drush|wp|rails|manage\.py)$/.test(args[0]);
  if (passesOn && argv.length) return does.elsewhere({ kind: "container", name: program }, argv);
};

export const REMOTE: ProgramTable = {
  ssh,
  "docker podman nerdctl docker-compose podman-compose": docker,
  "kubectl oc": kubectl,
  heroku,
  "sail ddev lando": environment,
  "fly flyctl": sshByOption("-C", "--command"),
  vagrant: sshByOption("-c", "--command"),
  gcloud: sshByOption("--command"),
};
