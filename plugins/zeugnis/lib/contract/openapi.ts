/** OpenAPI and Swagger documents against the handlers that serve them. */
import { messageOf } from "#kit/util/errors.ts";
import { escapeRegExp, lineAt } from "#kit/util/text.ts";
import type { Candidate } from "../audit/candidates.ts";
import type { Repo } from "../languages/repo.ts";
import { addTo, drift, type SourceLine } from "./drift.ts";
import type { PythonModules } from "./python_modules.ts";
import { isWrapped, parametersOf } from "../languages/python_signature.ts";
import { METHODS, type Route, routesIn } from "./routes.ts";
import { isCode, servicesOf } from "./services.ts";
import { firstList, hasWord } from "./text.ts";

const QUERY_READ =
  /\b(?:req|request|ctx)\.(?:query\.(\w+)\b(?!\()|(?:query|args\.get|args|query_params\.get)[([]["'](\w+)["'])|\{([\w\s,=]{1,300})\}\s*=\s*(?:req|request|ctx)\.query\b/g;

type Table = Record<string, unknown>;
const table = (value: unknown): Table => typeof value === "object" && value ? value as Table : {};

interface Operation extends SourceLine {
  method: string;
  path: string;
  /** The dotted name of a Python function, as Connexion reads it. */
  handler: string;
  parameters: Table[];
}

async function operationsIn(repo: Repo, file: string, text: string): Promise<Operation[]> {
  let document: Table;
  try {
    document = table(
      file.endsWith(".json") ? JSON.parse(text) : (await import("#kit/formats/yaml.ts")).parseYaml(text, file),
    );
  } catch (error) {
    return repo.unchecked(file, `it does not parse: ${error instanceof SyntaxError ? "not JSON" : messageOf(error)}`) ??
      [];
  }
  const followed = (value: unknown): Table =>
    table(
      table(value).$ref
        ? String(table(value).$ref).split("/").slice(1).reduce((at: unknown, key) => table(at)[key], document)
        : value,
    );
  let [offset, line] = [0, 1];
  const lineOfKey = (key: string): number => {
    const form = new RegExp(`(?<![\\w/])${escapeRegExp(key)}["']?\\s*:`, "g");
    form.lastIndex = offset;
    const next = form.exec(text)?.index ?? offset;
    line += lineAt(text.slice(offset, next), Infinity) - 1;
    offset = next;
    return line;
  };
  return Object.entries(table(document.paths)).filter(([path]) => path[0] === "/").flatMap(([path, item]) => {
    lineOfKey(path);
    return Object.keys(table(item)).filter((key) => METHODS.includes(key)).map((method) => {
      const operation = table(table(item)[method]);
      const controller = operation["x-openapi-router-controller"] ?? operation["x-swagger-router-controller"];
      const parameters = [table(item).parameters ?? [], operation.parameters ?? []].flat().map(followed);
      const handler = [controller, operation.operationId].filter(Boolean).join(".");
      return { file, line: lineOfKey(method), method, path, handler, parameters };
    });
  });
}

const segmentsOf = (path: string): string[] =>
  path.split("/").filter(Boolean).map((part) => /^[:{<]/.test(part) ? "{}" : part.toLowerCase());

/** A router's prefix and a server's base path are unknown, so either path may be the tail of the other. */
function serves({ path, isTop }: Route, operation: Operation): boolean {
  if (path === undefined || /[*(?]|path[:}]/.test(path)) {
    return !path || operation.path.includes(path.split(/[*(?:{<]/)[0]);
  }
  const [own, wanted] = [segmentsOf(path).reverse(), segmentsOf(operation.path).reverse()];
  if (!own.length && wanted.length) return !isTop && wanted[0] !== "{}";
  return own.every((part, index) => index >= wanted.length || part === wanted[index] || (index > 0 && part === "{}"));
}

const label = ({ method, path }: Operation): string => `${method.toUpperCase()} ${path}`;

function renamedQueries(operation: Operation, route: Route, spec: string): Candidate[] {
  const declared = operation.parameters.filter((each) => each.in === "query").map(({ name }) => String(name));
  const unread = declared.filter((name) => !hasWord(route.source, name));
  const read = [...route.source.matchAll(QUERY_READ)].flatMap(([, a, b, list]) =>
    a ?? b ?? list.split(",").map((item) => item.split("=")[0].trim())
  );
  if (!unread.length || operation.parameters.some(({ name }) => !name)) return [];
  return [...new Set(read)].filter((name) => name && !declared.includes(name)).map((name) =>
    drift({
      category: "schema-drift",
      severity: "Medium",
      title: `the handler of ${label(operation)} reads the query parameter ${name}, where ${operation.file} declares ${
        unread.join(", ")
      }`,
      anchor: `${label(operation)} ${name}`,
      declared: operation,
      actual: route,
      recheck: () =>
        !new RegExp(`name["']?: *["']?${name}\\b`).test(
          spec.split("\n").slice(operation.line).join("\n").split(/^\s*["']?(?:\/|responses)/m)[0],
        ),
    }, "actual")
  );
}

function routeDrift(repo: Repo, operations: Operation[], routes: Route[]): Candidate[] {
  const byEnd = new Map<string, Route[]>();
  for (const route of routes) {
    addTo(
      byEnd,
      /^[^*(?]+$/.test(route.path ?? "") && !/path[:}]/.test(route.path!) && segmentsOf(route.path!).at(-1) || "",
      route,
    );
  }
  const served = operations.map((operation) =>
    [...byEnd.get(segmentsOf(operation.path).at(-1)!) ?? [], ...byEnd.get("") ?? []].filter((route) =>
      [operation.method, "*"].includes(route.method) && serves(route, operation)
    )
  );
  const known = served.flatMap((found) =>
    found.filter(({ path }) => path !== undefined && !path.includes("*")).slice(0, 1)
  );
  // Otherwise it describes someone else's API, or one that is routed in a way that we cannot see.
  if (known.length * 2 < operations.length) return [];
  return operations.flatMap((operation, index) => {
    if (served[index].length) {
      return served[index].length === 1 ? renamedQueries(operation, served[index][0], repo.text(operation.file)!) : [];
    }
    const tail = operation.path.replace(/\/$/, "").split(/\{[^}]*\}/).map(escapeRegExp).join("[:{<][^/\"'`]+");
    const written = new RegExp(`\\b${operation.method}\\W{1,40}(?:\\w+\\W{1,9})?${tail}/?["'\`]`, "i");
    return drift({
      category: "schema-drift",
      severity: "Medium",
      title: `${label(operation)} is declared, but no route serves it`,
      anchor: label(operation),
      declared: operation,
      actual: known[0],
      recheck: () =>
        ![...new Set(routes.map(({ file }) => file))].some((file) =>
          written.test(repo.text(file)!.replace(/^\s*(?:\/\/|\/?\*|#).*/gm, ""))
        ),
    }, "declared");
  });
}

async function handlerDrift(repo: Repo, modules: PythonModules, operation: Operation): Promise<Candidate[]> {
  const [, dotted, name] = /^([\w.]+)\.(\w+)$/.exec(operation.handler) ?? [];
  const file = dotted && modules.fileOf(operation.file, dotted);
  if (!file || !await repo.py(file)) return [];
  const [names, text] = [await modules.bindings(file), repo.text(file)!];
  const found = (title: string, line: number, recheck: Candidate["recheck"]): Candidate[] => [
    drift({
      category: "schema-drift",
      severity: "High",
      title,
      anchor: title,
      declared: operation,
      actual: { file, line },
      recheck,
    }, "declared"),
  ];
  if (!names.has(name) && !names.has("*") && !names.has("__getattr__") && !file.endsWith("__init__.py")) {
    return found(
      `${label(operation)} names the handler ${name}, which ${file} does not define`,
      1,
      () => !new RegExp(`^(?:async )?def ${name}\\b|^${name} *=`, "m").test(text),
    );
  }
  const fn = await modules.resolve(file, [name]);
  if (!fn?.node || fn.file !== file || fn.node.type !== "function_definition" || isWrapped(fn.node)) return [];
  const [taken, source] = [parametersOf(fn.node), fn.node.text];
  const loosely = (word: string): string => word.replace(/[_-]/g, "").toLowerCase();
  const missed = operation.path.match(/(?<=\{)[\w-]+/g)?.find((wanted) =>
    !taken.some(({ name, kind }) => kind === "**" || loosely(name) === loosely(wanted))
  );
  return missed
    ? found(
      `${label(operation)} passes ${missed}, which ${name} does not take`,
      fn.node.line,
      () => firstList(source, "py")?.every((item) => !hasWord(item, missed)),
    )
    : [];
}

export async function openapiDrift(repo: Repo, modules: PythonModules): Promise<Candidate[]> {
  const found: Candidate[] = [];
  for (const files of servicesOf(repo)) {
    let routes: Route[] | undefined;
    const documents = files.filter((file) => /\.ya?ml$|(?:api|swagger|spec|oas)[^]*\.json$/i.test(file));
    found.push(
      ...await repo.each(documents, async (file, text) => {
        if (!/(?:^|["'])(?:openapi|swagger)["']?\s*:\s*["']?[23]/m.test(text)) return [];
        const operations = await operationsIn(repo, file, text);
        const named = await Promise.all(operations.map((operation) => handlerDrift(repo, modules, operation)));
        if (
          operations.some(({ handler }) => handler.includes(".") && modules.fileOf(file, handler.replace(/\.\w+$/, "")))
        ) return named.flat();
        return routeDrift(repo, operations, routes ??= await routesIn(repo, files.filter(isCode)));
      }),
    );
  }
  return found;
}
