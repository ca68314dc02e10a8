/** Programs that publish a package, an image, a chart or a release. */
import type { Options } from "../../options.ts";
import { named, taskAfter } from "./tasks.ts";
import { among, type Found, type ToolTable } from "./tool.ts";

const NODE_VALUED = "--workspace --filter -F --registry --prefix -C --dir --cwd --tag --access --otp --loglevel " +
  "--userconfig --from --include --exclude";

/** pnpm, yarn and bun also run a script that is named without `run`. */
function nodeScript({ operands }: Options, program: string): Found[] {
  const skipped = operands[0] === "workspace" || operands[0] === "workspaces" ? 2 : 0;
  const [verb, next] = operands.slice(skipped);
  if (among("run run-script rum", verb)) return named([next], [verb]);
  if (program === "npm" || (program === "pnpm" && verb === "deploy")) return [];
  if (verb === "npm") return next === "publish" ? named([next], [verb]) : [];
  // These are programs of their own, which the reader has followed already.
  return among("release-it semantic-release release-please", verb) ? [] : named([verb]);
}

function pushesImage(options: Options): Found[] {
  const outputs = [...options.values("-o", "--output", "--set")];
  const builds = options.operands.some((word) => among("build bake", word)) && options.operands[0] !== "run";
  const pushes = outputs.some((output) => /type=registry|push=true/.test(output));
  return builds && pushes ? [{ stage: "ship", words: ["build", "--output"] }] : [];
}

export const PUBLISHERS: ToolTable = {
  npm: {
    valued: `${NODE_VALUED} -w`,
    ship: "publish|pub, dist-tag|dist-tags add",
    except: "exec|x|view|help|install|i",
    find: (options) => nodeScript(options, "npm"),
  },
  "pnpm yarn yarnpkg bun": {
    valued: NODE_VALUED,
    ship: "publish, recursive publish",
    except: "exec|dlx|x|add|run|test|why|info publish",
    find: (options, { program }) => nodeScript(options, program),
  },
  deno: { ship: "publish", deploy: "deploy $", find: taskAfter("task") },
  "jsr vsce ovsx flit maturin spago elm gleam wasm-pack pkg-pr-new": {
    ship: "publish|upload",
  },
  "poetry pdm hatch rye uv": { valued: "-C --directory --project", ship: "publish", find: taskAfter("run") },
  "twine devpi anaconda conan cabal stack luarocks ansible-galaxy": {
    ship: "upload, collection publish",
  },
  cargo: {
    valued: "-p --package --manifest-path --registry -Z --config",
    dry: "-n",
    ship: "publish, workspaces|ws publish, release|smart-release --execute|-x",
    deploy: "lambda|shuttle deploy",
    find: taskAfter("make xtask"),
  },
  "gem nuget choco buf oras wally": { ship: "push|publish" },
  dotnet: { ship: "nuget push", deploy: "lambda deploy-*" },
  "dart flutter pub": { dry: "-n", ship: "pub publish, publish" },
  "mix rebar3": { ship: "hex.publish, hex publish" },
  pod: { ship: "trunk|repo push" },
  swift: { ship: "package-registry publish" },
  lein: { ship: "deploy|release" },
  "opam dune-release": { ship: "publish" },
  snapcraft: { ship: "upload|push|release" },
  dput: { dry: "-s --simulate", ship: "*" },
  "jf jfrog": { ship: "rt upload|u, npm publish, docker push" },
  "web-ext": { ship: "sign" },
  "electron-builder": { ship: "--publish|-p always|onTag|onTagOrDraft, --publish=always" },
  "electron-forge expo clasp": { ship: "publish", deploy: "deploy" },
  eas: { ship: "submit|update, build --auto-submit", deploy: "deploy" },
  "huggingface hf": { ship: "upload" },

  "docker podman nerdctl buildah finch docker-compose podman-compose depot": {
    valued: "-H --host --context --config -f --file -t --tag -o --output --set -p --project-name --name -e -v",
    except: "run|exec|create, container run|exec, compose run|exec",
    ship: "push, image|manifest|compose|plugin push, compose publish, build|bake --push, " +
      "buildx|compose|builder|image build|bake --push, buildx imagetools create",
    deploy: "stack deploy|up, service create|update",
    find: pushesImage,
  },
  skopeo: {
    find: ({ operands }) =>
      among("copy sync", operands[0]) && operands.at(-1)!.startsWith("docker://")
        ? { stage: "ship", words: [operands[0]] }
        : [],
  },
  "crane gcrane regctl": { ship: "push|copy|cp, image copy" },
  ko: { except: "--local|-L|--push=false", ship: "build|publish|resolve", deploy: "apply|create" },
  pack: { ship: "build --publish" },
  earthly: { ship: "--push" },
  cr: { ship: "upload" },

  "semantic-release multi-semantic-release": { dry: "-d --print --no-push", ship: "$, publish|version" },
  "release-it": { dry: "-d --release-version --changelog", ship: "$, *" },
  np: { dry: "--preview --no-publish", ship: "$, *" },
  bumpp: { dry: "--no-push", push: "$, *" },
  "changeset changesets lerna rush beachball auto shipjs": {
    ship: "publish|shipit|release|trigger|canary",
    push: "version --create-release",
    find: (options, { program }) =>
      program === "lerna" && options.operands[0] === "version" && !options.has("--no-push", "--no-git-tag-version")
        ? { stage: "push", words: ["version"] }
        : taskAfter("run")(options),
  },
  goreleaser: {
    valued: "--skip -f --config",
    dry: "--snapshot --skip-publish",
    find: (options) =>
      among("release publish continue", options.operands[0] ?? "release") &&
        !options.values("--skip").some((steps) => steps.split(",").includes("publish"))
        ? { stage: "ship", words: options.operands.slice(0, 1) }
        : [],
  },
  "release-please release-plz": { pr: "release-pr", ship: "github-release|release" },
  jreleaser: { ship: "release|full-release|publish|deploy|upload" },
  "ghr github-release": { except: "info", ship: "*" },
};
