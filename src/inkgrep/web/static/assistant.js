// The transcription assistant: the selected shape in other words, and what it may say.

import { get, server } from "./api.js";
import { centre, contains, parseBox } from "./boxes.js";
import { crop, hitLink, strength, widestCrop } from "./card.js";
import { button, fill, h, loaded, once, pageName, percent, problem, sleep } from "./dom.js";
import { writes } from "./notebook.js";
import { change, link, searchState, state } from "./state.js";
import { threshold } from "./threshold.js";

export const example = (key, box) => `like:${key}@${box.join()}`;
export const DEFAULT_MIN_SCORE = 0.1;
// The matches that fill the panel are asked for first, since each further one has its line decoded.
const FIRST_MATCHES = 6;
const MOST_MATCHES = 40;
// Milliseconds for which the further requests wait for the first crops, at most, since all need the same cores.
const HEAD_START = 300;
// A suggestion after the first is shown if it is at least this likely.
const LEAST_LIKELY = 0.03;

const slider = threshold((alike) => change({ alike }, { replace: true }));
const examples = h("div.chosen");
const guesses = h("div.guesses", { "aria-live": "polite" });
const matches = h("ol.matches");
const everywhere = h("a.button", {}, "Show all as a search");
export const close = () => change({ like: "", alike: "" });
export const element = h(
  "section.assistant",
  { "aria-label": "Transcription assistant" },
  h("div.row", {}, h("h2", {}, "The same shape"), button("Close", close)),
  examples,
  guesses,
  slider.element,
  matches,
  everywhere,
);

// What the panel shows, or is asking for: the query, everything else that the answer depends on, and its promise.
let shown = {};
// By page key, the version and the turns that an example's crop needs, as its page or a match there has told them.
const pagesSeen = new Map();
const remember = (key, { page_version, turns }) => pagesSeen.set(key, { page_version, turns });

// The examples and counter-examples of a query.
function termsOf(like) {
  const terms = [...like.matchAll(/(-?)like:(\S+)@(\S+)/g)];
  return terms
    .map(([text, minus, page_key, box]) => ({ text, isWanted: !minus, page_key, box: parseBox(box) }))
    .filter(({ box }) => box);
}

// Each takes one click: a double click must not also act on whatever has moved under the pointer.
const signButton = (label, name, respond, title = name) => button(label, once(respond), { title, "aria-label": name });

function exampleChip(term, terms, box = term.box) {
  const rest = terms.filter((other) => other !== term);
  const like = rest.some(({ isWanted }) => isWanted) ? rest.map(({ text }) => text).join(" ") : "";
  const name = term.isWanted ? "Remove this example" : "Remove this counter-example";
  const picture = crop(
    { page_key: term.page_key, match_box: [0, 0, 0, 0], turns: 0, ...pagesSeen.get(term.page_key) },
    box,
  );
  return h(
    term.isWanted ? "span.like" : "span.unlike",
    {},
    picture,
    signButton("×", name, () => change({ like })),
  );
}

function matchItem(hit) {
  const term = example(hit.page_key, hit.match_box);
  const others = () =>
    state()
      .like.split(" ")
      .filter((other) => !other.endsWith(term));
  const add = (prefix) => () => change({ like: [...others(), prefix + term].join(" ") });
  const { like, alike, reading } = state();
  return h(
    "li",
    {},
    h(
      "a",
      { href: hitLink(hit, { ...searchState(), like, alike, reading }), title: pageName(hit) },
      crop(hit, hit.box),
    ),
    h(
      "div.row",
      {},
      h("span.reading", { dir: "auto" }, hit.text),
      strength(hit),
      signButton("+", "Add as an example", add(""), "This is the same: add it as an example"),
      signButton("−", "Add as a counter-example", add("-"), "This is different: push it away"),
    ),
  );
}

const guess = ({ text, probability }) => h("span.guess", {}, h("b", { dir: "auto" }, text), " ", percent(probability));

// Fills the panel: the first matches, then the suggestions, then the other matches. Returns the snapped examples.
async function ask(like, alike, signal) {
  const terms = termsOf(like);
  const wanted = terms.filter(({ isWanted }) => isWanted);
  const isExample = (hit) =>
    wanted.some(({ page_key, box }) => page_key === hit.page_key && contains(box, centre(hit.match_box)));
  async function fetchMatches(offset, limit) {
    const values = { q: like, min_score: alike, offset, limit, crop_width: widestCrop() };
    const { hits, histogram } = await get("assistant/matches", values, signal);
    for (const hit of hits) remember(hit.page_key, hit);
    return {
      items: hits.filter((hit) => !isExample(hit)).map(matchItem),
      histogram,
      mayHaveMore: hits.length === limit,
    };
  }

  // A list that is only brought up to date must not shrink meanwhile, or it would lose its scroll position.
  const count = matches.firstChild ? MOST_MATCHES : FIRST_MATCHES;
  const first = await fetchMatches(0, count + wanted.length);
  slider.show(alike, first.histogram);
  fill(matches, first.items);
  await Promise.race([Promise.all([...matches.querySelectorAll("img")].map(loaded)), sleep(HEAD_START)]);

  const { boxes, readings } = await get("assistant", { q: like }, signal);
  fill(
    examples,
    terms.map((term) => exampleChip(term, terms, boxes[wanted.indexOf(term)])),
  );
  const likely = readings.filter(({ probability }, rank) => !rank || probability >= LEAST_LIKELY);
  fill(guesses, likely.length > 0 && h("span.quiet", {}, "It may read"), likely.map(guess));

  if (count < MOST_MATCHES && first.mayHaveMore)
    matches.append(...(await fetchMatches(count + wanted.length, MOST_MATCHES - count)).items);
  if (!matches.firstChild) fill(matches, h("li.quiet", {}, "Nothing is that alike. Try a lower strength."));
  return wanted.map(({ page_key }, k) => ({ page_key, box: boxes[k] }));
}

// Returns the boxes that the examples on `page` snapped to. Going from match to match asks nothing again.
export async function show({ like, alike = DEFAULT_MIN_SCORE }, page) {
  if (!pagesSeen.has(page.key)) remember(page.key, page);
  const asked = JSON.stringify([like, alike, server.revision, writes]);
  if (shown.asked !== asked) {
    shown.asking?.abort();
    const asking = new AbortController();
    if (shown.like !== like) {
      fill(
        examples,
        termsOf(like).map((term, _, terms) => exampleChip(term, terms)),
      );
      fill(guesses, h("span.quiet.looking", {}, "Looking for the same shape…"));
      fill(matches);
      slider.show(alike, []);
      element.scrollTop = 0;
    }
    element.ariaBusy = "true";
    everywhere.href = link({ q: like, min: alike }, {});
    const answer = ask(like, alike, asking.signal).catch((error) => {
      if (asking.signal.aborted) return [];
      shown = {};
      fill(guesses);
      fill(matches, h("li", {}, problem(error)));
      return [];
    });
    answer.then(() => asking.signal.aborted || (element.ariaBusy = "false"));
    shown = { like, asked, asking, answer };
  }
  return (await shown.answer).filter(({ page_key }) => page_key === page.key).map(({ box }) => box);
}
