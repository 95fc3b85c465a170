// Searching a pasted list of names, with a research log that records the nil results too.

import { post, saveAs, server } from "./api.js";
import { button, counted, fill, formatted, h, once, percent, problem } from "./dom.js";
import { describeFilters, filters, sidebar } from "./filters.js";
import { filterState, go, link, state } from "./state.js";
import { tabs } from "./words.js";

// A list is too long for the address, so local storage keeps it under this key.
const STORED = "list";
// Few, so that the log fills as they are searched.
const QUERIES_A_REQUEST = 5;

const text = h("textarea", {
  rows: 7,
  required: true,
  spellcheck: false,
  placeholder: "Gaillard\nmeyer~\njean NEAR dupont",
  value: localStorage.getItem(STORED) ?? "",
});
text.oninput = () => localStorage.setItem(STORED, text.value);
const filterControls = filters();
const summary = h("h1", { "aria-live": "polite" });
const remarks = h("div.remarks");
const rows = h("tbody");
const headings = ["Query", "Hits", "Best", "Searchable", "Found on"].map((name) => h("th", { scope: "col" }, name));
const download = (label, path) =>
  button(
    label,
    once(() => saveAs(path, searched).catch((error) => fill(remarks, problem(error)))),
  );
const downloads = h(
  "div.row",
  {},
  download("Download the log", "list/log.csv"),
  download("Download all hits", "list/hits.csv"),
);
const log = h(
  "div.log",
  { hidden: true },
  h("div.row.heading", {}, summary, downloads),
  h("div.table", {}, h("table", {}, h("thead", {}, h("tr", {}, headings)), rows)),
);
const form = h(
  "form.list",
  {
    onsubmit: (event) => {
      event.preventDefault();
      run();
    },
  },
  h("label", {}, "One name or query on each line. You can paste a column from a spreadsheet.", text),
  h("button.primary", {}, "Search them all"),
);
const element = h(
  "section.browse",
  {},
  tabs("list"),
  h("div.results", {}, sidebar("Filters", filterControls.elements), h("section", {}, form, remarks, log)),
);
let asking;
let searched;

function row({ query, hits, best_score, searchable, found_on, missing_pages, notices, error }) {
  const name = h("th", { scope: "row" }, h("a", { href: link({ q: query }, filterState()) }, query));
  if (error) return h("tr", {}, name, h("td.alarm", { colSpan: 4 }, `Not searched: ${error}`));
  const missing = missing_pages > 0 && h("span.alarm", {}, `${counted(missing_pages, "page")} missing. `);
  const cells = [
    hits ? formatted(hits) : "none",
    hits > 0 && percent(best_score),
    percent(searchable),
    [h("div", { title: found_on }, missing, found_on), notices && h("span.alarm", {}, notices)],
  ];
  return h(
    hits ? "tr" : "tr.nil",
    {},
    name,
    cells.map((cell) => h("td", {}, cell)),
  );
}

async function run() {
  asking?.abort();
  const { signal } = (asking = new AbortController());
  searched = { ...filterState(), list: text.value, min_score: server.min_score };
  const entries = [];
  fill(rows);
  fill(remarks);
  fill(summary, "Searching…");
  log.hidden = false;
  downloads.hidden = true;
  log.ariaBusy = "true";
  try {
    for (let total = 1; entries.length < total;) {
      const answer = await post("list", { ...searched, offset: entries.length, limit: QUERIES_A_REQUEST }, signal);
      total = answer.total;
      entries.push(...answer.entries);
      rows.append(...answer.entries.map(row));
      fill(summary, `Searching: ${entries.length} of ${total}…`);
    }
    const failed = entries.filter(({ error }) => error).length;
    const scope = describeFilters();
    fill(
      summary,
      `${entries.filter(({ hits }) => hits).length} of ${entries.length} found`,
      failed > 0 && `, ${failed} not searched`,
      scope && h("span.quiet", {}, ` ${scope}`),
    );
    downloads.hidden = false;
  } catch (error) {
    if (signal.aborted) return;
    log.hidden = true;
    fill(remarks, problem(error));
  }
  log.ariaBusy = "false";
}

export function openList(pasted) {
  text.value = pasted;
  text.oninput();
  searched = undefined;
  go(link({ view: "list" }, filterState()));
  run();
}

function show(now = state()) {
  filterControls.show(now);
  if (searched && JSON.stringify(filterState(searched)) !== JSON.stringify(filterState(now))) run();
}

export default { element, show };
