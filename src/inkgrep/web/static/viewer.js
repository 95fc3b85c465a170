// One page: the scan with its hits, its neighbours, and beside it the reading or the assistant.

import { collection, get } from "./api.js";
import * as assistant from "./assistant.js";
import { doubtBadge, hitLink, source, strength } from "./card.js";
import { button, fill, h, isTyping, problem } from "./dom.js";
import { correct, noteButtons } from "./notes.js";
import { thumbnail } from "./pages.js";
import { scan } from "./scan.js";
import { selecting } from "./selecting.js";
import { change, go, link, searchState, state } from "./state.js";

const MISSING = "This scan is missing. If it has moved, index its new folder. Its reading can still be searched.";
const CHANGED = "This scan has changed since it was indexed. Index it again: your notes will follow their words.";
// A word is marked if it is more likely wrong than right.
const UNSURE = 0.5;
const HINT = "Drag a box around the letters. Or use the arrow keys, with Shift to resize, and press Enter.";

let page;
let asking;
let visited;
let loaded;

const notice = h("p.notice", { role: "status" });
const view = scan(() => fill(notice, page.is_changed ? CHANGED : MISSING));
const select = button("Select letters", () => selector.toggle(), { title: "Find the same shape elsewhere (S, or Shift-drag)", className: "primary" });
const selector = selecting(
  view,
  (isOn) => ((select.ariaPressed = isOn), fill(notice, isOn && HINT)),
  (box) => change({ like: assistant.example(page.key, box), box: "", reading: "" }),
);
const toggleReading = () => change({ reading: state().reading ? "" : "1", like: "" }, { replace: true });
const readingButton = button("Reading", toggleReading, { title: "Show the best reading beside the scan (R)" });
const back = h("a.button");
const title = h("h1");
const hitBar = h("div.row.hit-bar");
const side = h("aside.side");
const strip = h("nav.strip", { "aria-label": "Neighbouring pages" });

const turn = (way) => {
  const next = way > 0 ? page.after[0] : page.before.at(-1);
  if (next) change({ page: next.key, box: "" });
};
const step = (label, way, action, name) => button(label, () => action(way), { title: name, "aria-label": name });
const hitSteps = h("span.pair", {}, step("‹ Hit", -1, nextHit, "Previous hit (P)"), step("Hit ›", 1, nextHit, "Next hit (N)"));
const pageSteps = h("span.pair", {}, step("‹ Page", -1, turn, "Previous page (Page Up)"), step("Page ›", 1, turn, "Next page (Page Down)"));
const element = h(
  "div.viewer",
  {},
  h("div.row.toolbar", {}, back, title, hitSteps, pageSteps, readingButton, select),
  h("div.desk", {}, strip, h("div.stage", {}, view.element, notice, hitBar), side),
);

const searching = ({ q, min, folder }) => ({ q, min_score: min ?? collection.min_score, folder });

// The next hit in the order of the list, on whichever page it is.
async function nextHit(way) {
  const now = state();
  if (!now.q) return;
  const values = { ...searching(now), order: now.order };
  const { hit } = await get("search/neighbour", { ...values, page: now.page, box: now.box, step: way });
  if (hit) go(hitLink(hit, now), { replace: true });
}

function reading() {
  const word = ({ text, box, confidence }) => {
    const onclick = () => change({ box: box.join() }, { replace: true });
    return [button(text, onclick, { className: confidence < UNSURE ? "unsure" : "" }), " "];
  };
  const lines = page.lines.filter((line) => line.length).map((line) => h("p", { dir: "auto" }, line.map(word)));
  return h("section.transcript", { "aria-label": "Best reading" }, h("h2", {}, "Best reading"), h("p.quiet", {}, "Searches also weigh the letters that came second."), lines);
}

function showChosen(now, hits) {
  const hit = hits.find(({ match_box }) => match_box.join() === now.box);
  const word = page.lines.flat().find(({ box }) => box.join() === now.box);
  const alike = button("Find alike", () => change({ like: assistant.example(page.key, now.box.split(",")), reading: "" }));
  const fix = word && collection.writable && button("Correct", () => correct({ ...word, page_key: page.key, page_version: page.page_version }));
  fill(hitBar, (hit || word) && [h("span.reading", {}, (hit ?? word).text), hit ? [strength(hit), noteButtons(hit)] : fix, alike]);
}

async function show(now) {
  asking?.abort();
  const { signal } = (asking = new AbortController());
  back.href = link(now.q ? {} : { view: "pages" }, searchState());
  fill(back, now.q ? "← Hits" : "← Pages");
  hitSteps.hidden = !now.q;
  readingButton.ariaPressed = Boolean(now.reading);
  side.hidden = !now.like && !now.reading;
  try {
    const wanted = `${now.page} ${collection.revision}`;
    if (loaded !== wanted) {
      const previous = page && `${page.key} ${page.page_version}`;
      page = await get(`pages/${encodeURIComponent(now.page)}`, {}, signal);
      page.panel = reading();
      loaded = wanted;
      if (previous !== `${page.key} ${page.page_version}`) {
        fill(notice, page.is_missing && MISSING, page.is_changed && CHANGED);
        view.open(page);
        visited = undefined;
      }
      fill(title, source(page), h("span.quiet", {}, `${page.place} of ${collection.pages}`), doubtBadge(page));
      fill(strip, [...page.before, page, ...page.after].map(thumbnail));
      strip.children[page.before.length].ariaCurrent = "page";
      strip.children[page.before.length].scrollIntoView({ block: "center" });
    }
    const panel = now.like ? assistant.element : page.panel;
    if (side.firstChild !== panel) fill(side, panel);
    const box = now.box?.split(",").map(Number);
    if (box && visited !== now.box) (view.map.invalidateSize({ animate: false }), view.visit(box));
    visited = now.box;
    const query = now.like ? { q: now.like, min_score: now.alike ?? assistant.DEFAULT_LIKENESS } : searching(now);
    const onPage = query.q && get("search", { ...query, page: now.page, limit: 500 }, signal).catch(() => null);
    const snapped = now.like ? await assistant.show(now, signal) : [];
    const hits = (await onPage)?.hits ?? [];
    if (signal.aborted) return;
    view.mark([
      ...hits.flatMap((hit) =>
        [hit.match_box, ...hit.continued].map((part) => ({
          box: part,
          className: `hit ${hit.score >= 0.8 ? "strong" : hit.score >= 0.4 ? "fair" : "faint"}`,
          opacity: 0.14 + 0.26 * hit.score,
          onClick: () => change({ box: hit.match_box.join() }, { replace: true }),
        })),
      ),
      ...[...snapped, ...(box ? [box] : [])].map((part) => ({ box: part, className: "selection" })),
    ]);
    showChosen(now, hits);
  } catch (error) {
    if (!signal.aborted) fill(notice, problem(error));
  }
}

addEventListener("keydown", (event) => {
  if (!element.isConnected || !page || isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
  const action = {
    n: () => nextHit(1),
    p: () => nextHit(-1),
    PageDown: () => turn(1),
    PageUp: () => turn(-1),
    r: toggleReading,
    s: () => selector.toggle(),
    Escape: () => (selector.isOn() ? selector.toggle(false) : state().like ? change({ like: "" }) : back.click()),
  }[event.key];
  if (action) (event.preventDefault(), action());
});

export default { element, show };
