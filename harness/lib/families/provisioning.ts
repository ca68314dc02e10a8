/** Tools that keep infrastructure as code. */
import { type Family, rows } from "../packs/family.ts";

const TERRAFORM = "terraform tofu terragrunt";
const destroys = (plan: string) => ({
  rule: "destroy-stack",
  what: "would destroy the resources that it manages, with their data",
  instead: `See what would go with \`${plan}\`, and show that to the user.`,
});

export const PROVISIONING: Family = [
  ...rows(destroys("terraform plan -destroy"), {
    [TERRAFORM]:
      "destroy|destroy-all, apply -destroy|--destroy, run-all|run|stack +destroy, run-all|run apply -destroy, " +
      "apply -replace|-replace=* -auto-approve|--auto-approve",
  }),
  ...rows(destroys("pulumi destroy --preview-only"), { pulumi: { forms: "destroy|down|dn", dry: "--preview-only" } }),
  ...rows(destroys("cdk list"), { "cdk aws-cdk cdktf": "destroy" }),
  ...rows({ ...destroys(""), instead: "List the stack's resources first, and show them to the user." }, {
    "serverless sls sst": "remove",
    sam: "delete",
    "amplify copilot ampx": "delete, app|env|svc|sandbox delete, env remove",
    azd: "down",
    eb: "terminate",
    "chalice zappa": "delete|undeploy",
  }),
  ...rows({
    rule: "rewrite-state",
    what: "would overwrite or delete the state by which the resources are known",
    instead: "Save a copy first, with `terraform state pull` or `pulumi stack export`.",
  }, {
    [TERRAFORM]: { forms: "state rm|push, force-unlock, workspace delete", dry: "-dry-run" },
    pulumi: "stack rm|remove|import, state delete, env rm",
  }),
];
