/** Shows which beats are open, and writes plain markers. */
import { command, type Context, JSON_OPTION, runScriptIfMain } from "#kit/cli/command.ts";
import { unknownName } from "#kit/util/did_you_mean.ts";
import { Refusal, UsageError } from "#kit/util/errors.ts";
import { relative } from "#kit/util/path.ts";
import { printable, shellLine } from "#kit/util/quote.ts";
import { DECLARATION, type Declaration, markerPlace, stepOf } from "../lib/declaration.ts";
import { isDisabled, nearestSite, treeOf } from "../lib/find_declarations.ts";
import { inTakt, obstacle, producersOf, remedy, writeMarker } from "../lib/markers.ts";

function status(declaration: Declaration, here: string, context: Context): void {
  const beats = declaration.beats.map((beat) => {
    const why = obstacle(declaration, beat, here);
    return {
      id: beat.id,
      open: !why,
      gates: [...beat.paths, ...beat.skills, ...beat.commands],
      why: why ?? `${relative(declaration.root, beat.place)} is there${beat.freshAgainst.length ? " and fresh" : ""}`,
      next: why && remedy(declaration, beat, shellLine(["takt", "mark", beat.require])),
    };
  });
  const { runId } = declaration;
  const disabled = isDisabled(context);
  context.report(
    { version: 1, runId, disabled, beats },
    [
      ...disabled ? ["TAKT_DISABLE_GUARD=1 is set, so no beat is enforced."] : [],
      ...runId ? [`Run ${runId}`] : [],
      ...beats.length ? [] : [`${DECLARATION} has no beats.`],
      ...beats.flatMap(({ id, open, gates, why, next }) => [
        `${open ? "open  " : "closed"}  ${id} (${gates.join(", ")}): ${why}`,
        ...next ? [`        ${next}`] : [],
      ]),
    ].map(printable),
  );
}

function mark(declaration: Declaration, name: string, here: string, { report }: Context): void {
  const { beats, root } = declaration;
  const places = [markerPlace(declaration, name), markerPlace(declaration, `.takt/${name}`)];
  const beat = places.flatMap((place) => beats.filter((each) => each.place === place))[0] ??
    beats.find(({ id }) => id === name);
  if (!beat) throw new Refusal(unknownName("marker", name, beats.map(({ require }) => require)));
  const step = stepOf(declaration, beat.place);
  const marker = relative(root, beat.place);
  if (step) {
    throw new Refusal(
      `${marker} is written when ${producersOf(step)} has ${
        step.evidence.path ? `left ${step.evidence.path}` : "succeeded"
      }`,
    );
  }
  const isDocument = !inTakt(declaration, beat.place) && (beat.requireKind === "file" || /\/|.\./.test(marker));
  if (isDocument || beat.requireKind === "dir") {
    throw new Refusal(`${marker} is no plain marker; do the work that produces it`);
  }
  writeMarker(declaration, beat.place, undefined, { tree: here });
  const why = obstacle(declaration, beat, here);
  if (why) throw new Refusal(`${marker} is written, but does not count: ${why}`);
  report({ version: 1, marker }, [printable(`Marked ${marker}.`)]);
}

export const script = command({
  summary: "`takt status` shows each beat, open or closed, and why. `takt mark <marker>` writes a plain marker.",
  operands: "[status|mark] [marker]",
  options: JSON_OPTION,
  run(context) {
    const [verb = "status", name] = context.operands;
    if (verb !== "status" && verb !== "mark") throw new UsageError(unknownName("verb", verb, ["status", "mark"]));
    if ((verb === "mark") !== (name !== undefined)) throw new UsageError(`${verb} takes ${name ? "no" : "a"} marker`);
    const declared = nearestSite(context.cwd);
    if (!declared && verb === "mark") throw new Refusal(`there is no ${DECLARATION} here`);
    if (!declared) return context.report({ version: 1, beats: [] }, [`There is no ${DECLARATION}, so takt is inert.`]);
    if (!declared.declaration) throw new Refusal(`${declared.problem} (until it is mended, an agent can only read)`);
    const here = treeOf(declared, context.cwd);
    if (verb === "mark") mark(declared.declaration, name, here, context);
    else status(declared.declaration, here, context);
  },
});

runScriptIfMain(import.meta, script);
