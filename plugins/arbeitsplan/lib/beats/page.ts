/** The beat graph: who produces each marker, who waits for it, and what is refused. */
import {
  badge,
  card,
  legend,
  type Markup,
  markup,
  opens,
  page,
  type Part,
  tiles,
  type Tone,
  verdict,
} from "#kit/report/page.ts";
import { plural } from "#kit/util/text.ts";
import type { Spec } from "../spec/spec.ts";
import { type Beat, type Ordering, proofOf, qualified } from "./beats.ts";
import type { Plugin } from "./files.ts";

const LOOKS = {
  enforced: ["good", "enforced"],
  planned: ["warn", "would be enforced"],
  refused: ["bad", "refused"],
  dropped: ["none", "dropped"],
} satisfies Record<string, [Tone, string]>;

type Standing = keyof typeof LOOKS;

const STYLE = `
.row { display: grid; grid-template-columns: minmax(0, 1fr) minmax(0, 1fr) minmax(0, 1.4fr); align-items: center; padding: .5rem 0; border-top: 1px solid var(--line); }
.link { display: flex; align-items: center; margin: .2rem 0; }
.link::before { content: ""; flex: 0 0 1.6rem; border-top: 2px solid var(--tone, var(--soft)); }
.link.bad::before, .link.warn::before, .link.none::before { border-top-style: dashed; }
.link > *, .step { flex: 1; min-width: 0; }
.link button { border-color: var(--tone, var(--line)); }
.step { background: var(--back); border-radius: var(--round); padding: .3rem .7rem; }
.heads { border: 0; color: var(--soft); padding: 0; } .heads > * + * { padding-left: 1.6rem; }
@media (max-width: 40rem) { .row { grid-template-columns: minmax(0, 1fr); } .row > :last-child { margin-left: 1.6rem; } .heads { display: none; } }
`;

interface Row {
  marker: string;
  producer: string;
  about: Part;
}

function rowsOf(plugins: Plugin[], orderings: Ordering[], spec?: Spec): Row[] {
  const declared = plugins.flatMap((plugin) =>
    (plugin.produces ?? []).map((product): Row => {
      const proof = proofOf(product, plugin);
      const shown = "path" in proof
        ? markup`Its evidence is <code>${proof.path}</code>.`
        : `Nothing can wait for it, as ${proof.why}.`;
      return {
        marker: product.marker,
        producer: qualified(plugin.plugin, product.after),
        about: markup`<p>${product.meaning}</p><p>${shown}</p>`,
      };
    })
  );
  const ofRun = (spec?.phases ?? []).map(({ id, marker }): Row => ({
    marker,
    producer: `phase ${id}`,
    about: markup`<p>The run writes it when its phase ${id} closes.</p>`,
  }));
  const known = [...declared, ...ofRun];
  const unknown = orderings.map(({ marker, producer }): Row => ({
    marker,
    producer,
    about: markup`<p>Nothing produces it.</p>`,
  }));
  const key = ({ producer, marker }: Row): string => `${producer}\0${marker}`;
  return [...new Map([...known, ...unknown, ...known].map((row) => [key(row), row])).values()];
}

/** `declared` are the beats that takt's declaration holds at this moment. */
export function beatsPage(plugins: Plugin[], orderings: Ordering[], declared: Beat[], spec?: Spec): string {
  const standingOf = (each: Ordering): Standing =>
    each.outcome !== "beat" ? each.outcome : declared.includes(each.beat) ? "enforced" : "planned";
  const count = (standing: Standing): number => orderings.filter((each) => standingOf(each) === standing).length;
  const panels: Record<string, Part> = {};
  const consumer = (ordering: Ordering): Markup => {
    const id = `ordering-${orderings.indexOf(ordering)}`;
    const [tone, word] = LOOKS[standingOf(ordering)];
    const why = ordering.outcome === "beat"
      ? markup`It ${
        standingOf(ordering) === "enforced" ? "is" : "would be"
      } denied until <code>${ordering.beat.require}</code> is there. ${ordering.beat.reason}`
      : `No beat is made: ${ordering.why}.`;
    panels[id] = markup`<h2>${ordering.consumer} after ${ordering.marker}</h2><p>${badge(tone, word)}</p><p>${why}</p>`;
    return markup`<div class="link ${tone}"><button type="button" ${opens(id)}>${ordering.consumer} ${
      badge(tone, word)
    }</button></div>`;
  };
  const rows = rowsOf(plugins, orderings, spec).map(({ marker, producer, about }, index) => {
    const waiting = orderings.filter((each) => each.marker === marker && each.producer === producer).map(consumer);
    panels[`marker-${index}`] = markup`<h2>${marker}</h2>${about}`;
    const middle = markup`<div class="link"><button type="button" ${
      opens(`marker-${index}`)
    }><code>${marker}</code></button></div>`;
    const right = waiting.length
      ? waiting
      : markup`<div class="link none"><span class="soft">&nbsp;nothing waits for it</span></div>`;
    return markup`<div class="row" data-searchable><div class="step">${producer}</div>${middle}<div>${right}</div></div>`;
  });
  const words = orderings.length
    ? `${count("enforced") + count("planned")} of ${orderings.length} orderings compile into beats.`
    : "Nothing asks for an order, so no beat compiles.";
  const body = [
    verdict(
      count("refused") || count("planned") ? "warn" : count("enforced") ? "good" : "none",
      words,
      count("planned") > 0 &&
        `takt does not enforce ${
          count("enforced") ? `${count("planned")} of them` : "them"
        } yet: emit_beats --write puts them into its declaration.`,
      count("refused") > 0 && "takt will not keep a refused order. Select one to see why.",
    ),
    tiles([
      ["Orderings", orderings.length],
      ["Enforced", count("enforced")],
      ["Would be enforced", count("planned")],
      ["Refused", count("refused")],
      ["Dropped", count("dropped")],
    ]),
    card(
      "Who waits for whom",
      markup`<p class="soft">${plural(rows.length, "marker")}, from ${plural(plugins.length, "plugin")}${
        spec && ` and the run ${spec.runId}`
      }</p>`,
      legend([
        [badge(...LOOKS.enforced), " a beat denies it until then"],
        [badge(...LOOKS.planned), " once it is written"],
        [badge(...LOOKS.refused), " asked for, and not made"],
        [badge(...LOOKS.dropped), " no beat is needed"],
      ]),
      markup`<div class="row heads"><div>Producer</div><div>Marker</div><div>Consumers</div></div>`,
      rows,
    ),
  ];
  return page({
    title: "Beat graph",
    views: [{ id: "beats", label: "Beats", body }],
    panels,
    search: "Find a step or marker",
    style: STYLE,
  });
}
