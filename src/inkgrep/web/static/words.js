// What is in the pages: their names, their years and their words.

import { get, server } from "./api.js";
import { counted, fill, formatted, h, problem } from "./dom.js";
import { change, link } from "./state.js";

const MOST_WORDS = 500;
const KINDS = { names: "Names and places", years: "Years", words: "All words" };

export const tabs = (current) =>
  h(
    "nav.tabs",
    { "aria-label": "Lists" },
    Object.entries({ ...KINDS, list: "Your own list" }).map(([view, label]) =>
      h("a", { href: link({ view }, {}), "aria-current": view === current && "page" }, label),
    ),
  );

const [top, body] = [h("div"), h("div")];
const start = h("input", {
  autocomplete: "off",
  spellcheck: false,
  oninput: () => change({ prefix: start.value }, { replace: true }),
});
const order = h(
  "select",
  { onchange: () => change({ sort: order.value }, { replace: true }) },
  h("option", { value: "" }, "Commonest first"),
  h("option", { value: "alphabet" }, "A to Z"),
);
const controls = h("div.row.controls", {}, h("label", {}, "Starting with", start), h("label", {}, "Order", order));
const element = h("section.browse", {}, top, controls, body);
let asking;
let asked;

function entries(words, most) {
  const entry = ({ word, count, pages }) =>
    h(
      "li",
      {},
      h(
        "a",
        {
          href: link({ q: word }, {}),
          title: `About ${counted(Math.round(count), "time")}, on ${counted(pages, "page")}`,
          style: { "--share": Math.sqrt(count / most) },
        },
        h("bdi", {}, word),
        h("span.quiet", {}, formatted(count)),
      ),
    );
  return h("ol.words", {}, words.map(entry));
}

function arranged(view, sort, words) {
  const most = Math.max(...words.map(({ count }) => count));
  if (view === "years" || sort) words.sort((a, b) => a.word.localeCompare(b.word));
  if (view !== "years") return entries(words, most);
  return [...Map.groupBy(words, ({ word }) => `${word.slice(0, 2)}00s`)].map(([century, years]) => [
    h("h2", {}, century),
    entries(years, most),
  ]);
}

async function show({ view, prefix = "", sort = "" }) {
  const question = JSON.stringify([view, prefix, sort]);
  if (asked?.question === question && asked.revision === server.revision) return;
  if (asked?.view !== view) {
    fill(top, tabs(view));
    fill(body, h("p.quiet", {}, "Counting the words…"));
  }
  asked = { view, question, revision: server.revision };
  asking?.abort();
  const { signal } = (asking = new AbortController());
  controls.hidden = view === "years";
  if (start.value !== prefix) start.value = prefix;
  order.value = sort;
  element.ariaBusy = "true";
  try {
    const words = await get(
      "words",
      { prefix, names: view === "names", years: view === "years", limit: MOST_WORDS },
      signal,
    );
    const some = words.length === MOST_WORDS ? `These are the ${MOST_WORDS} commonest. ` : "";
    const caveat = `${some}The counts are estimates from the best reading. A search also finds misread words, so what is not listed may still be there.`;
    fill(
      body,
      h("p.quiet", {}, words.length ? caveat : "None was read surely enough to list. A search may still find some."),
      arranged(view, sort, words),
    );
  } catch (error) {
    if (signal.aborted) return;
    asked = undefined;
    fill(body, problem(error));
  }
  element.ariaBusy = "false";
}

export default { element, show };
