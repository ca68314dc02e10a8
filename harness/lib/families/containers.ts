/** Container engines, Kubernetes and Helm. */
import { isKnown } from "#kit/activity.ts";
import { type Family, type Finding, rows, type Use } from "../packs/family.ts";
import { isRun, upstream } from "../packs/runs.ts";

const ENGINES = "docker podman nerdctl";
const ENGINE_VALUED = "-H --host --context --project-name --profile --env-file --filter";

/** `docker rm $(docker ps -aq)` takes every project's containers. */
function removesAll({ run, match }: Use): boolean {
  const listsAll = upstream(run.builtFrom).filter(isRun).every(({ program, args }) =>
    program === run.program && !args.includes("compose") &&
    !args.some((arg) => /^(?:-\w*f|--filter|run$|create$|-\w*l)/.test(arg))
  );
  const found = match("rm|rmi, container|image rm");
  return !!found && !found.rest.every(isKnown) && upstream(run.builtFrom).some(isRun) && listsAll;
}

const KUBE_VALUED = "-n --namespace --context --cluster --kubeconfig -l --selector -f --filename -k --kustomize -o " +
  "--grace-period --timeout --field-selector --replicas --kube-context";
/** Their controllers make these again, or they have done their work. */
const SHORT_LIVED = /^(?:po|pods?|jobs?|events?|rs|replicasets?)(?:\/|$)/;

function deletesObjects({ match, options }: Use): Finding | undefined {
  const rest = match("delete")?.rest;
  if (!rest) return undefined;
  const byPath = rest.every((word) => word.includes("/"));
  const kinds = byPath ? rest : rest[0].split(",");
  const isRoutine = kinds.length > 0 && kinds.every((kind) => SHORT_LIVED.test(kind));
  const isSweep = options.has("--all", "-A", "--all-namespaces") && !options.has("--field-selector");
  return isRoutine && !isSweep ? undefined : { objects: byPath ? rest : rest.slice(1) };
}

export const CONTAINERS: Family = [
  ...rows({
    rule: "container-volumes",
    what: "would delete volumes, with the data in them",
    instead: "List them with `docker volume ls`. Without -v, `down` keeps them.",
    valued: ENGINE_VALUED,
  }, {
    [ENGINES]:
      "volume rm|remove|prune, compose down|rm -v|--volumes, system prune --volumes, system reset, machine rm|reset",
    "docker-compose podman-compose sail": "down|rm -v|--volumes",
    supabase: "stop --no-backup",
    "ddev lando": "delete|destroy !images",
    "colima limactl multipass vagrant docker-machine": "delete|destroy|purge|rm",
  }),
  ...rows({
    rule: "container-prune",
    what: "would delete other projects' containers or images too",
    instead: "See what there is with `docker system df -v`, and remove your own by name or with --filter.",
    valued: ENGINE_VALUED,
  }, {
    [ENGINES]: {
      forms:
        "system prune, container prune !--filter, image prune -a|--all !--filter, rm|rmi -a|--all, pod rm -a|--all",
      find: removesAll,
    },
  }),
  ...rows({
    rule: "cluster-delete",
    what: "would take objects out of a cluster, with any data that they hold",
    instead: "Check `kubectl config current-context`, and try it with --dry-run first.",
    valued: KUBE_VALUED,
  }, {
    "kubectl oc": {
      find: deletesObjects,
      forms: "drain, * destroy, replace --force, apply --prune, scale --replicas=0 +*prod|*prod-*|*production*",
    },
    helm: "uninstall|delete|del|un",
    "helmfile skaffold": "destroy|delete",
    "kind minikube": "delete",
    k3d: "cluster delete, delete",
    "kubeadm talosctl": "reset",
    argocd: "app|appset|proj|cluster delete|rm",
    "flux istioctl kapp vcluster": "uninstall|delete",
    velero: "* delete, delete|uninstall",
    docker: "stack|service|secret|config|node rm|remove|down, swarm leave",
    nomad: "stop -purge, job stop -purge",
  }),
];
