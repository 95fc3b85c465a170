// One hit: its handwriting first, then its reading, its page and its strength.

import { imageUrl, respond } from "./api.js";
import { centre, contains, partsOf } from "./boxes.js";
import { button, fill, h, pageName, percent } from "./dom.js";
import { link, searchState } from "./state.js";
import { copy } from "./toast.js";

// Pixels. Crops are shown with letters of about one size, whatever the scan's resolution.
const HEIGHT = 76;
const WIDEST = 900;
// Pixels of a crop for each CSS pixel. Scans seldom have the detail for more.
const MOST_DENSITY = 2;
const density = () => Math.min(MOST_DENSITY, devicePixelRatio);
export const widestCrop = () => Math.ceil(WIDEST * density());

export const hitLink = (hit, from = searchState()) => link({ page: hit.page_key, box: hit.match_box.join() }, from);

// A picture from a scan. `onFault` gets the server's reason if it has none; if it gave no answer, it is asked again
// later.
export function scanImage(properties, onFault) {
  const retry = () => addEventListener("reconnect", () => (image.src = properties.src), { once: true });
  const onerror = () =>
    respond(properties.src).then(retry, (error) => (error.isOffline ? retry() : onFault(error.message)));
  const image = h("img", { ...properties, onerror });
  return image;
}

// The shares of a crop's width and height that a box takes, once the crop has been turned upright.
function within([left, top, width, height], [x, y, w, h], turns) {
  let [a, b, c, d] = [(x - left) / width, (y - top) / height, w / width, h / height];
  for (let turn = 0; turn < turns; turn++) [a, b, c, d] = [b, 1 - a - c, d, c];
  return { left: `${100 * a}%`, top: `${100 * b}%`, width: `${100 * c}%`, height: `${100 * d}%` };
}

const upright = (hit, [, , width, height]) => (hit.turns % 2 ? [height, width] : [width, height]);

function framed(hit, box, marks, shown) {
  const [width, height] = upright(hit, box);
  const side = Math.ceil(Math.max(shown, (shown * height) / width) * density());
  const src = hit.crops?.[box.join()] ?? imageUrl(hit, box.join(), `!${side},${side}`, hit.turns);
  const frame = h(
    "span.crop",
    { style: { width: `${shown}px`, "aspect-ratio": `${width} / ${height}` } },
    scanImage({ alt: hit.text || "The handwriting", src }, (reason) =>
      frame.replaceWith(h("span.missing", {}, reason)),
    ),
    marks.map((mark) => h("span.marker", { style: within(box, mark, hit.turns) })),
  );
  return frame;
}

export function crop(hit, box = hit.context_box, marked = hit.match_box) {
  const [width, height] = upright(hit, box);
  return framed(hit, box, [marked], Math.min((HEIGHT * width) / height, WIDEST));
}

// The crop of a hit's whole table row, or else of each line that it lies on.
function handwriting(hit) {
  const parts = partsOf(hit);
  const scale = HEIGHT / upright(hit, hit.context_box)[1];
  const partners = (box) => hit.partners.filter((partner) => contains(box, centre(partner)));
  const piece = (box, marks) =>
    framed(hit, box, [...marks, ...partners(box)], Math.min(scale * upright(hit, box)[0], WIDEST));
  if (hit.row_boxes.length) return hit.row_boxes.map((box) => piece(box, parts));
  return parts.map((part, line) => piece(hit.context_boxes[line], [part]));
}

function reading({ context_parts: [before, word, after], cells, column }) {
  if (!cells.length) return [before, h("mark", {}, word), after];
  const cell = (text, place) => {
    const at = place === column ? text.indexOf(word) : -1;
    return (
      text && h("span.cell", {}, at < 0 ? text : [text.slice(0, at), h("mark", {}, word), text.slice(at + word.length)])
    );
  };
  return cells.map(cell);
}

// A long name gives way at its start, since pages differ at the end.
export const source = (page) => h("span.source", { title: pageName(page) }, h("bdi", {}, pageName(page)));

export const doubtBadge = (page) =>
  page.doubtful &&
  h(
    "span.badge",
    { title: "This page was hard to read, so searches may miss words on it" },
    page.searchable === undefined ? "hard to read" : `${percent(page.searchable)} searchable`,
  );

export const strength = ({ score }) =>
  h("span.strength", { title: "The chance that this hit is right", style: { "--score": score } }, percent(score));

function described({ metadata }) {
  const text = ["title", "date", "shelfmark", "label"]
    .map((name) => metadata[name])
    .filter(Boolean)
    .join(" · ");
  return (
    text &&
    h(
      "bdi.described",
      {
        title: Object.entries(metadata)
          .map((field) => field.join(": "))
          .join("\n"),
      },
      text,
    )
  );
}

export function card(hit, badge, ...actions) {
  const href = hitLink(hit, { ...searchState(), q: hit.query });
  return h(
    `li.card${hit.row_boxes.length && !hit.is_missing ? ".wide" : ""}${hit.is_missing ? ".is-missing" : ""}`,
    {},
    h(
      "a",
      { href, title: "Open the page" },
      hit.is_missing ? h("span.missing", {}, "The scan is missing. This is what was read:") : handwriting(hit),
    ),
    h("p.reading", { dir: "auto" }, reading(hit)),
    h("div.row.origin", {}, source(hit), described(hit), doubtBadge(hit)),
    h(
      "div.row",
      {},
      badge,
      hit.form && h("span.form", { title: "The form of the name that was found" }, `as ${hit.form}`),
      h(
        "span.actions",
        {},
        actions,
        button("Cite", () => copy(hit.citation, `Copied: ${hit.citation}`), { title: "Copy a citation of this page" }),
        button("Copy link", () => copy(new URL(href, location).href, "Link copied.")),
      ),
    ),
  );
}

// Renews the card of a hit that has another score or reading. Its picture and its buttons stay.
export function updateCard(element, hit) {
  element.querySelector(".strength").replaceWith(strength(hit));
  const old = element.querySelector(".reading");
  const now = h("p", {}, reading(hit));
  if (old.textContent !== now.textContent) fill(old, ...now.childNodes);
}
