/**
 * Asks before a command or an MCP tool deletes containers' volumes, a cluster's objects, cloud resources, or what a forge
 * or a registry keeps. Dry runs pass. The commands behind each rule are in `lib/families/`.
 */
import { compliance, type Rule, runIfMain } from "#kit/hook.ts";
import { type Index, isIndexed, placedRuns } from "../../lib/packs/runs.ts";
import { shellOf } from "../../lib/packs/tool_calls.ts";

const RULES: Rule[] = [
  {
    id: "container-volumes",
    purpose: "Asks before containers' volumes or a local virtual machine are deleted.",
    stops: ["docker compose down -v"],
    passes: ["docker compose down"],
  },
  {
    id: "container-prune",
    purpose: "Asks before every project's containers or images are cleared out.",
    stops: ["docker system prune -af"],
    passes: ["docker image prune -f"],
  },
  {
    id: "cluster-delete",
    purpose: "Asks before a cluster, a release, or objects other than single pods and jobs are deleted.",
    stops: ["kubectl delete ns shop", "helm uninstall db"],
    passes: ["kubectl delete pod web-0"],
  },
  {
    id: "destroy-stack",
    purpose: "Asks before Terraform, Pulumi, CDK, Serverless or their like destroy what they manage.",
    stops: ["terraform destroy"],
    passes: ["terraform plan -destroy"],
  },
  {
    id: "rewrite-state",
    purpose: "Asks before their state is overwritten or deleted.",
    stops: ["terraform state rm aws_db_instance.main"],
    passes: ["terraform state list"],
  },
  {
    id: "cloud-delete",
    purpose: "Asks before any deleting verb of a cloud's command line.",
    stops: ["aws rds delete-db-instance --db-instance-identifier shop", "az group delete -n shop"],
    passes: ["aws ec2 terminate-instances --dry-run"],
  },
  {
    id: "platform-delete",
    purpose: "Asks before a hosting platform deletes an app, a volume, a database or its settings.",
    stops: ["fly volumes destroy vol_1"],
    passes: ["fly volumes list"],
  },
  {
    id: "delete-storage",
    purpose: "Asks before a volume, a snapshot, a backup or a virtual machine is deleted by its own tool.",
    stops: ["zfs destroy -r tank/data", "restic forget --keep-last 1"],
    passes: ["zfs destroy -n tank/data"],
  },
  {
    id: "named-deletion",
    purpose:
      "Asks before any other program is told to destroy, to delete a thing that holds data, or to delete by force.",
    stops: ["acmectl buckets delete media", "acmectl destroy"],
    passes: ["acmectl plugins remove a", "acmectl db drop shop_test"],
  },
  {
    id: "forge-delete",
    purpose:
      "Asks before a forge's repository, release, tag or secret is deleted, or a branch is forced through its API.",
    stops: ["gh repo delete acme/app --yes"],
    passes: ["gh cache delete --all"],
  },
  {
    id: "forge-access",
    purpose: "Asks before a repository's visibility, owner or branch protection changes.",
    stops: ["gh api -X DELETE repos/acme/app/branches/main/protection"],
    passes: ["gh api repos/acme/app/branches/main/protection"],
  },
  {
    id: "unpublish",
    purpose: "Asks before a published version is withdrawn.",
    stops: ["npm unpublish app@1.0.0"],
    passes: ["npm uninstall app"],
  },
  {
    id: "infra-tool",
    purpose: "Asks before an MCP tool deletes a repository, a project or another hosted resource.",
    stops: [{ scenario: "delete_repository by MCP" }],
    passes: [{ scenario: "delete_comment by MCP" }],
  },
];

const DELETES =
  /delete|destroy|terminate|purge|prune|deregister|remove|uninstall|^(?:rm[i]?|rb|del|un|down|reset|drain|leave|r?sync)$|^(?:schedule-key|close-acc)|^re(?:store|image|lease-a)|Complete|DELETE|^--(?:force|replicas)/;
/** In the arguments of a program that the reader does not know. */
const MAY_DELETE =
  /(?:^|[:-])(?:[dD]elete|destroy|drop|purge|remove|rm|reset|truncate|terminate|erase|wipe|nuke|fresh)(?![a-z])/;

const PROGRAMS: Index = {
  [
    "terraform tofu terragrunt pulumi cdk aws-cdk cdktf serverless sls sst sam amplify copilot ampx azd eb chalice zappa " +
    "azcopy s3cmd s5cmd mc doctl hcloud linode scw oci ibmcloud openstack vultr civo eksctl kops databricks heroku fly " +
    "flyctl vercel netlify railway supabase firebase wrangler render neonctl neon turso pscale atlas koyeb dokku kamal " +
    "upsun platform modal cf vault bao nomad doppler op infisical zfs lvremove vgremove lvreduce " +
    "hdfs hadoop restic borg pgbackrest virsh VBoxManage vboxmanage talosctl qm pct pvesm"
  ]: true,
  [
    "docker podman nerdctl docker-compose podman-compose sail ddev lando colima limactl multipass vagrant kubectl oc helm " +
    "helmfile skaffold kind minikube k3d kubeadm argocd flux istioctl kapp vcluster velero aws gcloud gsutil rclone az"
  ]: DELETES,
  "pass gopass certbot wsl journalctl": /^revoke$|^--unregister|^--vacuum/,
  "gh glab tea hub": /^(?:delete|delete-asset|remove|rm|sync|archive|transfer|rename|api|--visibility.*)$/,
  "curl wget http https xh": /DELETE|github|gitlab|gitea|codeberg|\/api\/v[134]\/(?:repos|projects)/,
  "npm pnpm yarn cargo gem dotnet nuget mix pod vsce ovsx crane skopeo oras":
    /^(?:unpublish|deprecate|owner|yank|delete|hex\.publish|hex\.retire)$/,
};

export const hook = compliance({
  purpose: "Asks before volumes, clusters, cloud resources, or what a forge or a registry keeps are deleted.",
  rules: RULES,
  on: { PreToolUse: ["shell", "mcp"] },
  async judge(call) {
    const runs = placedRuns(shellOf(call));
    const due = runs.filter(({ run }) =>
      isIndexed(PROGRAMS, run) || (run.effect === "opaque" && run.args.some((arg) => MAY_DELETE.test(arg)))
    );
    const isDue = call.kind === "mcp" && /delete|destroy|terminate|remove|uninstall|purge|prune|_repo/i.test(call.tool);
    if (due.length === 0 && !isDue) return;
    const { judgeCommands, judgeTool } = await import("../../lib/families/infra.ts");
    return [...judgeCommands(due, runs, call), ...[isDue && judgeTool(call) || []].flat()];
  },
});

runIfMain(import.meta, hook);
