/** A scroll container shows a shadow on each side that has hidden content. */
const SCROLL_SHADOWS = `linear-gradient(to right, #fff 40%, #fff0) left / 40px 100% local no-repeat,
  linear-gradient(to left, #fff 40%, #fff0) right / 40px 100% local no-repeat,
  linear-gradient(to right, #0005, #0000) left / 14px 100% scroll no-repeat,
  linear-gradient(to left, #0005, #0000) right / 14px 100% scroll no-repeat`;

export const STYLE = `
body { font: 15px/1.45 system-ui, sans-serif; color: #222; background: #fff; max-width: 62rem; margin: 1.2rem auto; padding: 0 1rem; overflow-wrap: break-word; }
h1 { font-size: 1.6rem; margin: 0; }
h2 { border-bottom: 1px solid #ccc; margin-top: 2.5rem; }
h3 { font-size: 1.05rem; margin: 2rem 0 .4rem; }
h3 code { font-weight: normal; color: #555; }
p { margin: .5rem 0; }
a { color: #00568a; }
pre { background: #f5f5f5; padding: .8rem; white-space: pre-wrap; overflow-wrap: anywhere; font-size: 13px; }
.aside, .caption, figcaption { color: #555; font-size: 13px; }
.caption { margin: 1rem 0 .2rem; }
.warning { background: #fdeee5; border-left: 4px solid #b03a00; padding: .3rem .6rem; }
.verdicts { list-style: none; padding: 0; margin: .6rem 0; }
.verdicts li { margin: .25rem 0; }
.verdicts .statement { color: inherit; text-decoration-color: #bbb; }
.verdict { padding: 0 .35em; border-radius: 3px; white-space: nowrap; }
.held { color: #00573f; background: #dff3ea; }
.contradicted { color: #962f00; background: #fde3d5; }
.undecided { color: #444; background: #e9e9e9; }
nav { border-top: 1px solid #ccc; margin-top: 1rem; }
nav h2 { border: 0; font-size: 1.05rem; margin: .6rem 0 0; }
nav ul { margin: .2rem 0; padding-left: 1.2rem; }
nav ul ul { columns: 17rem; font-size: 13px; }
.scroll { overflow-x: auto; background: ${SCROLL_SHADOWS}; }
table { border-spacing: 0; margin-bottom: .5rem; font-size: 13px; font-variant-numeric: tabular-nums; }
td, th { padding: .2rem .5rem; text-align: left; border-bottom: 1px solid #ddd; vertical-align: top; }
th { border-color: #222; vertical-align: bottom; }
.group { text-align: center; border-color: #aaa; }
.number { text-align: right; }
td.number { white-space: nowrap; }
.row-name, .merged-name { position: sticky; left: 0; background: #fff; }
.merged-name { display: none; }
figure { margin: 1rem 0; scroll-margin-top: 1rem; }
figure svg { display: block; height: auto; max-width: 100%; min-width: calc(.9 * var(--width)); mix-blend-mode: multiply; }
.live [aria-pressed] { cursor: pointer; }
.live [aria-pressed] * { pointer-events: all; }
.live:has([aria-pressed="true"]) [aria-pressed="false"] { opacity: .4; }
.button { font: 13px system-ui, sans-serif; color: #00568a; background: #fff; border: 1px solid #9bb8ca; border-radius: 4px; padding: .25rem .6rem; text-decoration: none; cursor: pointer; white-space: nowrap; }
.tip { position: fixed; z-index: 1; pointer-events: none; white-space: pre-line; font-size: 13px; max-width: min(24rem, 85vw); background: #fff; border: 1px solid #888; border-radius: 4px; padding: .3rem .5rem; box-shadow: 0 2px 6px #0003; }
@media screen {
  .drawn .still { display: none; }
}
@media (max-width: 600px) {
  body { font-size: 14px; line-height: 1.35; margin-top: .6rem; }
}
@media screen and (max-width: 700px) {
  .name-part { display: none; }
  .merged-name { display: table-cell; }
  .row-name, .merged-name { max-width: 40vw; }
  .scroll:has(+ .cue) :is(.row-name, .merged-name) { border-right: 1px solid #ddd; }
  .merged-name { min-width: 28vw; }
}
@page { size: A4; margin: 15mm; }
@media print {
  body { font-size: 10pt; max-width: none; margin: 0; padding: 0; }
  .button, .live, .tip, .cue, .hint { display: none; }
  .row-name { position: static; }
  td.number { white-space: normal; }
  .scroll { overflow: visible; background: none; }
  table, pre, .aside, .caption, figcaption { font-size: 8pt; }
  td, th { padding: .1rem .35rem; }
  td:not(.number), th { overflow-wrap: break-word; max-width: 75mm; }
  figure, tr { break-inside: avoid; }
  figure svg { min-width: 0; max-height: 245mm; mix-blend-mode: normal; }
  h2, h3, h3 + p, .caption { break-after: avoid; }
}
`;
