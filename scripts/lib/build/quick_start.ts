/** Keeps what most calls never need out of the start of `lib/kit.js`. */
import type * as esbuild from "esbuild";
import { SOURCE_ROOT } from "../source.ts";
import { packageFile } from "./linking.ts";

/** Modules that most calls never need, with the functions that the kit takes from them. They are loaded on first use. */
export const ON_DEMAND: Record<string, string[]> = {
  "picomatch/posix.js": ["default"],
  "shell-quote": ["quote"],
  "jsonc-parser": ["printParseErrorCode", "visit"],
  "smol-toml": ["parse"],
  "node:os": ["tmpdir"],
  "node:url": ["fileURLToPath", "pathToFileURL"],
};

/** Importing one of these costs start-up time for nothing. */
const STAND_INS: Record<string, string> = {
  "node:process": "export default process;",
  "node:buffer": "export const Buffer = globalThis.Buffer;",
  "node:module": "export const createRequire = () => require;",
  "./zod_schema.ts":
    "export const problemsWith = (...args) => require(`${__filename}/../zod.js`).problemsWith(...args);",
};

const loading = (path: string): string =>
  path.startsWith("node:") ? `require("${path}")` : `require(\`\${__filename}/../../${packageFile(".", path)}\`)`;

export const quickStart: esbuild.Plugin = {
  name: "quick-start",
  setup(build): void {
    build.onResolve({ filter: /./ }, ({ path, namespace }) => {
      const replaced = namespace === "file" && (path in ON_DEMAND || path in STAND_INS);
      return replaced ? { path, namespace: "stand-in" } : undefined;
    });
    build.onLoad({ filter: /./, namespace: "stand-in" }, ({ path }) => ({
      resolveDir: SOURCE_ROOT,
      contents: STAND_INS[path] ??
        ON_DEMAND[path].map((name) =>
          name === "default"
            ? `export default (...args) => ${loading(path)}(...args);`
            : `export const ${name} = (...args) => ${loading(path)}.${name}(...args);`
        ).join("\n"),
    }));
  },
};
