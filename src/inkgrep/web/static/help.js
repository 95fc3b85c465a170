// The kinds of query, by example.

import { h } from "./dom.js";
import { link } from "./state.js";

const EXAMPLES = [
  ["orders", "A word, whatever its case and accents"],
  ['"fort cumberland"', "A phrase, across a line break too"],
  ["jean~", "Other spellings and forms as well: Jn, Joannes"],
  ["*burg", "Words that end so"],
  ["sm?th", "Any one letter for the question mark"],
  ["jean NEAR dupont", "In one table row, or in the same or neighbouring lines"],
  ["1905..1908", "Any number in that range"],
  ["meyer OR maier", "Either word"],
  ["rent NOT paid", "Pages with one word and without the other"],
  ["/18[0-9][0-9]/", "A regular expression"],
];

export const examples = () =>
  h(
    "ul.examples",
    {},
    EXAMPLES.map(([q, what]) => h("li", {}, h("a", { href: link({ q }, {}) }, h("code", {}, q), h("span", {}, what)))),
  );

export const help = () => h("details.help", {}, h("summary", {}, "How to ask"), examples());
