/** The design tokens, and the styles that every page shares. */

export const PAGE_STYLE = `
:root {
  color-scheme: light dark;
  --back: #f7f7f5; --card: #ffffff; --ink: #1c2024; --soft: #555d66; --line: #d5d8dc; --accent: #0b5cad;
  --good: #17693a; --warn: #855400; --bad: #b3261e; --none: #555d66;
  --series-1: #0b5cad; --series-2: #b45309; --series-3: #6d3fb0; --series-4: #0f766e;
  --gap: 1rem; --round: 8px; --quick: 120ms;
}
@media (prefers-color-scheme: dark) {
  :root {
    --back: #14171a; --card: #1e2226; --ink: #e8eaed; --soft: #a8b0b9; --line: #3b424a; --accent: #80b8f5;
    --good: #6fd398; --warn: #f0be62; --bad: #ff9a91; --none: #a8b0b9;
    --series-1: #80b8f5; --series-2: #f5ab62; --series-3: #c2a3f5; --series-4: #5fd0c3;
  }
}
@media (prefers-reduced-motion: reduce) { :root { --quick: 0s; } }
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { margin: 0; background: var(--back); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
header, .frame { max-width: 76rem; margin: 0 auto; padding: var(--gap); }
header { display: flex; flex-wrap: wrap; gap: .5rem var(--gap); align-items: center; padding-bottom: 0; }
h1 { font-size: 1.3rem; margin: 0 auto 0 0; }
h2 { font-size: 1.05rem; margin: 0 0 .6rem; }
h3 { font-size: .95rem; margin: .9rem 0 .3rem; }
a { color: var(--accent); }
code, pre { font: .87em/1.45 ui-monospace, monospace; }
pre { white-space: pre-wrap; background: var(--back); padding: .6rem; border-radius: var(--round); margin: .4rem 0; }
button, input { font: inherit; color: inherit; background: var(--card); border: 1px solid var(--line); border-radius: var(--round); padding: .3rem .7rem; }
input { max-width: 100%; border-color: var(--soft); }
::placeholder { color: var(--soft); }
button { cursor: pointer; text-align: left; transition: border-color var(--quick); }
button:hover { border-color: var(--accent); }
button[aria-pressed=true], button[aria-expanded=true] { outline: 2px solid var(--accent); font-weight: 700; }
:focus-visible { outline: 3px solid var(--accent); outline-offset: 2px; }
.frame { display: flex; gap: var(--gap); align-items: flex-start; }
main { flex: 1; min-width: 0; }
.card, .verdict, #drawer, .tiles > div { background: var(--card); border: 1px solid var(--line); border-radius: var(--round); padding: var(--gap); margin: 0 0 var(--gap); }
.card > :last-child { margin-bottom: 0; }
#drawer h3 + p { margin-top: 0; }
.verdict { border-left: 6px solid var(--tone); font-size: 1.1rem; }
.verdict p { margin: .3rem 0 0; font-size: .95rem; color: var(--soft); }
#drawer { flex: 0 0 23rem; min-width: 0; position: sticky; top: var(--gap); max-height: calc(100vh - 2rem); overflow: auto; }
#close { float: right; margin-left: .5rem; }
.tiles { display: flex; flex-wrap: wrap; gap: .6rem; margin: 0 0 var(--gap); }
.tiles > div { flex: 1 1 8rem; display: grid; align-content: space-between; margin: 0; padding: .6rem var(--gap); }
.tiles dd { margin: 0; overflow-wrap: normal; font-size: 1.5rem; font-weight: 600; font-variant-numeric: tabular-nums; }
dt, .soft { color: var(--soft); }
.good { --tone: var(--good); } .warn { --tone: var(--warn); } .bad { --tone: var(--bad); } .none { --tone: var(--none); }
.series-1 { --tone: var(--series-1); } .series-2 { --tone: var(--series-2); }
.series-3 { --tone: var(--series-3); } .series-4 { --tone: var(--series-4); }
.badge { color: var(--tone); font-weight: 600; white-space: nowrap; }
.fill { background: var(--tone); }
.fill.series-2, .fill.bad { background-image: repeating-linear-gradient(45deg, transparent 0 4px, #fff6 4px 6px); }
.fill.series-3, .fill.warn { background-image: repeating-linear-gradient(0deg, transparent 0 4px, #fff6 4px 6px); }
.fill.series-4, .fill.none { background-image: repeating-linear-gradient(90deg, transparent 0 4px, #fff6 4px 6px); }
.legend { display: flex; flex-wrap: wrap; gap: .2rem 1.2rem; list-style: none; padding: 0; margin: 0 0 .8rem; }
.legend .fill { display: inline-block; width: 1em; height: 1em; margin-right: .4em; vertical-align: -.15em; border-radius: 3px; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; overflow-wrap: normal; }
th, td { text-align: left; vertical-align: top; padding: .35rem .8rem .35rem 0; border-bottom: 1px solid var(--line); }
details { border-top: 1px solid var(--line); padding: .45rem 0; }
summary { cursor: pointer; }
@media (max-width: 36rem) {
  #search { flex: 1 1 100%; }
  #found { order: 1; }
  #found:empty { position: absolute; }
}
@media (max-width: 56rem) {
  #drawer { position: fixed; inset: auto 0 0; z-index: 2; margin: 0; max-height: 55vh; box-shadow: 0 -4px 16px #0005; }
}
`;
