// The transcription assistant: the selected shape in other words, and what it may say.

import { get } from "./api.js";
import { crop, hitLink, strength } from "./card.js";
import { button, fill, h, pageName, percent, problem } from "./dom.js";
import { change, link, searchState, state } from "./state.js";
import { threshold } from "./threshold.js";

export const example = (key, box) => `like:${key}@${box.join()}`;
export const DEFAULT_LIKENESS = 0.1;

const slider = threshold((alike) => change({ alike }, { replace: true }));
const examples = h("div.chosen");
const guesses = h("div.guesses");
const matches = h("ol.matches");
const everywhere = h("a.button", {}, "Show all as a search");
export const element = h(
  "section.assistant",
  { "aria-label": "Transcription assistant" },
  h("div.row", {}, h("h2", {}, "The same shape"), button("Close", () => change({ like: "", alike: "" }))),
  examples,
  guesses,
  slider.element,
  matches,
  everywhere,
);

const terms = () => state().like.split(" ");
const parts = (term) => term.match(/^(-?)like:(.+)@(.+)$/).slice(1);

function covers(term, { page_key, match_box: [x, y, width, height] }) {
  const [left, top, across, down] = parts(term)[2].split(",").map(Number);
  const [dx, dy] = [x + width / 2 - left, y + height / 2 - top];
  return parts(term)[1] === page_key && dx >= 0 && dx <= across && dy >= 0 && dy <= down;
}

function chosen(term, snapped) {
  const [minus, page_key, place] = parts(term);
  const box = snapped ?? place.split(",").map(Number);
  const rest = terms().filter((other) => other !== term);
  const label = minus ? "Remove this counter-example" : "Remove this example";
  const like = rest.some((other) => !other.startsWith("-")) ? rest.join(" ") : "";
  const picture = crop({ page_key, match_box: [0, 0, 0, 0], turns: 0 }, box);
  return button(picture, () => change({ like }), { title: label, "aria-label": label, className: minus ? "unlike" : "like" });
}

function match(hit) {
  const term = example(hit.page_key, hit.match_box);
  const add = (sign) => () => change({ like: [...terms().filter((other) => !other.endsWith(term)), sign + term].join(" ") });
  const { like, alike } = state();
  return h(
    "li",
    {},
    h("a", { href: hitLink(hit, { ...searchState(), like, alike }), title: pageName(hit) }, crop(hit, hit.box)),
    h(
      "div.row",
      {},
      h("span.reading", { dir: "auto" }, hit.text),
      strength(hit),
      button("+", add(""), { title: "This is the same: add it as an example", "aria-label": "Add as an example" }),
      button("−", add("-"), { title: "This is different: push it away", "aria-label": "Add as a counter-example" }),
    ),
  );
}

// Returns the boxes that the examples on `page` snapped to.
export async function show({ like, alike = DEFAULT_LIKENESS, page }, signal) {
  try {
    const [found, help] = await Promise.all([
      get("search", { q: like, min_score: alike, limit: 40 }, signal),
      get("assistant", { q: like }, signal),
    ]);
    const wanted = terms().filter((term) => !term.startsWith("-"));
    fill(examples, terms().map((term) => chosen(term, help.boxes[wanted.indexOf(term)])));
    fill(
      guesses,
      help.readings.length > 0 && h("span.quiet", {}, "It may read"),
      help.readings
        .filter(({ probability }, rank) => !rank || probability >= 0.03)
        .map(({ text, probability }) => h("span.guess", {}, h("b", {}, text), percent(probability))),
    );
    slider.show(alike, found.histogram);
    const others = found.hits.filter((hit) => !wanted.some((term) => covers(term, hit)));
    fill(matches, others.length ? others.map(match) : h("li.quiet", {}, "Nothing is that alike. Try a lower strength."));
    everywhere.href = link({ q: like, min: alike }, {});
    return help.boxes.filter((_, k) => parts(wanted[k])[1] === page);
  } catch (error) {
    if (signal.aborted) return [];
    fill(examples);
    fill(guesses);
    fill(matches, h("li", {}, problem(error)));
    return [];
  }
}
