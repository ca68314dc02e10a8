/** Task runners and scripts. We cannot see what a task does, so it is judged by its name. */
import { basename } from "../../../util/path.ts";
import type { Options } from "../../options.ts";
import { among, type Found, type Stage, type Tool, type ToolTable } from "./tool.ts";

const HARMLESS =
  "dry dryrun check checks test tests spec selftest lint verify validate plan diff status notes note changelog local " +
  "localhost locally help list log logs info config clean prepare prep pre post setup init snapshot simulate mock " +
  "size utils helper helpers lib generate gen show print bump version event events message messages";
const SHIPS = "publish release ship";
const UPLOADED = "docker image images container containers chart helm registry pypi testpypi npm gem package";

/** `deploy:prod`, `docs-deploy` and `publishPlugins` ship; `build:release` and `release-notes` do not. */
function stageNamed(task: string): Stage | undefined {
  const parts = task.replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase().split(/[^a-z0-9]+/).filter(Boolean);
  if (parts.some((part) => among(HARMLESS, part))) return undefined;
  const has = (names: string): boolean => parts.some((part) => among(names, part));
  if (has("deploy redeploy")) return "deploy";
  if (has("publish") || (has("push upload") && has(UPLOADED))) return "ship";
  if (parts.join() === "push") return "ship";
  const builds = has("build compile assemble bundle debug");
  const leads = among(SHIPS, parts[0]) ||
    (among("ci do make cut create semantic npm gh github", parts[0]) && has(SHIPS));
  return (leads && !builds) || (has("and") && has(SHIPS)) ? "ship" : undefined;
}

export function named(tasks: (string | undefined)[], before: string[] = []): Found[] {
  return tasks.flatMap((task) => {
    const stage = task && !task.includes("=") ? stageNamed(task) : undefined;
    return stage ? [{ stage, words: [...before, task!] }] : [];
  });
}

/** A script is judged by its file's name, or by a first argument such as `./run.sh deploy`. */
function scriptStage(path: string): Stage | undefined {
  return stageNamed(basename(path).replace(/\.\w+$/, ""));
}

const dryByVariable = ({ operands }: Options): boolean =>
  operands.some((word) => /^dry_?(?:run)?=(?:1|true|yes)$/i.test(word));

/** Each operand is a task. A path is a file to build. */
const everyTask = (valued: string, dry: string): Tool => ({
  valued,
  dry,
  find: (options) => dryByVariable(options) ? [] : named(options.operands.filter((word) => !/[/.]\w/.test(word))),
});

/** The first operand is the task, perhaps after one of `verbs`; the others are its arguments. */
const firstTask = (verbs = "") => ({ operands }: Options): Found[] =>
  among(verbs, operands[0]) ? named([operands[1]], [operands[0]]) : named([operands[0]]);

/** Only what follows one of `verbs` is a task. */
export const taskAfter = (verbs: string) => ({ operands }: Options): Found[] =>
  among(verbs, operands[0]) ? named([operands[1]], [operands[0]]) : [];

const GRADLE_SHIPS =
  /^(?:publish(?!\w*Local)\w*|uploadArchives|\w+Publish|bintrayUpload|release|final|closeAndRelease\w*|jib|dockerPush\w*|jreleaser(?:FullRelease|Release|Deploy|Publish)|appDistributionUpload\w*)$/;
const MAVEN_SHIPS =
  /^(?:deploy|site-deploy|(?:.*:)?deploy(?:-file)?|release:(?:perform|prepare|stage)|jib:build|docker(?:file)?:push|nexus-staging:release|jreleaser:(?:full-)?release|scm-publish:publish-scm)$/;

const shipped = (tasks: string[]): Found[] => tasks.map((task) => ({ stage: "ship", words: [task] }));

export const TASKS: ToolTable = {
  "make gmake": everyTask("-C -f --file --directory -I -o -W", "-n --just-print --recon -q --question -t -p"),
  rake: everyTask("-f -C -r -I", "-n -T --tasks -D --describe -P -W"),
  "task go-task": {
    ...everyTask("-d --dir -t --taskfile", "-n -l --list -a --list-all --summary --status"),
    // Taskwarrior is `task` too, and what follows its verbs is a to-do's text.
    except: "add|log|annotate|modify, * annotate|modify",
  },
  "mage invoke inv fab grunt gulp run-s run-p npm-run-all jake": everyTask("-c -f -H -d", "-l --list --tasks -T"),
  just: { valued: "-f --justfile -d --working-directory", dry: "-n -l --list -s --show --summary", find: firstTask() },
  "poe mask moon": { find: firstTask("run") },
  mise: { dry: "-n", find: taskAfter("run r") },
  "pipenv pixi composer devbox": { find: taskAfter("run run-script") },
  turbo: { valued: "--filter -F", find: ({ operands }) => operands[0] === "prune" ? [] : named(operands) },
  nx: {
    valued: "-t --target --targets -p --projects --base --head -c --configuration",
    dry: "-d --skip-publish --graph",
    ship: "release publish",
    except: "release version|changelog|plan|plan:check",
    find: (options) => {
      const [verb, target = ""] = options.operands;
      const targets = options.values("-t", "--target", "--targets").flatMap((each) => each.split(","));
      return named(verb === "run" ? [target.split(":")[1]] : [verb, ...targets]);
    },
  },
  "tox nox": { valued: "-e -s --session", find: (options) => named(options.values("-e", "-s", "--session")) },
  "bazel bazelisk": { find: ({ operands }) => operands[0] === "run" ? named([operands[1]?.split(/[:.]/).pop()]) : [] },
  "gradle gradlew": {
    valued: "-x --exclude-task -p --project-dir -P -D -b --task --tests",
    dry: "-m",
    find: ({ operands }) => {
      const tasks = operands.map((task) => task.replace(/.*:/, ""));
      const deploys = tasks.filter((task) => /^deploy|Deploy$/.test(task) && !GRADLE_SHIPS.test(task));
      return [...shipped(tasks.filter((task) => GRADLE_SHIPS.test(task))), ...named(deploys)];
    },
  },
  "mvn mvnw mvnd": {
    valued: "-f -s -P -D -pl -T --projects",
    dry: "-DdryRun -Dmaven.deploy.skip",
    find: ({ operands, values }) =>
      values("-D").some((value) => /^(?:dryRun|maven\.deploy\.skip)(?:=true)?$/.test(value))
        ? []
        : shipped(operands.filter((goal) => MAVEN_SHIPS.test(goal))),
  },
  "sbt mill": {
    find: ({ operands }) =>
      shipped(
        operands.flatMap((text) => text.split(/[; ]+/)).filter((task) =>
          /(?:^\+?|[/.:])(?:publish(?:Signed|All)?|release|ci-release|sona(?:type)?(?:Bundle)?Release)$/.test(task)
        ),
      ),
  },
  fastlane: {
    ship: "deliver|supply|pilot $, pilot upload|distribute, run upload_to_*, beta, ios|android|mac beta",
    find: firstTask("ios android mac"),
  },
  "setup.py": { dry: "-n", find: ({ operands }) => shipped(operands.filter((word) => word === "upload")) },
};

/** Any program that is started by its path and is in no table. */
export const SCRIPT: Tool = {
  dry: "-n --check",
  find: ({ operands }, { program }) => {
    const stage = scriptStage(program);
    if (stage) return among("status plan diff check list logs", operands[0]) ? [] : { stage, words: [] };
    return among("deploy publish", operands[0]) && !/build|test|check/.test(program) ? named([operands[0]]) : [];
  },
};
