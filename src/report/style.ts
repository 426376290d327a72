import { PALETTE } from "./markup.ts";
import { STAGE_HEIGHT } from "./provenance.ts";

const colours = Object.entries(PALETTE);
const variables = (scheme: 0 | 1): string =>
  colours.map(([name, values]) => `--${name}: ${values[scheme]};`).join(" ");
const swaps = colours.map(
  ([name, [onPaper]]) =>
    `[fill="${onPaper}"] { fill: var(--${name}) } [stroke="${onPaper}"] { stroke: var(--${name}) }`,
);

export const STYLE = `
:root { color-scheme: light dark; ${variables(0)} }
@media screen and (prefers-color-scheme: dark) { :root { ${variables(1)} } }
${swaps.join("\n")}

* { box-sizing: border-box; margin: 0 }
[hidden] { display: none !important }
body {
  max-width: 992px; margin: 0 auto; padding: 64px 32px; background: var(--paper); color: var(--ink);
  font: 15px/1.5 Inter, system-ui, -apple-system, "Segoe UI", Roboto, Helvetica, Arial, sans-serif;
  overflow-wrap: anywhere; -webkit-text-size-adjust: 100%;
}
b, strong, h1, h2, h3, h4 { font-weight: 600 }
a { color: var(--accent); text-decoration-thickness: 1px; text-underline-offset: 3px }
button { padding: 0; border: 0; background: none; color: inherit; font: inherit; cursor: pointer }
code, .digest { font-family: ui-monospace, "SF Mono", Menlo, Consolas, "Liberation Mono", monospace; font-size: 0.92em }
small { display: block; font-size: 13px; color: var(--muted) }
:focus-visible, .drop:has(:focus-visible) { outline: 2px solid var(--accent); outline-offset: 3px; border-radius: 3px }
.quiet { color: var(--muted) }
.spoken { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%) }
.digest { padding: 3px 6px; border-radius: 4px; background: var(--wash); color: var(--muted); font-size: 12.5px; white-space: nowrap; cursor: copy }
.digest:hover { background: var(--tint); color: var(--ink) }
.digest.whole { white-space: normal; user-select: all }

h1, .title { font-size: 34px; line-height: 1.15; letter-spacing: -0.02em }
.title { font-size: 26px }
.status { display: flex; gap: 12px; align-items: center; margin-bottom: 12px; color: var(--accent) }
.status b { font-size: 12px; letter-spacing: 0.08em; text-transform: uppercase }
.status.censored, .status.unchecked, .left-out b { color: var(--alert) }
.facts { margin-top: 8px; color: var(--muted) }
.facts span { display: inline-block }
.verdict { max-width: 30em; margin: 36px 0 32px; font-size: 24px; line-height: 1.35; letter-spacing: -0.01em; text-wrap: pretty }
.key-figures, .censor, .other-facts { display: grid; grid-template-columns: repeat(3, 1fr); gap: 20px 48px }
dt { font-size: 13px; font-weight: 600 }
.key-figures dd, .other-facts dd { font-size: 13px; color: var(--muted) }
.key-figures .value { margin-bottom: 2px; font-size: 30px; line-height: 1.3; letter-spacing: -0.02em; color: var(--ink) }
.value strong { font-weight: inherit }
.censor dd, dd:not(.value) + dd { margin-top: 4px }
.other-facts { grid-template-columns: repeat(auto-fit, minmax(260px, 1fr)); margin-top: 24px }
.caveats { margin-top: 28px; padding: 0 0 0 14px; max-width: 52em; border-left: 2px solid var(--rule); list-style: none; font-size: 13px; color: var(--muted) }
.left-out { border-color: var(--alert) }
.caveats li + li { margin-top: 4px }

section { margin-top: 56px; padding-top: 16px; border-top: 1px solid var(--faint) }
section > h2, section > h3 { margin-bottom: 24px; font-size: 18px; letter-spacing: -0.01em }
.pair, .atlas { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 40px 48px; align-items: start }
.atlas { grid-column: 1 / -1; grid-template-columns: minmax(0, 7fr) minmax(0, 4fr) }
.leaderboard + figure { margin-top: 40px; max-width: 760px }
.leaderboard + figure > svg { width: auto; max-width: 100% }
.pair > :is([data-name="pairs"], [data-name="agents"]) { grid-column: 1 / -1 }
figcaption p + p { margin-top: 6px }
@media (min-width: 761px) {
  .pair > figure:first-child:nth-last-child(odd):has(> svg) { display: grid; grid-column: 1 / -1; grid-template-columns: subgrid; row-gap: 0 }
  .pair > figure:first-child:nth-last-child(odd):has(> svg) > * { grid-column: 1 }
  .pair > figure:first-child:nth-last-child(odd):has(> svg) > figcaption { grid-area: 2 / 2; margin-top: 26px; font-size: 14px }
}
figure > header { display: flex; gap: 4px; align-items: baseline; margin-bottom: 10px }
h4 { flex: 1; font-size: 15px }
.save { padding: 4px 0 4px 10px; font-size: 12px; color: var(--muted); text-decoration: none; white-space: nowrap }
.save:hover { color: var(--accent); text-decoration: underline }
figure > svg { display: block; width: 100%; max-width: 560px; height: auto; overflow: visible; color: var(--ink); font-family: inherit; font-size: 12.5px }
figcaption { margin-top: 12px; font-size: 13px; color: var(--muted) }
.scrubber { margin-top: 8px; font-size: 13px; color: var(--muted) }
.scrubber label { display: flex; gap: 12px; align-items: center; white-space: nowrap }
.scrubber input { flex: 1; height: 28px; accent-color: var(--accent) }
.scrubber output { display: block; height: 1.5em; overflow: hidden; color: var(--ink) }

table { width: 100%; border-collapse: collapse; font-size: 14px }
th, td { padding: 7px 0 7px 14px; border-bottom: 1px solid var(--rule); text-align: left; vertical-align: baseline }
th { padding-top: 2px; font-size: 12.5px; font-weight: 400; color: var(--muted) }
/* A cell is as wide as its longest word, so an id breaks only if it is wider than this limit. */
td { max-width: 20em; overflow-wrap: break-word }
th { overflow-wrap: normal }
@media screen { .atlas th { white-space: normal } .atlas td { max-width: 10em } }
tr:target, tr.chosen { background: var(--tint); scroll-margin: 30vh }
[data-name="edges"] tr:has(button) { cursor: pointer }
[data-name="edges"] button { max-width: 100%; color: var(--accent); text-align: left; text-decoration: underline; text-underline-offset: 3px }
th:first-child, td:first-child { padding-left: 0 }
.number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }
[data-name="metrics"] td { padding-block: 4px; font-size: 13px }
.number small { white-space: normal }
[data-name="gates"] td:not(:last-child), [data-name="agents"] th { white-space: nowrap }
.outcome { color: var(--muted) }
.passed { color: var(--ink) }
.passed::before { content: "✓ " / ""; color: var(--accent) }
.failed { color: var(--alert); font-weight: 600 }
.failed::before { content: "✕ " / "" }

.leaderboard + .leaderboard { margin-top: 40px }
[data-name^="table"] td:first-child { min-width: 9em }
[data-name="leaderboard"] :is(th, td):first-child { width: 80px; white-space: nowrap }
.leaderboard .reason { color: var(--alert) }
.leaderboard figcaption { max-width: 60em }
[data-name="leaderboard"] .extra { width: 160px }
summary { cursor: pointer }
.result { border-bottom: 1px solid var(--rule) }
.result > summary { display: flex; gap: 12px; padding: 10px 0; list-style: none }
.result > summary::before { content: "+" / ""; flex: 0 0 12px; color: var(--muted) }
.result[open] > summary::before { content: "−" / "" }
.result > summary > :last-child { margin-left: auto; white-space: nowrap; font-variant-numeric: tabular-nums }
.result > article { padding: 28px 0 56px }

.graph { display: flex; gap: 18px; max-width: 560px }
.graph svg { flex: none; fill: var(--paper); stroke: var(--muted); stroke-width: 1.5 }
.graph path { fill: none; stroke: var(--faint) }
.graph circle:last-child { fill: var(--accent); stroke: var(--accent) }
.graph ol { flex: 1; min-width: 0; padding: 0; list-style: none }
.graph li { position: relative; display: flex; gap: 12px; align-items: center; height: ${STAGE_HEIGHT}px; font-size: 14px }
.graph li > div { flex: 1; min-width: 0; max-height: 100%; overflow: hidden; line-height: 1.3 }
.aside { padding-top: 10px; font-size: 13px; color: var(--muted) }
.aside p + p { margin-top: 12px }
.objects { margin-top: 20px }
.objects > summary { font-size: 14px; color: var(--muted) }
.objects figure { margin-top: 16px }

.drop { position: relative; display: grid; place-items: center; min-height: 88px; padding: 16px; border: 1px dashed var(--faint); border-radius: 6px; color: var(--muted); text-align: center; cursor: pointer }
.drop:hover { background: var(--wash) }
.drop u { color: var(--accent); text-underline-offset: 3px }
#findings > div { margin-top: 24px; padding-left: 14px; border-left: 2px solid var(--faint); font-size: 14px; scroll-margin: 48px }
#findings > .intact { border-color: var(--accent) }
#findings > :is(.broken, .elsewhere) { border-color: var(--alert) }
#findings p:first-child { font-size: 15px; font-weight: 600 }
#findings :is(.broken, .elsewhere) p:first-child { color: var(--alert) }
#findings p:not(:first-child) { margin-top: 4px; color: var(--muted) }
#toast:not(:empty) { position: fixed; bottom: 24px; left: 50%; translate: -50%; padding: 8px 14px; border-radius: 6px; background: var(--ink); color: var(--paper); font-size: 13px; white-space: nowrap }
footer { margin-top: 72px; font-size: 13px; color: var(--muted) }

@media screen and (max-width: 760px) {
  body { padding: 32px 18px }
  h1, .title { font-size: 26px }
  .verdict { margin: 24px 0; font-size: 20px }
  .key-figures, .censor, .other-facts, .pair, .atlas { grid-template-columns: minmax(0, 1fr) }
  #check .pair { gap: 20px }
  .extra { display: none }
  td { overflow-wrap: anywhere }
  .leaderboard { overflow-x: auto }
  .leaderboard td { overflow-wrap: break-word }
  .result > summary .quiet { display: block }
}
@media screen and (max-width: 460px) {
  figure > svg { font-size: 14px }
  .atlas figure > svg { font-size: 18px }
  .graph { gap: 12px }
}
@page { margin: 16mm }
@media print {
  body { padding: 0; zoom: 0.78; print-color-adjust: exact }
  .save, .scrubber, #check, .objects, .on-screen, .result > summary::before { display: none }
  .result::details-content { content-visibility: visible }
  .result { border: 0; break-before: page }
  .result > summary { border-bottom: 1px solid var(--faint) }
  .result > article { padding-bottom: 0 }
  section { margin-top: 32px }
  section:has(> .result) { margin: 0; padding: 0; border: 0 }
  section:has(> .result) > h2 { display: none }
  h2, h3, figure > header { break-after: avoid }
  figcaption { break-before: avoid }
  figure:not([data-name="metrics"], .leaderboard *), tr, dl > div, .atlas:has(.graph) { break-inside: avoid }
  .pair:has(table), .atlas { display: block }
  :is(.pair:has(table), .atlas) > * + * { margin-top: 24px }
  [data-name="metrics"] small { display: inline; margin-left: 12px }
  th, td { padding-block: 4px }
  .graph { max-width: none }
  /* Paper has no clipboard. Only a table, which has no room, keeps its digests short. */
  .digest:not(td *) { font-size: 0 }
  .digest:not(td *)::after { content: attr(value); font-size: 12.5px }
}
`;
