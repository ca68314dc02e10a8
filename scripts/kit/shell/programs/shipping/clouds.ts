/** Programs that put code into service: clusters, clouds and hosting platforms. */
import { among, type ToolTable } from "./tool.ts";

const VERCEL_VERBS =
  "alias bisect blob build cache certs curl dev dns domain domains env git help init inspect install integration " +
  "link list ls login logout logs log open project projects pull remove rm secrets switch target teams telemetry whoami";

export const CLOUDS: ToolTable = {
  "kubectl oc k kubecolor": {
    valued: "-n --namespace --context --kubeconfig --cluster --user -f --filename -k -o -l -s --server -c -p",
    dry: "--local --server-dry-run",
    except: "apply view-last-applied",
    deploy: "apply|replace|patch, create -f|--filename|-k|--kustomize, create deployment|deploy, set image|env, " +
      "rollout restart|undo|latest, new-app|start-build, argo rollouts promote, argo rollouts set image",
  },
  "microk8s k3s minikube": { deploy: "kubectl apply" },
  helm: {
    valued: "-n --namespace --kube-context --kubeconfig -f --values --set --version",
    ship: "push|cm-push, chart|s3|gcs push",
    deploy: "install|upgrade|rollback, secrets install|upgrade",
  },
  helmfile: { valued: "-e --environment -f --file -l --selector", deploy: "apply|sync" },
  "skaffold kapp tk timoni devspace garden okteto werf": {
    ship: "build --push",
    deploy: "deploy|apply|converge",
    find: ({ operands }, { program }) =>
      program === "skaffold" && operands[0] === "run" ? { stage: "deploy", words: ["run"] } : [],
  },
  argocd: { deploy: "app sync|rollback|create" },
  flux: { dry: "--export", ship: "push", deploy: "reconcile|bootstrap" },
  "kn func": { deploy: "service create|update|apply, deploy, azure functionapp publish" },
  nomad: { dry: "-output", deploy: "run, job run" },
  "terraform tofu terragrunt": { deploy: "apply|apply-all, run-all|run|stack apply" },
  pulumi: { valued: "-s --stack -C --cwd", dry: "--preview-only", deploy: "up|update" },
  "cdk aws-cdk cdktf sst": { dry: "--no-execute", deploy: "deploy" },
  "serverless sls": { except: "deploy list", deploy: "deploy|rollback" },
  sam: { dry: "--no-execute-changeset", ship: "publish", deploy: "deploy|sync" },
  "ansible-playbook": {
    valued: "-i --inventory -e --extra-vars -l --limit -t --tags -u",
    dry: "-C --check --syntax-check --list-tasks --list-hosts --list-tags",
    deploy: "*",
  },
  aws: {
    valued: "--profile --region --endpoint-url --output --query --exclude --include --acl --cache-control",
    dry: "--no-execute-changeset --generate-cli-skeleton",
    except: "* help, * * help, s3 sync|cp * s3://*backup*",
    ship: "codeartifact publish-package-version, ecr put-image, lambda publish-*",
    deploy:
      "cloudformation deploy|create-stack|update-stack|execute-change-set, ecs update-service|create-service|deploy, " +
      "lambda update-function-code|create-function, deploy|apigateway create-deployment, deploy push, " +
      "elasticbeanstalk update-environment, apprunner|amplify start-deployment, amplify start-job, " +
      "s3 sync * s3://*, s3 cp * s3://* --recursive",
    pr: "codecommit create-pull-request",
    merge: "codecommit merge-*",
  },
  gcloud: {
    valued: "--project --region --account --configuration --format",
    except: "* list|describe, * * list|describe",
    ship: "builds submit, docker push",
    deploy: "app|run|functions deploy, alpha|beta app|run|functions deploy, run jobs deploy, " +
      "run services replace|update|update-traffic, deploy releases create|promote, " +
      "deployment-manager deployments create|update",
  },
  az: {
    valued: "--subscription -g --resource-group -n --name",
    pr: "repos pr create",
    ship: "acr build !--no-push, artifacts universal publish",
    deploy: "webapp|functionapp|containerapp deploy|up, webapp|functionapp deployment source config-zip, " +
      "webapp deployment slot swap, deployment * create, containerapp|container create|update, spring app deploy, " +
      "storage blob upload-batch",
    find: (options) =>
      options.operands.join(" ").startsWith("repos pr update") &&
        (options.operands.includes("completed") || options.has("--auto-complete"))
        ? { stage: "merge", words: ["repos", "pr", "update"] }
        : [],
  },
  azd: { dry: "--preview", deploy: "up|deploy|provision" },
  "vercel vc": {
    valued: "-t --token -S --scope --cwd -A --local-config -e --env -b --build-env -m --meta --target",
    find: ({ operands: [verb] }) =>
      among(VERCEL_VERBS, verb) ||
        !(verb === undefined || among("deploy promote redeploy rollback dist out public", verb) || /[./]/.test(verb))
        ? []
        : { stage: "deploy", words: verb ? [verb] : [] },
  },
  wrangler: { deploy: "deploy|publish|rollback, pages deploy|publish, versions|triggers deploy, versions upload" },
  "fly flyctl": { dry: "--build-only --no-deploy", deploy: "deploy|launch" },
  "firebase firebase-tools": { deploy: "deploy|hosting:channel:deploy|hosting:clone" },
  heroku: { ship: "container:push", deploy: "container:release|builds:create|pipelines:promote|deploy:*" },
  railway: { deploy: "up|redeploy|deploy" },
  render: { deploy: "deploys create" },
  doctl: { deploy: "apps create|create-deployment|update, serverless deploy" },
  supabase: { except: "--local", deploy: "functions deploy, db push" },
  "amplify ampx": { deploy: "push|publish|pipeline-deploy" },
  copilot: { deploy: "deploy, svc|job|env deploy" },
  cf: { deploy: "push" },
  "kamal mrsk": { deploy: "deploy|redeploy|setup|rollback" },
  "cap mina dep": { dry: "-n -T", deploy: "deploy, * deploy" },
  "netlify ntl eb chalice swa deployctl convex modal shuttle dokku caprover koyeb clever vapor partykit docusaurus hexo hugo ng redwood rw sanity trigger.dev waypoint architect":
    { deploy: "deploy" },
  zappa: { deploy: "deploy|update" },
  "sf sfdx": { deploy: "project deploy start, force:source:deploy !-c|--checkonly" },
  shopify: { deploy: "app|hydrogen deploy, theme push|publish" },
  databricks: { deploy: "bundle deploy" },
  fastly: { deploy: "compute deploy|publish" },
  mkdocs: { deploy: "gh-deploy" },
  mike: { deploy: "deploy --push|-p" },
  "gh-pages": { dry: "-n --no-push", deploy: "$, *" },
  surge: { except: "list|login|logout|whoami|token|teardown", deploy: "$, *" },
};
