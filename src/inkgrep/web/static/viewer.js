// One page: the scan with its hits, its neighbours, and beside it the text or the assistant.

import { get, imageUrl, searchValues, server } from "./api.js";
import * as assistant from "./assistant.js";
import { contains, isSamePlace, parseBox, partsOf } from "./boxes.js";
import { doubtBadge, source } from "./card.js";
import { button, fill, formatted, h, isTyping } from "./dom.js";
import * as hitBar from "./hit-bar.js";
import * as stepper from "./hit-stepper.js";
import { notebook, verdictOn } from "./notebook.js";
import { undoOrRedo } from "./notes.js";
import { atBox, atPoint, boxesAround, currentPage, forgetPage, scanFault, whyNoPicture } from "./page-data.js";
import { scan } from "./scan.js";
import { selecting } from "./selecting.js";
import { change, link, searchState, state } from "./state.js";
import { thumbnail } from "./thumbnails.js";
import { toast } from "./toast.js";
import { transcript } from "./transcript.js";
import { viewpoints } from "./viewpoints.js";

const HINT = "Drag a box around the letters. Or use the arrow keys, with Shift to resize, and press Enter.";
const MOST_HITS = 500;
// The scores from which a hit is drawn as strong, and as fair.
const [STRONG, FAIR] = [0.8, 0.4];
// A hit's fill grows with its score, between these.
const [LEAST_OPACITY, MOST_OPACITY] = [0.14, 0.4];
const opacityOf = ({ score }) => LEAST_OPACITY + (MOST_OPACITY - LEAST_OPACITY) * score;

let page;
// What `found` was fetched for, and the box that the scan was last moved to.
let foundFor;
let visited;
// The page's hits, and the boxes that the assistant's examples snapped to.
let found = [];
let snapped = [];
let asking;
let hasFailedTiles = false;

const turnsName = () => `inkgrep turns ${page.key} ${page.page_version}`;
const view = scan("The scan", (turns) => localStorage.setItem(turnsName(), turns));
const zoomHistory = viewpoints(view);
const markPointed = view.layer();
const markHits = view.layer();
const choose = (box) => change({ box: box?.join() }, { replace: true });
const text = transcript({ onPoint: point, onChoose: choose, reload: reloadText });

const fault = h("p.notice", { role: "alert" });
const hint = h("p.notice", { role: "status" });
const select = button(["Select", h("span.dispensable", {}, " letters")], () => selector.toggle(), {
  "aria-label": "Select letters",
  title: "Find the same shape elsewhere (S, or Shift-drag)",
  className: "primary",
});
const selector = selecting(
  view,
  (isOn) => {
    select.ariaPressed = isOn;
    fill(hint, isOn && HINT);
  },
  (box) => change({ like: assistant.example(page.key, box), box: "" }),
);
const toggleText = () => change({ reading: state().reading && !state().like ? "" : "1", like: "" }, { replace: true });
const textButton = button("Text", toggleText, { title: "Show the text beside the scan (R)" });
const back = h("a.button");
const title = h("h1");
const side = h("aside.side", {}, text.element, assistant.element);
const strip = h("nav.strip", { "aria-label": "Neighbouring pages" });
const pageStep = (label, direction, name) =>
  button(label, () => turnPage(direction), { title: name, "aria-label": name });
const pageSteps = h(
  "span.pair",
  {},
  pageStep("‹ Page", -1, "Previous page (Page Up)"),
  pageStep("Page ›", 1, "Next page (Page Down)"),
);
const element = h(
  "div.viewer",
  {},
  h(
    "div.row.toolbar",
    {},
    h("div.row.whereabouts", {}, back, title),
    h("div.row.tools", {}, stepper.element, pageSteps, textButton, select),
  ),
  h("div.panes", {}, strip, h("div.stage", {}, view.element, h("div.notices", {}, fault, hint), hitBar.element), side),
);

// It steps from the page in the address, since after quick presses that page may not have come yet.
function turnPage(direction) {
  const keys = [...page.before, page, ...page.after].map(({ key }) => key);
  const next = keys.includes(state().page) && keys[keys.indexOf(state().page) + direction];
  if (next) change({ page: next, box: "" });
  else if (state().page === page.key) toast(`This is the ${direction > 0 ? "last" : "first"} page.`);
}

function point({ line, word }) {
  markPointed(
    [
      line && { outline: line.outline, className: "pointed-line" },
      word && { box: word.box, className: "pointed-word" },
    ].filter(Boolean),
  );
}

view.on("mousemove", (place) => {
  const { line, word } = page && !selector.isOn() ? atPoint(page, place) : {};
  view.element.classList.toggle("on-writing", Boolean(line));
  if (text.element.checkVisibility()) {
    point({ line, word });
    text.point(line);
  }
});
view.map.on("mouseout", () => {
  point({});
  text.point();
});
// A reader who moves the scan in the middle of a line goes on typing.
view.element.addEventListener("pointerup", () => text.refocus());
view.on("click", (place) => {
  if (!page) return;
  const hit = found.find((each) => partsOf(each).some((box) => contains(box, place)));
  const { line, word } = atPoint(page, place);
  const box = hit?.match_box ?? (word ?? line)?.box;
  visited = box?.join();
  choose(box);
});

function tile(region, size, done) {
  const own = page;
  async function onerror(event) {
    image.remove();
    done(event);
    if (hasFailedTiles || page.key !== own.key) return;
    hasFailedTiles = true;
    forgetPage();
    const cause = await whyNoPicture(own, image.src);
    if (page.key === own.key) fill(fault, cause);
  }
  const image = h("img", { alt: "", src: imageUrl(page, region.join(), size.join()), onload: () => done(), onerror });
  return image;
}

// If this fails, so does `show`, which says why.
async function reloadText() {
  const fresh = state().page === page.key && (await currentPage(page.key).catch(() => null));
  if (fresh?.key === page.key && fresh !== page) showPage(fresh);
}

function showPage(fresh) {
  const isNew = `${fresh.key} ${fresh.page_version}` !== `${page?.key} ${page?.page_version}`;
  const neighbours = [...fresh.before, fresh, ...fresh.after];
  page = fresh;
  if (isNew) {
    found = [];
    snapped = [];
    visited = undefined;
    point({});
    view.open({ size: page.page_size, turns: Number(localStorage.getItem(turnsName()) ?? page.turns), piece: tile });
  } else if (hasFailedTiles) view.reload();
  if (isNew || hasFailedTiles || strip.children.length !== neighbours.length) {
    fill(strip, neighbours.map(thumbnail));
    strip.children[page.before.length].ariaCurrent = "page";
    strip.children[page.before.length].scrollIntoView({ block: "center" });
  }
  hasFailedTiles = false;
  fill(
    title,
    source(page),
    h("span.quiet", {}, `page ${formatted(page.place)} of ${formatted(server.pages)}`),
    doubtBadge(page),
  );
  text.show(page);
}

function hitClass(hit) {
  if (verdictOn(hit)?.kind === "rejected") return "rejected";
  if (hit.score >= STRONG) return "strong";
  return hit.score >= FAIR ? "fair" : "faint";
}

// Draws the hits and the choice on the scan and in the text. Returns the boxes of what is chosen.
function showMarks(reveal) {
  const box = parseBox(state().box);
  const chosen = atBox(page, box, found);
  const boxes = chosen.hit ? partsOf(chosen.hit) : [box].filter(Boolean);
  markHits([
    ...found.flatMap((hit) =>
      partsOf(hit).map((part) => ({ box: part, className: `hit ${hitClass(hit)}`, opacity: opacityOf(hit) })),
    ),
    ...(chosen.hit?.partners ?? []).map((part) => ({ box: part, className: "partner" })),
    ...snapped.filter((part) => !box || !isSamePlace(part, box)).map((part) => ({ box: part, className: "selection" })),
    ...(chosen.isWholeLine ? [{ outline: chosen.line.outline }] : boxes.map((part) => ({ box: part }))).map((mark) => ({
      ...mark,
      className: "selection",
    })),
  ]);
  text.mark(chosen, found.filter((hit) => hitClass(hit) !== "rejected").flatMap(partsOf), { reveal });
  hitBar.show(chosen, page);
  return chosen.isWholeLine ? boxesAround(page, chosen.line) : [...boxes, ...(chosen.hit?.partners ?? [])];
}

// The page's hits for the assistant while it is open, and otherwise for the search. If that fails, the page still
// shows.
async function fetchHits(now, signal) {
  const query = now.like ? { q: now.like, min_score: now.alike ?? assistant.DEFAULT_MIN_SCORE } : searchValues(now);
  const wanted = JSON.stringify([query, now.page, server.revision]);
  if (wanted === foundFor) return { wanted, hits: found };
  if (!query.q) return { wanted, hits: [] };
  return get("search", { ...query, page: now.page, limit: MOST_HITS }, signal).then(
    ({ hits }) => ({ wanted, hits }),
    (error) => ({ hits: [], error }),
  );
}

async function show(now) {
  asking?.abort();
  const { signal } = (asking = new AbortController());
  // The assistant's request leaves before the panel is laid out. The call below then only waits for it.
  if (now.like && page?.key === now.page) assistant.show(now, page);
  zoomHistory.unsettle();
  const wasTextShown = text.element.checkVisibility();
  back.href = link(now.q ? {} : { view: "pages" }, searchState());
  fill(back, now.q ? "← Hits" : "← Pages");
  side.hidden = !now.like && !now.reading;
  text.element.hidden = Boolean(now.like);
  assistant.element.hidden = !now.like;
  textButton.ariaPressed = Boolean(now.reading && !now.like);
  stepper.show(now, signal);
  // Without the server, the page that is here can still be read and typed.
  let failure;
  function keepPage(error) {
    if (!error.isOffline || page?.key !== now.page) throw error;
    failure = error;
    return page;
  }
  try {
    // A search by picture takes longer, and the page does not wait for it.
    const [fresh, answer] = await Promise.all([
      currentPage(now.page).catch(keepPage),
      !now.like && fetchHits(now, signal),
    ]);
    if (signal.aborted) return;
    const isSamePage = page?.key === now.page;
    if (fresh !== page) showPage(fresh);
    fill(
      fault,
      failure?.message || scanFault(page) || (answer.error && `The hits cannot be shown. ${answer.error.message}`),
    );
    if (answer) {
      found = answer.hits;
      foundFor = answer.wanted;
      snapped = [];
    }

    const hasMoved = visited !== now.box;
    const boxes = showMarks(isSamePage && wasTextShown ? hasMoved && "nearest" : "center");
    zoomHistory.settle(() => hasMoved && boxes.length && view.visit(boxes));
    visited = now.box;

    if (!now.like) return;
    const examples = await assistant.show(now, page);
    const alike = await fetchHits(now, signal);
    if (signal.aborted) return;
    found = alike.hits;
    foundFor = alike.wanted;
    snapped = examples;
    showMarks();
  } catch (error) {
    if (!signal.aborted) fill(fault, error.message);
  }
}

function onLeaving() {
  if (state().page || !page) return;
  asking.abort();
  visited = undefined;
  zoomHistory.unsettle();
  text.suspend();
}

for (const type of ["statechange", "popstate"]) addEventListener(type, onLeaving);
addEventListener("noteschange", () => element.isConnected && show(state()));
notebook.addEventListener("load", () => element.isConnected && page?.key === state().page && showMarks());

function backOut() {
  if (selector.isOn()) selector.toggle(false);
  else if (state().like) assistant.close();
  else back.click();
}

function editLine() {
  if (!text.element.checkVisibility()) toggleText();
  text.edit();
}

const KEYS = {
  n: () => stepper.step(1),
  p: () => stepper.step(-1),
  pagedown: () => turnPage(1),
  pageup: () => turnPage(-1),
  r: toggleText,
  e: editLine,
  t: () => view.turn(-1),
  s: () => selector.toggle(),
  escape: backOut,
};
addEventListener("keydown", (event) => {
  if (
    !element.isConnected ||
    !page ||
    isTyping(event) ||
    event.altKey ||
    document.querySelector(".word-menu:popover-open")
  )
    return;
  const key = event.key.toLowerCase();
  const respond = event.ctrlKey || event.metaKey ? undoOrRedo(event) : KEYS[key];
  if (respond) {
    event.preventDefault();
    respond();
  }
});

export default { element, show };
