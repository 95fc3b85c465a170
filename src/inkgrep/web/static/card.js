// One hit: its handwriting first, then its reading, its page and its strength.

import { picture } from "./api.js";
import { button, h, pageName, percent } from "./dom.js";
import { toast } from "./notes.js";
import { link, searchState } from "./state.js";

// Crops are shown with letters of about one size, whatever the scan's resolution.
const HEIGHT = 76;

export const hitLink = (hit, from = searchState()) => link({ page: hit.page_key, box: hit.match_box.join() }, from);

// The shares of a crop's width and height that a box takes, once the crop has been turned upright.
function within([left, top, width, height], [x, y, w, h], turns) {
  let [a, b, c, d] = [(x - left) / width, (y - top) / height, w / width, h / height];
  for (let turn = 0; turn < turns; turn++) [a, b, c, d] = [b, 1 - a - c, d, c];
  return { left: `${100 * a}%`, top: `${100 * b}%`, width: `${100 * c}%`, height: `${100 * d}%` };
}

export function crop(hit, box = hit.context_box, marked = hit.match_box) {
  const [width, height] = hit.turns % 2 ? [box[3], box[2]] : box.slice(2);
  const shown = Math.min((HEIGHT * width) / height, 900);
  const side = Math.ceil(Math.max(shown, HEIGHT) * Math.min(2, devicePixelRatio + 0.25));
  const frame = h(
    "span.crop",
    { style: { width: `${shown}px`, "aspect-ratio": `${width} / ${height}` } },
    h("img", {
      alt: hit.text || "The handwriting",
      src: picture(hit, box.join(), `!${side},${side}`, hit.turns),
      onerror: () => frame.replaceWith(h("span.missing", {}, "The scan is missing or has changed.")),
    }),
    h("span.marker", { style: within(box, marked, hit.turns) }),
  );
  return frame;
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

async function copyLink(hit) {
  const address = new URL(hitLink(hit), location).href;
  // Browsers offer the clipboard only to localhost and https.
  await Promise.resolve()
    .then(() => navigator.clipboard.writeText(address))
    .then(
      () => toast("Link copied."),
      () => toast(address),
    );
}

export function card(hit, badge, ...actions) {
  const [before, word, after] = hit.context_parts;
  return h(
    "li.card",
    {},
    h(
      "a",
      { href: hitLink(hit, { ...searchState(), q: hit.query }), title: "Open the page" },
      [hit.match_box, ...hit.continued].map((part, line) => crop(hit, hit.context_boxes[line], part)),
    ),
    h("p.reading", { dir: "auto" }, before, h("mark", {}, word), after),
    h(
      "div.row",
      {},
      badge,
      source(hit),
      doubtBadge(hit),
      h("span.actions", {}, actions, button("Copy link", () => copyLink(hit))),
    ),
  );
}
