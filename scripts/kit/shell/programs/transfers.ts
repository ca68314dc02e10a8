/** Programs that download, upload and mirror files. */
import { statOf } from "../../fs/files.ts";
import { matcher } from "../../globs/shell_patterns.ts";
import { basename, join } from "../../util/path.ts";
import type { Picker, Program, ProgramTable } from "../model.ts";
import { parseOptions } from "../options.ts";
import { copyDetail } from "./files.ts";

const remoteName = (url: string): string => basename(url.replace(/[?#].*/s, ""));
const isRemote = (path: string): boolean => /^[^/]+:/.test(path);

const CURL_DATA = ["-d", "--data", "--data-binary", "--data-urlencode", "--json", "-F", "--form"];
const CURL_OUTPUT = ["-o", "--output", "-D", "--dump-header", "-c", "--cookie-jar"];

const curl: Program = (run, does) => {
  const others = "-T --upload-file --output-dir -H --header -X --request -u --user -A -b -e -w -m -x -K -E --retry";
  const options = parseOptions(run.args, [...CURL_DATA, ...CURL_OUTPUT, others].join(" "));
  const folder = options.value("--output-dir");
  const named = options.has("-O", "--remote-name") ? options.operands.map(remoteName) : [];
  for (const path of [...options.values(...CURL_OUTPUT), ...named]) does.write(folder ? `${folder}/${path}` : path);
  for (const path of options.values("-T", "--upload-file")) does.read(path);
  for (const data of options.values(...CURL_DATA)) does.read(/^(?:\w*=?)[@<]([^;]+)/.exec(data)?.[1] ?? "");
  run.effect = "other";
};

const wget: Program = (run, does) => {
  const options = parseOptions(
    run.args,
    "-O --output-document -o -a -P --directory-prefix -T -t -U --header --post-file",
  );
  const folder = options.value("-P", "--directory-prefix") ?? ".";
  const named = options.has("-O", "--output-document", "--spider") ? [] : options.operands.map(remoteName);
  for (const path of options.values("-O", "--output-document", "-o", "-a")) does.write(path);
  for (const name of named) does.write(`${folder}/${name}`);
  for (const path of options.values("--post-file")) does.read(path);
  run.effect = "other";
};

const mirror: Program = (run, does) => {
  const isRsync = run.program === "rsync";
  const valued = isRsync ? "-e --rsh --exclude --include --exclude-from --files-from -f --filter" : "-i -P -o -F -J -l";
  const options = parseOptions(run.args, valued);
  if (options.has("--dry-run", "--list-only") || (isRsync && options.has("-n"))) return;
  run.effect = "other";
  const sources = options.operands.slice(0, -1);
  const last = options.operands.at(-1) ?? "";
  const tree = options.has("-r", "-a", "--recursive", "--archive");
  const excluded = options.values("--exclude").map((pattern) => matcher(pattern.replace(/^\/|\/\**$/g, "")));
  const included = (relative: string): boolean =>
    !excluded.some((matches) => matches(relative) || relative.split("/").some(matches));
  for (const source of sources) {
    const contents = isRsync && source.endsWith("/");
    const into = !contents &&
      (sources.length > 1 || last.endsWith("/") || does.isFolder(last) || does.isFolder(source));
    const target = into ? `${last}/${basename(source.replace(/^[^/]+:/, ""))}` : last;
    if (!isRemote(source)) does.read(source, { tree, copiedTo: isRemote(last) ? undefined : does.resolve(target) });
    if (options.has("--remove-source-files")) does.remove(source, { tree, moved: true });
    if (isRemote(last)) continue;
    const detail = copyDetail(source, tree, does);
    const copied = detail.pick ?? (excluded.length && detail.blind ? () => false : undefined);
    does.write(target, copied ? { pick: (name, isFolder) => included(name) && copied(name, isFolder) } : detail);
    if (options.given.some(([name]) => name.startsWith("--del"))) {
      const surplus: Picker = (name) =>
        name !== "" && included(name) && !statOf(join(does.resolve(source), name), false);
      does.remove(target, { pick: surplus });
    }
  }
};

/** `docker cp`, `aws s3 cp` and the like: a copy of which one side is somewhere else. */
export const remoteCopy: Program = ({ args }, does) => {
  const options = parseOptions(args, "-n --namespace -c --container --context --profile --region --exclude --include");
  const verb = options.operands.slice(0, 3).findIndex((word) => /^(?:cp|copy|copyto|mv|sync|rsync)$/.test(word));
  const exec = options.operands.slice(0, verb).some((word) => word === "exec" || word === "run");
  does.opaque();
  if (verb < 0 || exec || options.has("--dryrun", "--dry-run")) return;
  const tree = options.has("-r", "--recursive") || options.operands[verb].endsWith("sync");
  does.run(["scp", ...tree ? ["-r"] : [], "--", ...options.operands.slice(verb + 1)]);
};

const vercel: Program = ({ args }, does) => {
  const [group, verb, file = ".env.local"] = parseOptions(args, "--environment --git-branch -t --token --cwd").operands;
  does.opaque();
  if (group === "env" && verb === "pull") does.write(file, { replaces: true });
};

export const TRANSFERS: ProgramTable = {
  vercel,
  curl,
  wget,
  "rsync scp": mirror,
  "aws gsutil rclone": remoteCopy,
};
