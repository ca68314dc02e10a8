/** A schema as plain data. */

/** A further condition on a value that has the right form. */
export interface Rule<T = unknown> {
  test(value: T): unknown;
  error: string;
  /** The same in JSON Schema's words. */
  json?: object;
}

type Kind =
  | { kind: "string" | "number" | "boolean" | "unknown" }
  | { kind: "values"; values: readonly (string | number | null)[] }
  | { kind: "optional"; item: Description }
  | { kind: "array"; item: Description }
  | { kind: "record"; key: Description; item: Description }
  | { kind: "union"; choices: readonly Description[]; error?: string }
  | { kind: "object"; shape: Record<string, Description>; strict?: boolean };

export type Description = Kind & { rules?: Rule[] };
