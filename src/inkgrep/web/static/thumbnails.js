// The pages as thumbnails, to browse or to find by name or number.

import { get, imageUrl, server } from "./api.js";
import { doubtBadge, scanImage, source } from "./card.js";
import { counted, fill, h, problem } from "./dom.js";
import { describeFilters, filters, sidebar } from "./filters.js";
import { pagedList } from "./paged-list.js";
import { change, filterState, link, searchState, state } from "./state.js";

export function thumbnail(page) {
  const image = scanImage({ alt: "", loading: "lazy", src: imageUrl(page, "full", "!320,320", page.turns) }, (reason) =>
    image.replaceWith(h("span.missing", { title: reason }, "No picture")),
  );
  return h(
    "a.thumbnail",
    { href: link({ page: page.key }, searchState()) },
    image,
    source(page),
    page.is_missing ? h("span.badge", {}, "scan missing") : doubtBadge(page),
  );
}

const filterControls = filters();
const find = h("input", {
  autocomplete: "off",
  spellcheck: false,
  placeholder: "Name or number",
  oninput: () => change({ find: find.value }, { replace: true }),
});
const onlyHard = h("input", { type: "checkbox", onchange: () => change({ hard: onlyHard.checked ? 1 : "" }) });
const title = h("h1", { "aria-live": "polite" });
const remarks = h("div.remarks");
const grid = h("div.thumbnails");
const list = pagedList(grid, { step: 36, key: (page) => JSON.stringify(page), make: thumbnail, update: () => {} });

async function openFirst(event) {
  event.preventDefault();
  await loading;
  grid.firstElementChild?.click();
}

const element = h(
  "div.results",
  {},
  sidebar(
    "Find and filter",
    h("form", { onsubmit: openFirst }, h("label", {}, "Find a page", find)),
    h("label.check", {}, onlyHard, "Only those hard to read"),
    filterControls.elements,
  ),
  h("section", {}, title, remarks, list.elements),
);
let listed;
let asked;
let loading;

async function load(values, isRefresh) {
  const fetchRows = async (offset, limit, signal) => {
    const { total, pages } = await get("pages", { ...values, offset, limit }, signal);
    return { total, rows: pages };
  };
  try {
    const answer = await list.load(fetchRows, { isRefresh });
    if (!answer) return;
    listed = JSON.stringify(values);
    const scope = describeFilters();
    fill(
      title,
      answer.total ? counted(answer.total, "page") : "No pages",
      values.hard && ", hard to read",
      scope && h("span.quiet", {}, ` ${scope}`),
    );
    fill(
      remarks,
      values.find && !answer.total && h("p", {}, `None has “${values.find}” in its name, or that number.`),
      values.hard &&
        answer.total > 0 &&
        h("p", {}, "Searches miss many words on these, so look through them yourself. The worst come first."),
    );
    if (!isRefresh && element.isConnected) scrollTo(0, 0);
  } catch (error) {
    asked = undefined;
    if (isRefresh && error.isOffline) return;
    listed = undefined;
    list.clear();
    fill(title);
    fill(remarks, problem(error));
  }
}

function show(now = state()) {
  const values = { ...filterState(now), hard: now.hard, find: now.find };
  const question = `${server.revision} ${JSON.stringify(values)}`;
  if (question === asked) return;
  asked = question;
  filterControls.show(now);
  onlyHard.checked = Boolean(now.hard);
  if (find.value !== (now.find ?? "")) find.value = now.find ?? "";
  loading = load(values, listed === JSON.stringify(values));
}

export default { element, show };
