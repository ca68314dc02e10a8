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
import { type Ordering, proofOf, qualified } from "./beats.ts";
import type { Plugin } from "./files.ts";

const LOOKS: Record<Ordering["outcome"], [Tone, string]> = {
  beat: ["good", "enforced"],
  refused: ["bad", "refused"],
  dropped: ["none", "dropped"],
};

const STYLE = `
.row { display: grid; grid-template-columns: minmax(0, 1fr) minmax(0, 1fr) minmax(0, 1.4fr); align-items: center; padding: .5rem 0; border-top: 1px solid var(--line); }
.link { display: flex; align-items: center; margin: .2rem 0; }
.link::before { content: ""; flex: 0 0 1.6rem; border-top: 2px solid var(--tone, var(--soft)); }
.link.bad::before, .link.none::before { border-top-style: dashed; }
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

function rowsOf(plugins: Plugin[], orderings: Ordering[]): Row[] {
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
  const asked = orderings.map(({ marker, producer }): Row => ({
    marker,
    producer,
    about: markup`<p>${
      producer.startsWith("phase ") ? `The run writes it when its ${producer} closes.` : "No plugin declares it."
    }</p>`,
  }));
  const key = ({ producer, marker }: Row): string => `${producer}\0${marker}`;
  return [...new Map([...asked, ...declared].map((row) => [key(row), row])).values()];
}

export function beatsPage(plugins: Plugin[], orderings: Ordering[]): string {
  const count = (outcome: Ordering["outcome"]): number => orderings.filter((each) => each.outcome === outcome).length;
  const panels: Record<string, Part> = {};
  const consumer = (ordering: Ordering): Markup => {
    const id = `ordering-${orderings.indexOf(ordering)}`;
    const [tone, word] = LOOKS[ordering.outcome];
    const why = ordering.outcome === "beat"
      ? markup`It is denied until <code>${ordering.beat.require}</code> is there. ${ordering.beat.reason}`
      : `No beat is made: ${ordering.why}.`;
    panels[id] = markup`<h2>${ordering.consumer} after ${ordering.marker}</h2><p>${badge(tone, word)}</p><p>${why}</p>`;
    return markup`<div class="link ${tone}"><button type="button" ${opens(id)}>${ordering.consumer} ${
      badge(tone, word)
    }</button></div>`;
  };
  const rows = rowsOf(plugins, orderings).map(({ marker, producer, about }, index) => {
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
    ? `${count("beat")} of ${orderings.length} orderings compile into beats.`
    : "Nothing asks for an order, so no beat compiles.";
  const body = [
    verdict(
      count("refused") ? "warn" : count("beat") ? "good" : "none",
      words,
      count("refused") > 0 && "takt will not keep a refused order. Select one to see why.",
    ),
    tiles([["Plugins", plugins.length], ["Markers", rows.length], ["Enforced", count("beat")], [
      "Refused",
      count("refused"),
    ]]),
    card(
      "Who waits for whom",
      legend([[badge(...LOOKS.beat), " a beat denies it until then"], [
        badge(...LOOKS.refused),
        " asked for, and not made",
      ], [badge(...LOOKS.dropped), " not needed"]]),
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
