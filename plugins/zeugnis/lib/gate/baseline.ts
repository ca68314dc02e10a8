/** The findings that a project has decided to live with for now. The list can only shrink. */
import { parseDocument } from "#kit/formats/json_documents.ts";
import { filled, type Infer, validate, z } from "#kit/formats/schema.ts";
import { readText, replaceFile } from "#kit/fs/files.ts";
import { isInside } from "#kit/fs/real_path.ts";
import { messageOf, Unreadable } from "#kit/util/errors.ts";
import { relative } from "#kit/util/path.ts";
import { type Finding, locationOf } from "../findings/findings.ts";
import { type Change, textsAtStart } from "./change.ts";

const schema = z.object({ version: z.literal(1), entries: z.array(z.looseObject({ id: filled(), file: filled() })) });

export type Entry = Infer<typeof schema>["entries"][number];

function entriesIn(text: string | undefined, file: string): Entry[] | undefined {
  const document = text === undefined ? undefined : parseDocument(text, file);
  try {
    return document === undefined ? undefined : validate(schema, document).entries;
  } catch (error) {
    throw new Unreadable(`${file}: ${messageOf(error)}`);
  }
}

export const readBaseline = (file: string): Entry[] | undefined => entriesIn(readText(file), file);

/** Those that a change has added. They excuse nothing, unless the change brings the first baseline. */
export function addedEntries(root: string, file: string, entries: Entry[], change: Change): Entry[] {
  const path = relative(root, file);
  const before = isInside(file, root)
    ? entriesIn(textsAtStart(root, change, [path]).get(path), `${path} at the base`)
    : undefined;
  return before ? entries.filter(({ id }) => !before.some((each) => each.id === id)) : [];
}

export const entryOf = ({ id, evidence, category }: Finding): Entry => ({
  id,
  file: locationOf(evidence).file,
  category,
});

export function writeBaseline(file: string, entries: Entry[]): void {
  replaceFile(
    file,
    `${
      JSON.stringify(
        {
          version: 1,
          entries: entries.toSorted((a, b) => `${a.file} ${a.id}` < `${b.file} ${b.id}` ? -1 : 1),
        },
        null,
        2,
      )
    }\n`,
  );
}
