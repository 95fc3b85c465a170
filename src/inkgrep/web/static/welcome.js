// The empty page: what is here, and what can be asked.

import { collection } from "./api.js";
import { counted, fill, h } from "./dom.js";
import { link } from "./state.js";

const EXAMPLES = [
  ["orders", "A word, whatever its case and accents"],
  ['"fort cumberland"', "A phrase, across a line break too"],
  ["meyer~", "Other spellings as well: Maier, Meier"],
  ["*burg", "Words that end so"],
  ["sm?th", "Any one letter for the question mark"],
  ["jean NEAR dupont", "In one line, one table row or neighbouring lines"],
  ["1905..1908", "Any number in that range"],
  ["rent NOT paid", "Pages with one word and without the other"],
  ["/18[0-9][0-9]/", "A regular expression"],
];

const element = h("section.welcome");

function show() {
  fill(
    element,
    h("h1", {}, `Search ${counted(collection.pages, "page")} of handwriting`),
    h("p", {}, "Nobody has transcribed them. Each hit shows the chance that it is right."),
    h(
      "ul.examples",
      {},
      EXAMPLES.map(([q, what]) => h("li", {}, h("a", { href: link({ q }, {}) }, h("code", {}, q), h("span", {}, what)))),
    ),
    h(
      "p",
      {},
      "Stuck on a word? ",
      h("a", { href: "?view=pages" }, "Open its page"),
      " and select the letters, to see the same shape in clearer words. You can also paste or drop a picture of a word.",
    ),
  );
}

export default { element, show };
