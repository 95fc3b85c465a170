// The list of hits, with its threshold, order and folder.

import { address, collection, get } from "./api.js";
import { card, strength } from "./card.js";
import { counted, fill, h, loadOnScroll, percent, problem } from "./dom.js";
import { noteButtons } from "./notes.js";
import { folderChoice } from "./pages.js";
import { change, link, searchState } from "./state.js";
import { threshold } from "./threshold.js";

const STEP = 20;
const MOST = 500;

const slider = threshold((min) => change({ min }, { replace: true }));
const order = h(
  "select",
  { onchange: () => change({ order: order.value }) },
  h("option", { value: "" }, "Strongest first"),
  h("option", { value: "page" }, "By page"),
);
const folders = folderChoice();
const csv = h("a.button", { download: "" }, "Download CSV");
const summary = h("h1", { "aria-live": "polite" });
const body = h("div");
const element = h(
  "div.results",
  {},
  h("aside", { "aria-label": "Filters" }, slider.element, h("label", {}, "Order", order), folders.element, csv),
  h("section", {}, summary, body),
);

let shown = { search: "", revision: -1, count: 0 };
let asking;

// What few hits or none are worth.
function caveat({ searchable, hard_pages, unread_files }) {
  const hard = `${counted(hard_pages, "page")} ${hard_pages === 1 ? "was" : "were"} hard to read`;
  return h(
    "p",
    {},
    `About ${percent(searchable)} of the words were searchable, and `,
    hard_pages ? h("a", { href: link({ view: "pages", hard: 1 }, { folder: searchState().folder }) }, hard) : "no page was hard to read",
    ".",
    unread_files > 0 && ` ${counted(unread_files, "file")} could not be read, or not whole.`,
  );
}

function advice(q, faint, { coverage, similar }) {
  const wider = /^[\p{L}\p{N}]+$/u.test(q) && [
    [`${q}~`, "other spellings"],
    [`${q}*`, "words that start so"],
    [`*${q}*`, "anywhere in a word"],
  ];
  return h(
    "div.advice",
    {},
    faint > 0 && h("a.button", { href: link({ min: 0 }) }, `Show ${counted(faint, "fainter hit")}`),
    similar.map((word) => h("a.button", { href: link({ q: word }) }, h("code", {}, word), "is in these pages")),
    wider && wider.map(([query, what]) => h("a.button", { href: link({ q: query }) }, h("code", {}, query), what)),
    caveat(coverage),
  );
}

async function show(state) {
  const search = JSON.stringify(searchState(state));
  if (shown.search === search && shown.revision === collection.revision) return;
  asking?.abort();
  const { signal } = (asking = new AbortController());
  const values = { q: state.q, min_score: state.min ?? collection.min_score, order: state.order, folder: state.folder };
  order.value = state.order ?? "";
  folders.show(state.folder);
  csv.href = address("search.csv", { ...values, order: "" });
  element.ariaBusy = "true";
  const isSame = shown.search === search;
  try {
    // After a verdict the list keeps its length, and the keyboard its place.
    const limit = isSame ? Math.min(MOST, Math.max(STEP, shown.count)) : STEP;
    const answer = await get("search", { ...values, limit }, signal);
    const cards = (hits) => hits.map((hit) => card(hit, strength(hit), noteButtons(hit)));
    const list = h("ol.cards", {}, cards(answer.hits));
    const focused = [...body.querySelectorAll("button")].indexOf(document.activeElement);
    const more = loadOnScroll(async () => {
      if (shown.count >= answer.total || signal.aborted) return false;
      const { hits } = await get("search", { ...values, offset: shown.count, limit: STEP });
      if (signal.aborted) return false;
      list.append(...cards(hits));
      shown.count += hits.length;
      return hits.length > 0;
    });
    shown = { search, revision: collection.revision, count: answer.hits.length };
    slider.show(values.min_score, answer.histogram);
    fill(summary, answer.total ? `${answer.more ? "The best " : ""}${counted(answer.total, "hit")}` : "No hits");
    fill(body, list, more, advice(state.q, answer.histogram.reduce((a, b) => a + b) - answer.total, answer));
    body.querySelectorAll("button")[focused]?.focus({ preventScroll: true });
    if (!isSame) scrollTo(0, 0);
  } catch (error) {
    if (signal.aborted) return;
    shown = { search: "" };
    fill(summary);
    fill(body, problem(error));
  }
  element.ariaBusy = "false";
}

export default { element, show };
