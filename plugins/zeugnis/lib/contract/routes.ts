/** The HTTP routes that code registers, in the styles of Express, Fastify, Hono, Koa, Flask and FastAPI. */
import { chainOf, findAll, isCall, isFunction, isMember, lineOf, type t } from "#kit/formats/js_ast.ts";
import { fieldOf, namesOf, nodesIn } from "../languages/python.ts";
import type { Repo } from "../languages/repo.ts";
import type { SourceLine } from "./drift.ts";
import { keyOf } from "./js_signature.ts";
import { isIn } from "../languages/language.ts";

export const METHODS = ["get", "post", "put", "patch", "delete"];
const CLIENT = /axios|client|http|request|fetch|agent|cache|map|params|headers/i;
const ROUTER = /^(?:app|server|fastify|api)$|route/i;

export interface Route extends SourceLine {
  /** "*" for any. */
  method: string;
  /** Undefined when it is computed. */
  path?: string;
  /** Whether it hangs on the application itself, and so under no prefix. */
  isTop: boolean;
  /** The registration, with the handler if that is written in place. */
  source: string;
}

const stringOf = (node: t.Node | undefined): string | undefined =>
  node?.type === "StringLiteral"
    ? node.value
    : node?.type === "TemplateLiteral" && !node.expressions.length
    ? node.quasis[0].value.raw
    : undefined;

function jsRoutes(file: string, text: string, tree: t.File): Route[] {
  return (findAll(tree.program, (node) => isCall(node) && isMember(node.callee)) as t.CallExpression[]).flatMap(
    (call) => {
      const [chain, [first, second]] = [chainOf(call), call.arguments];
      const [verb, receiver] = [chain.at(-1)!, chain[chain[0] === "this" ? 1 : 0] ?? ""];
      const route = (method: string, path?: string): Route => ({
        file,
        line: lineOf((call.callee as t.MemberExpression).property),
        method: METHODS.includes(method) ? method : "*",
        path,
        isTop: receiver === "app" && !/basePath|prefix/.test(text) && /\.listen\(|\bserve\(/.test(text),
        source: text.slice((call.callee as t.MemberExpression).property.start!, call.end!),
      });
      if (verb === "route" && first?.type === "ObjectExpression") {
        const value = (key: RegExp) =>
          stringOf((first.properties.find((each) => key.test(keyOf(each) ?? "")) as t.ObjectProperty)?.value);
        return [route(value(/^method$/)?.toLowerCase() ?? "*", value(/^(?:url|path)$/))];
      }
      if (![...METHODS, "all", "?"].includes(verb) || CLIENT.test(receiver)) return [];
      let inner: t.Node = (call.callee as t.MemberExpression).object;
      while (isCall(inner) && isMember(inner.callee) && chainOf(inner).at(-1) !== "route") inner = inner.callee.object;
      if (isCall(inner) && chainOf(inner).at(-1) === "route" && inner.arguments.length === 1) {
        return [route(verb, stringOf(inner.arguments[0]))];
      }
      const isRoute = ROUTER.test(receiver) || (stringOf(first)?.[0] === "/" && isFunction(call.arguments.at(-1)));
      return second && isRoute ? [route(verb, stringOf(first))] : [];
    },
  );
}

async function pythonRoutes(repo: Repo, file: string): Promise<Route[]> {
  const module = await repo.py(file);
  return (module ? nodesIn(module, ["call"]) : []).flatMap((call) => {
    const names = namesOf(call);
    const [verb, items] = [names.at(-1)!, fieldOf(call, "arguments")!.children];
    const isDecorator = call.parent!.type === "decorator" && [...METHODS, "route", "api_route"].includes(verb);
    if (!isDecorator && !/^add_(?:url_rule|resource|(?:api_)?route)$/.test(verb)) return [];
    const path = items.map(({ text }) => /^(?:(?:path|rule)=)?(["'])(\/.*|)\1$/.exec(text)?.[2]).find((each) =>
      each !== undefined
    );
    const listed = items.find(({ text }) => text.startsWith("methods"))?.text.toLowerCase();
    const isOnFunction = isDecorator && fieldOf(call.parent!.parent, "definition")?.type === "function_definition";
    const named = METHODS.includes(verb)
      ? [verb]
      : METHODS.filter((method) => listed ? listed.includes(method) : isOnFunction && method === "get");
    const source = isDecorator ? call.parent!.parent!.text : call.text;
    return (named.length ? named : ["*"]).map((method) => ({
      file,
      line: call.line,
      method,
      path,
      isTop: names[0] === "app",
      source,
    }));
  });
}

export function routesIn(repo: Repo, files: string[]): Promise<Route[]> {
  return repo.each(files, (file, text) => {
    if (isIn("py", file)) {
      return /@[\w.]+\.(?:get|post|put|patch|delete|\w*route)\(|\.add_\w*(?:rule|resource|route)\(/.test(text)
        ? pythonRoutes(repo, file)
        : [];
    }
    const mayRoute =
      /\.(?:get|post|put|patch|delete|all|route)\(\s*["'`]\/|(?:app|outer|fastify|server)(?:\[|\.(?:get|post|put|patch|delete|route)\()/
        .test(text);
    const tree = mayRoute ? repo.js(file) : undefined;
    return tree ? jsRoutes(file, text, tree) : [];
  });
}
