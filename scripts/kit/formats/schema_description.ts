/** A schema as plain data. */

export interface Rule {
  test(value: unknown): boolean;
  error: string;
  /** The same in JSON Schema's words. */
  json?: object;
}

type Kind =
  | { kind: "string" | "number" | "boolean" | "unknown" }
  | { kind: "values"; values: (string | number | null)[] }
  | { kind: "optional" | "array"; item: Description }
  | { kind: "record"; key: Description; item: Description }
  | { kind: "union"; choices: Description[]; error?: string }
  | { kind: "object"; shape: Record<string, Description>; strict?: boolean };

export type Description = Kind & { rules?: Rule[] };
