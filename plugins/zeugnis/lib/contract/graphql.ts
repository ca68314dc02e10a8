/** GraphQL schemas against resolver maps (Apollo, Yoga, Mercurius) and Ariadne's decorators. */
import { bare, findAll, lineOf, type t } from "#kit/formats/js_ast.ts";
import { escapeRegExp } from "#kit/util/text.ts";
import type { Candidate } from "../audit/candidates.ts";
import { fieldOf, nodesIn } from "../languages/python.ts";
import type { Repo } from "../languages/repo.ts";
import { addTo, drift, type SourceLine } from "./drift.ts";
import { MAY_HOLD_SCHEMA, type ObjectType, typesIn } from "./graphql_schema.ts";
import { functionIn, keyOf, keysOf, parametersOf } from "./js_signature.ts";
import { isCode, servicesOf } from "./services.ts";
import { withoutCommentsAndStrings } from "./text.ts";
import { isIn } from "../languages/language.ts";

const SCHEMA_FILE = /\.(?:graphqls?|gql)$/;
const ROOT = /^(?:Query|Mutation|Subscription)$/;

interface Resolver extends SourceLine {
  type: string;
  /** Undefined for a spread or a computed key, which may stand for any. */
  field?: string;
  reads: string[];
}

function mapResolvers(file: string, tree: t.File): Resolver[] {
  const isMap = (node: t.Node) =>
    node.type === "ObjectExpression" && node.properties.some((each) => ROOT.test(keyOf(each) ?? ""));
  return (findAll(tree.program, isMap) as t.ObjectExpression[]).flatMap(({ properties }) =>
    properties.flatMap((property): Resolver[] => {
      const [type, value] = [keyOf(property), property.type === "ObjectProperty" ? bare(property.value) : undefined];
      if (!type) return [];
      if (value?.type !== "ObjectExpression") return [{ file, line: lineOf(property), type, reads: [] }];
      return value.properties.map((member) => {
        const fn = functionIn(member);
        const given = fn && parametersOf(fn)[1];
        const members = given?.name
          ? findAll(
            fn!.body,
            (node) =>
              node.type === "MemberExpression" && (node.object as t.Identifier).name === given.name && !node.computed,
            true,
          )
          : [];
        const reads = keysOf(given?.pattern) ??
          members.map((node) => ((node as t.MemberExpression).property as t.Identifier).name);
        return {
          file,
          line: lineOf(member),
          type,
          field: keyOf(member),
          reads: [...new Set(reads)].filter((name) => !(name in {})),
        };
      });
    })
  );
}

async function decoratedResolvers(repo: Repo, file: string): Promise<Resolver[]> {
  const module = await repo.py(file);
  const owners = new Map((module ? nodesIn(module, ["assignment"]) : []).map((node) => {
    const made = /^(?:(Query|Mutation|Subscription)Type\(\)|ObjectType\(["'](\w+)["']\))$/.exec(
      fieldOf(node, "right")?.text ?? "",
    );
    return [fieldOf(node, "left")!.text, made?.[1] ?? made?.[2]];
  }));
  return (module ? nodesIn(module, ["call"]) : []).flatMap(({ text, line }) => {
    const [, owner, field] = /^(\w+)\.(?:set_)?field\(\s*["'](\w+)["']/.exec(text) ?? [];
    return owners.get(owner) ? [{ file, line, type: owners.get(owner)!, field, reads: [] }] : [];
  });
}

function typeDrift(
  repo: Repo,
  parts: ObjectType[],
  resolvers: Resolver[],
  schemas: string[],
  code: string[],
): Candidate[] {
  const { name } = parts[0];
  const fields = new Map(parts.flatMap((part) => [...part.fields]));
  // With nothing in common they belong to different schemas.
  if (parts.some(({ isOpen }) => isOpen) || !resolvers.some(({ field }) => fields.has(field ?? ""))) return [];
  const found = (
    title: string,
    declared: SourceLine,
    actual: SourceLine,
    recheck: () => boolean,
    at: "declared" | "actual",
  ): Candidate =>
    drift({ category: "schema-drift", severity: "High", title, anchor: title, declared, actual, recheck }, at);
  const isDeclared = (form: string): boolean =>
    schemas.some((file) =>
      new RegExp(`type ${name}\\b[^{}]*\\{[^}]*?\\b${form}`).test(repo.text(file)!.replace(/#.*/g, ""))
    );
  const strays = resolvers.flatMap((resolver) => {
    const { field, reads } = resolver;
    if (!field || field.startsWith("__")) return [];
    const declared = fields.get(field);
    if (!declared) {
      return found(
        `${name}.${field} has a resolver, but is not in the schema`,
        parts[0],
        resolver,
        () => !isDeclared(`(?<![(,] ?)${escapeRegExp(field)}\\s*[:(]`),
        "actual",
      );
    }
    const known = parts.flatMap((part) => part.fields.get(field)?.parameters ?? []);
    return reads.filter((read) => !known.includes(read)).map((read) =>
      found(
        `the resolver of ${name}.${field} reads the argument ${read}, which the schema does not declare`,
        declared,
        resolver,
        () => !isDeclared(`${field}\\s*\\([^)]*\\b${escapeRegExp(read)}\\s*:`),
        "actual",
      )
    );
  });
  if (!ROOT.test(name) || resolvers.some(({ field }) => !field)) return strays;
  const resolved = new Set(resolvers.map(({ field }) => field));
  const lineText = ({ file, line }: SourceLine): string => repo.text(file)!.split("\n")[line - 1];
  // A directive may resolve a field, and so may code in a form that we do not read.
  const unresolved = [...fields].filter(([field, place]) =>
    !resolved.has(field) && !/@(?!deprecated)/.test(lineText(place))
  );
  return [
    ...strays,
    ...unresolved.map(([field, place]) => {
      const isDefined = (file: string, text = repo.text(file) ?? ""): boolean =>
        text.includes(field) &&
        (isIn("py", file)
          ? new RegExp(`field\\(\\s*["']${field}["']`).test(text)
          : new RegExp(`(?:[{,]\\s*(?:async )?|(?:Query|Mutation|Subscription)\\.)${field}\\s*[:(,=]`).test(
            withoutCommentsAndStrings(text, "js"),
          ));
      return found(
        `${name}.${field} is in the schema, but has no resolver`,
        place,
        resolvers[0],
        () => !code.some((file) => isDefined(file)),
        "declared",
      );
    }),
  ];
}

export async function graphqlDrift(repo: Repo): Promise<Candidate[]> {
  const found: Candidate[] = [];
  for (const files of servicesOf(repo)) {
    const usesGraphql = (file: string): boolean =>
      SCHEMA_FILE.test(file) ||
      (/(?:package\.json|\.toml|requirements\.txt)$/.test(file) &&
        /graphql|apollo|ariadne|mercurius/.test(repo.text(file) ?? ""));
    // On a small diff, the rest of the service is read only if something points to GraphQL.
    const isPartial = repo.targets.length * 2 < repo.files.length;
    if (isPartial && !files.some(usesGraphql)) continue;
    const code = files.filter(isCode);
    const schemas = [
      ...files.filter((file) => SCHEMA_FILE.test(file)),
      ...code.filter((file) => MAY_HOLD_SCHEMA.test(repo.text(file) ?? "")),
    ];
    const [types, resolvers] = [new Map<string, ObjectType[]>(), new Map<string, Resolver[]>()];
    for (const file of schemas) for (const type of await typesIn(repo, file)) addTo(types, type.name, type);
    const all = await repo.each(types.size ? code : [], (file, text) => {
      if (isIn("py", file)) return text.includes("ariadne") ? decoratedResolvers(repo, file) : [];
      const tree = /\b(?:Query|Mutation|Subscription)["']?\s*[:,]/.test(text) ? repo.js(file) : undefined;
      return tree ? mapResolvers(file, tree) : [];
    });
    for (const resolver of all) addTo(resolvers, resolver.type, resolver);
    for (const [name, parts] of types) found.push(...typeDrift(repo, parts, resolvers.get(name) ?? [], schemas, code));
  }
  return found;
}
