// What a list of hits is worth, and what to try next.

import { server } from "./api.js";
import { counted, h, percent } from "./dom.js";
import { describeFilters } from "./filters.js";
import { help } from "./help.js";
import { filterState, link } from "./state.js";

function caveat({ searchable, is_empty, hard_pages, unread_files }) {
  if (is_empty) return h("p", {}, "No page passes the filters, so nothing was searched.");
  const hard = `${counted(hard_pages, "page")} ${hard_pages === 1 ? "was" : "were"} hard to read`;
  const unread = `${counted(unread_files, "file")} could not be read`;
  return h(
    "p",
    {},
    `About ${percent(searchable)} of the words were searchable, and `,
    hard_pages ? h("a", { href: link({ view: "pages", hard: 1 }, filterState()) }, hard) : "no page was hard to read",
    ". ",
    unread_files > 0 && [server.manages ? h("a", { href: "?view=collections" }, unread) : unread, ", or not whole."],
  );
}

const offer = (changes, ...label) => h("a.button", { href: link(changes) }, label);

export function advice({ total, histogram, more, outside, similar, wider, is_by_picture, coverage }) {
  const faint = histogram.reduce((a, b) => a + b) - total;
  const isFiltered = outside !== null;
  return h(
    "div.advice",
    {},
    isFiltered &&
      h("p", {}, `Only the pages ${describeFilters()} were searched. `, !outside && "The others have no hits either."),
    outside > 0 && offer({ folder: "", where: [] }, `Show ${counted(outside, "hit")} in all pages`),
    faint > 0 && !more && offer({ min: 0 }, `Show ${counted(faint, "fainter hit")}`),
    similar.map((word) => offer({ q: word }, h("code", {}, word), "is in these pages")),
    wider.map(({ query, finds }) => offer({ q: query }, h("code", {}, query), finds)),
    !total &&
      is_by_picture &&
      h(
        "p",
        {},
        "A picture works best when it shows one word, upright and closely cut. Typing the letters that you can read, with * for the rest, may find more.",
      ),
    caveat(coverage),
    !total && help(),
  );
}
