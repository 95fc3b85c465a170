// The first page: what is here and what can be asked, or how to begin if nothing is.

import { addingForm } from "./adding.js";
import { server } from "./api.js";
import { counted, fill, h } from "./dom.js";
import { examples } from "./help.js";

const adding = addingForm();
const title = h("h1");
const invitation = h(
  "div",
  {},
  h("p", {}, "Show inkgrep where the scans are. It reads them on this computer, and never changes them."),
  adding.element,
);
const reading = h(
  "p",
  {},
  "The first pages will be ready in a moment. ",
  h("a", { href: "?view=collections" }, "Collections"),
  " shows how far it has come.",
);
const guide = h(
  "div",
  {},
  h("p", {}, "Nobody has to transcribe them. Each hit shows the chance that it is right."),
  examples(),
  h(
    "p",
    {},
    "Not sure what to look for? See the ",
    h("a", { href: "?view=names" }, "names"),
    " and ",
    h("a", { href: "?view=years" }, "years"),
    " in these pages, or search ",
    h("a", { href: "?view=list" }, "a whole list"),
    " at once.",
  ),
  h(
    "p",
    {},
    "Stuck on a word? ",
    h("a", { href: "?view=pages" }, "Open its page"),
    " and select the letters, to see the same shape in clearer words. You can also paste or drop a picture of a word.",
  ),
);
const element = h("section.welcome", {}, title, invitation, reading, guide);

function show() {
  const { pages, task } = server;
  fill(title, pages ? `Search ${counted(pages, "page")} of handwriting` : "Search your handwritten pages");
  guide.hidden = !pages;
  reading.hidden = pages > 0 || !task;
  invitation.hidden = pages > 0 || Boolean(task);
  adding.show();
}

export default { element, show };
