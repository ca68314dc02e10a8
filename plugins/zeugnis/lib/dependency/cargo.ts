/** Cargo.toml and .cargo/config.toml. */
import {
  type Dependency,
  type Ecosystem,
  inFolder,
  jsonOf,
  type ManifestContents,
  named,
  stringOf,
  tableOf,
} from "./ecosystem.ts";
import { POPULAR_CRATES } from "./popular.ts";
import { readToml } from "./toml.ts";
import { foldersAround } from "../modules/resolution.ts";
import { crateVersions } from "./versions.ts";

const PUBLIC = "https://index.crates.io";
const KINDS = ["dependencies", "dev-dependencies", "build-dependencies", "dev_dependencies", "build_dependencies"];

function read({ repo, given }: ManifestContents): Dependency[] {
  const targets = named(repo.targets, /^Cargo\.toml$/);
  const all = new Map(
    (targets.length ? named(repo.files, /^Cargo\.toml$/) : []).map((file) => [file, readToml(repo, file)]),
  );
  return targets.flatMap((file) => {
    const toml = all.get(file);
    if (!toml) return [];
    const folders = foldersAround(file);
    const configs = folders.flatMap((folder) =>
      [".cargo/config.toml", ".cargo/config"].map((name) => readToml(repo, inFolder(folder, name))?.data)
    );
    const patched = new Set(
      [...configs, ...folders.map((folder) => all.get(inFolder(folder, "Cargo.toml"))?.data)].flatMap((data) =>
        Object.keys({ ...tableOf(data, "patch", "crates-io"), ...tableOf(data, "replace") }).map((key) =>
          key.split(/[:@]/)[0]
        )
      ),
    );
    const setting = (key: string, ...path: string[]): string | undefined =>
      configs.map((data) => stringOf(tableOf(data, ...path)[key])).find(Boolean);
    const replacement = setting("replace-with", "source", "crates-io");
    const mirror = replacement &&
      (setting("registry", "source", replacement) ?? setting("index", "registries", replacement));
    const url = given ?? (replacement ? /^sparse\+(.*)/.exec(mirror ?? "")?.[1] : PUBLIC);
    const owners = [[], ["workspace"], ...Object.keys(tableOf(toml.data.target)).map((target) => ["target", target])];
    return owners.flatMap((owner) => KINDS.map((kind) => [...owner, kind])).flatMap((path) =>
      Object.entries(tableOf(toml.data, ...path)).flatMap(([key, value]): Dependency[] => {
        const spec = tableOf(value);
        const name = stringOf(spec.package) ?? key;
        // An inherited one is checked where the workspace declares it.
        if (spec.path || spec.git || spec.workspace || patched.has(name)) return [];
        const isPrivate = !url || spec["registry-index"] || (spec.registry ?? "crates-io") !== "crates-io";
        return [{
          name,
          file,
          range: stringOf(spec.version ?? value),
          line: toml.lineOf([...path, key], key),
          registry: isPrivate ? undefined : { url },
        }];
      })
    );
  });
}

export const cargo: Ecosystem = {
  id: "crates",
  publicUrl: PUBLIC,
  control: "serde",
  validName: /^[\w-]+$/,
  read,
  addresses(base, written): [string, string] {
    const name = written.toLowerCase();
    const folder = name.length < 3
      ? name.length
      : name.length === 3
      ? `3/${name[0]}`
      : `${name.slice(0, 2)}/${name.slice(2, 4)}`;
    return [`${base}/${folder}/${name}`, `${base === PUBLIC ? "https://crates.io" : base}/api/v1/crates/${name}`];
  },
  accept: "*/*",
  releases(body): number | undefined {
    const lines = body.trim().split("\n");
    return jsonOf(lines[0]).name ? lines.length : jsonOf(body).crate ? 1 : undefined;
  },
  versions: crateVersions,
  normal: (name) => name.toLowerCase().replaceAll("_", "-"),
  popular: () => POPULAR_CRATES,
};
