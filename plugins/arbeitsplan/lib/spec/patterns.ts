/** The machine-readable index in `references/patterns.md`. */
import { parse } from "#kit/formats/jsonc.ts";
import { filled, type Infer, validate, z } from "#kit/formats/schema.ts";
import { readText } from "#kit/fs/files.ts";
import { unitFolder } from "#kit/process/entry_point.ts";
import { messageOf, Refusal } from "#kit/util/errors.ts";
import { join } from "#kit/util/path.ts";

const indexSchema = z.object({
  version: z.literal(1),
  accepted: z.array(z.object({ id: filled() })),
  refused: z.array(z.object({ id: filled(), why: filled(), instead: filled() })),
});

export type Patterns = Infer<typeof indexSchema>;

export function readPatterns(file = join(unitFolder(import.meta), "references/patterns.md")): Patterns {
  try {
    const block = /^```json\r?\n([^]*?)^```/m.exec(readText(file) ?? "")?.[1];
    if (block === undefined) throw new Error("it is missing, or has no json block");
    return validate(indexSchema, parse(block));
  } catch (error) {
    throw new Refusal(`${file}: ${messageOf(error)}`);
  }
}
