// The list of hits, with its threshold, order and filters.

import { advice } from "./advice.js";
import { address, forgetRanking, get, searchValues, server } from "./api.js";
import { isSamePlace } from "./boxes.js";
import { card, strength, updateCard, widestCrop } from "./card.js";
import { button, counted, fill, h, loaded, problem, sleep } from "./dom.js";
import { describeFilters, filters, sidebar } from "./filters.js";
import { help } from "./help.js";
import { noteButtons } from "./notes.js";
import { pagedList } from "./paged-list.js";
import { pictureOf } from "./picture.js";
import { change, searchState, state } from "./state.js";
import { threshold } from "./threshold.js";

// Milliseconds for which the last query's hits may stay, so that quick answers do not flicker.
const GRACE = 400;
// Milliseconds. The count waits so long for a further keystroke, and so long at most for the first crops.
const TYPING_PAUSE = 200;
const HEAD_START = 600;
const CARDS_A_STEP = 20;

const slider = threshold((min) => change({ min }, { replace: true }));
const order = h(
  "select",
  { onchange: () => change({ order: order.value }) },
  h("option", { value: "" }, "Strongest first"),
  h("option", { value: "page" }, "By page"),
);
const filterControls = filters();
const csv = h("a.button", { download: "" }, "Download CSV");
const summary = h("h1", { "aria-live": "polite" });
const rankButton = button("Rank again", rankAfresh, {
  hidden: true,
  title: "Hits that you have passed kept their places",
});
const example = h("div");
const remarks = h("div.remarks");
const ending = h("div");
const cards = h("ol.cards");
const list = pagedList(cards, {
  step: CARDS_A_STEP,
  key: (hit) => `${hit.page_key} ${hit.page_version} ${hit.page} ${hit.is_missing}`,
  isSame: (a, b) => isSamePlace(a.match_box, b.match_box),
  make: (hit) => card(hit, strength(hit), noteButtons(hit)),
  update: updateCard,
});
const element = h(
  "div.results",
  {},
  sidebar("Filters and download", slider.element, h("label", {}, "Order", order), filterControls.elements, csv),
  h("section", {}, example, h("div.row.heading", {}, summary, rankButton), remarks, list.elements, ending),
);

// The search whose hits are in the list, the one that was last asked, and whether that must be asked again.
let listed;
let asked;
let isStale = false;
// The cards down to the last one that the reader has touched keep their places when the others are ranked again.
let pinned = 0;
let graceTimer;
// The last ranking that was answered.
let ranked;
let requestCount = 0;

function pinDownTo({ target }) {
  pinned = Math.max(pinned, [...cards.children].findIndex((each) => each.contains(target)) + 1);
}
cards.addEventListener("click", pinDownTo, { capture: true });

function searchAgain() {
  isStale = true;
  if (element.isConnected) show(state());
}

function rankAfresh() {
  pinned = 0;
  searchAgain();
}

addEventListener("noteschange", searchAgain);
addEventListener("searchagain", rankAfresh);

function clear(heading, ...content) {
  listed = undefined;
  list.clear();
  slider.show(state().min ?? server.min_score, []);
  rankButton.hidden = csv.hidden = true;
  fill(summary, heading);
  fill(remarks);
  fill(ending, content);
}

function describe(q, { query, total, missing, more, notices }) {
  const present = total - missing;
  const scope = describeFilters();
  fill(
    summary,
    total ? `${more ? "The best " : ""}${counted(present || missing, "hit")}` : "No hits",
    !present && missing > 0 && " on missing scans",
    scope && h("span.quiet", {}, ` ${scope}`),
  );
  fill(
    remarks,
    query !== q && h("p", {}, "Searched as ", h("code", {}, query)),
    notices.map((notice) => h("p.alarm", {}, notice)),
    missing > 0 &&
      h(
        "p",
        {},
        present > 0 &&
          `${counted(missing, "more hit")}, listed last, ${missing === 1 ? "is on a scan that is" : "are on scans that are"} missing. `,
        "A drive may be unplugged, or the scans moved or deleted. ",
        server.manages && h("a", { href: "?view=collections" }, "Relocate or remove them"),
      ),
  );
}

// The best hits come sooner than the count. Their crops get a head start on that too, since both need the same cores.
async function showBest(search, values) {
  const pause = sleep(TYPING_PAUSE);
  const answer = await list.load(async (offset, limit, signal) => {
    const { hits } = await get("search/best", { ...values, limit, crop_width: widestCrop() }, signal);
    return { rows: hits, total: hits.length };
  });
  if (!answer) return;
  clearTimeout(graceTimer);
  fill(summary, h("span.quiet", {}, answer.total ? "Counting the hits…" : "Searching…"));
  fill(remarks);
  fill(ending);
  if (element.isConnected) scrollTo(0, 0);
  listed = search;
  const crops = Promise.all([...cards.querySelectorAll("img")].map(loaded));
  await Promise.race([Promise.all([crops, pause]), sleep(HEAD_START)]);
}

async function show(now) {
  const search = JSON.stringify(searchState(now));
  const question = `${server.revision} ${search}`;
  if (question === asked && !isStale) return;
  if (isStale) forgetRanking();
  asked = question;
  isStale = false;
  const values = searchValues(now);
  const request = ++requestCount;
  const isRefresh = search === listed;
  order.value = now.order ?? "";
  filterControls.show(now);
  csv.href = address("search.csv", { ...values, ranking: "" });
  element.ariaBusy = "true";
  clearTimeout(graceTimer);
  if (!isRefresh) {
    listed = undefined;
    pinned = 0;
    rankButton.hidden = true;
    fill(example, pictureOf(now.q));
    graceTimer = setTimeout(() => clear("Searching…"), GRACE);
  }
  const fetchRows = async (offset, limit, signal) => {
    const answer = await get("search", { ...values, offset, limit }, signal);
    return { ...answer, rows: answer.hits };
  };
  try {
    // The server still has the hits of a ranking, and a search by picture costs the same whatever its limit.
    const isBestFirst = !isRefresh && values.ranking !== ranked && !now.order && !/like:/i.test(now.q);
    if (isBestFirst) await showBest(search, values);
    if (request !== requestCount) return;
    const answer = await list.load(fetchRows, { isRefresh: isRefresh || isBestFirst, pinned: () => pinned });
    if (!answer) return;
    listed = search;
    ranked = values.ranking;
    rankButton.hidden = answer.isInOrder;
    csv.hidden = !answer.total;
    slider.show(values.min_score, answer.histogram);
    describe(now.q, answer);
    fill(ending, advice(answer));
    if (!isRefresh && !isBestFirst && element.isConnected) scrollTo(0, 0);
  } catch (error) {
    isStale = true;
    const failure = [problem(error), error.isOffline ? button("Try again", searchAgain) : help()];
    // Hits that are listed already are still good when the server cannot be reached.
    if (error.isOffline && listed === search) fill(ending, failure);
    else clear("", failure);
  }
  clearTimeout(graceTimer);
  element.ariaBusy = "false";
}

export default { element, show };
