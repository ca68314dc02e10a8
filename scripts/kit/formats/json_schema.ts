/**
 * A schema as a JSON Schema, for editors and for models. Rules that only code can state are left out.
 *
 * ```ts
 * jsonSchemaOf(z.object({ score: whole(1, 5) }));
 * ```
 */
import type { Description, Schema } from "./schema.ts";

function formOf(node: Description): object {
  switch (node.kind) {
    case "unknown":
      return {};
    case "values":
      return { enum: node.values };
    case "optional":
      return converted(node.item);
    case "array":
      return { type: "array", items: converted(node.item) };
    case "union":
      return { anyOf: node.choices.map(converted) };
    case "record":
      return {
        type: "object",
        ...node.key.kind === "values" && { propertyNames: converted(node.key) },
        additionalProperties: converted(node.item),
      };
    case "object": {
      const entries = Object.entries(node.shape);
      const required = entries.filter(([, { kind }]) => kind !== "optional" && kind !== "unknown").map(([key]) => key);
      const properties = Object.fromEntries(entries.map(([key, item]) => [key, converted(item)]));
      return {
        type: "object",
        properties,
        ...required.length && { required },
        ...node.strict && { additionalProperties: false },
      };
    }
    default:
      return { type: node.kind };
  }
}

const converted = (node: Description): object =>
  Object.assign(formOf(node), ...(node.rules ?? []).map(({ json }) => json));

export function jsonSchemaOf(schema: Schema): object {
  return { $schema: "http://json-schema.org/draft-07/schema#", ...converted(schema) };
}
