// What can be done with the chosen hit or word, and how to cite it.

import { alternatives } from "./alternatives.js";
import { server } from "./api.js";
import { example } from "./assistant.js";
import { strength } from "./card.js";
import { button, fill, h } from "./dom.js";
import { verdictOn } from "./notebook.js";
import { correct, noteButtons } from "./notes.js";
import { change } from "./state.js";
import { copy } from "./toast.js";

const MOST_ALTERNATIVES = 3;

let chosen;
// The buttons stay the same from hit to hit, so that the one with the focus can be pressed again after N.
let buttons;

const about = h("span.row");
const notes = h("span.row.verdicts");
const fix = button("Correct", () => correct(chosen));
const alike = button("Find alike", () => change({ like: example(chosen.page_key, chosen.match_box ?? chosen.box) }), {
  title: "Find the same shape elsewhere",
});
const citation = h("cite");
const cite = h(
  "div.row.citation",
  {},
  citation,
  button("Copy citation", () => copy(citation.textContent, "Citation copied.")),
);
export const element = h("div.hit-bar", { hidden: true }, h("div.row.choices", {}, about, notes, fix, alike), cite);

export function show({ hit, word }, page) {
  chosen = hit ?? word;
  element.hidden = !chosen;
  if (!chosen) return;
  const verdict = hit && verdictOn(hit);
  const reading = h("span.reading", { dir: "auto" }, verdict?.kind === "corrected" ? verdict.text : chosen.text);
  if (hit) fill(about, reading, strength(verdict?.kind === "confirmed" ? { score: 1 } : hit));
  else fill(about, reading, alternatives(word).slice(0, MOST_ALTERNATIVES));
  if (hit && buttons) buttons.show(hit);
  else if (hit) {
    buttons = noteButtons(hit);
    fill(notes, buttons);
  }
  notes.hidden = !hit;
  fix.hidden = Boolean(hit) || !server.writable;
  citation.title = citation.textContent = hit?.citation ?? page.citation ?? "";
  cite.hidden = !citation.textContent;
}
