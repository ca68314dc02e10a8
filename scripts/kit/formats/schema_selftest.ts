import assert from "node:assert/strict";
import { selftest } from "../testing/selftest.ts";
import { filled, fits, oneOrMany, type Schema, validate, z } from "./schema.ts";
import { toZod } from "./zod_schema.ts";

const LEAVES: Schema[] = [
  z.string(),
  z.number(),
  z.boolean(),
  z.unknown(),
  z.literal(1),
  z.enum(["a", "b"]),
  filled(),
  oneOrMany(),
];
const WRAPPERS: ((item: Schema) => Schema)[] = [
  z.optional,
  z.array,
  (item) => z.record(filled(), item),
  (item) => z.union([item, z.number()]),
  (item) => z.object({ a: z.optional(item) }),
  (item) => z.strictObject({ a: z.optional(item), b: z.string() }),
];
const ATOMS: unknown[] = [undefined, null, "", " ", "a", 0, 1, NaN, true, [], {}];

const wrapped = (schemas: Schema[]): Schema[] => WRAPPERS.flatMap((wrap) => schemas.map((schema) => wrap(schema)));
const nested = (values: unknown[]): unknown[] =>
  values.flatMap((a) => [[a], [a, 1], { a }, { a, b: "x" }, { a, b: "x", c: 1 }, { "": a }]);

const settings = z.strictObject({
  mode: z.optional(z.enum(["blocking", "ask"])),
  paths: z.optional(z.array(z.string())),
});

selftest(import.meta, {
  "the quick check and zod agree on every schema and value to depth two": () => {
    const values = [...ATOMS, ...nested(ATOMS), ...nested(nested(ATOMS))];
    for (const schema of [...LEAVES, ...wrapped(LEAVES), ...wrapped(wrapped(LEAVES))]) {
      const real = toZod(schema);
      const wrong = values.findIndex((value) => fits(schema, value) !== real.safeParse(value).success);
      assert.equal(wrong, -1, `${JSON.stringify(schema)} on ${JSON.stringify(values[wrong])}`);
    }
  },
  "a misspelt key names the nearest": () =>
    assert.throws(() => validate(settings, { mdoe: "ask" }), /unknown key "mdoe"; did you mean "mode"/),
  "a misspelt value names the nearest": () =>
    assert.throws(() => validate(settings, { mode: "Block" }), /mode: .*did you mean "blocking"/),
  "a wrong type names its place": () =>
    assert.throws(() => validate(settings, { paths: ["a", 1] }), /paths\.1: expected string, found number/),
});
