// The Collections page: what is in the index and, for its owner, what is wrong with it and what can be done.

import { addingForm } from "./adding.js";
import { get, server } from "./api.js";
import { button, counted, fill, h, once, percent, problem } from "./dom.js";
import { faults } from "./faults.js";
import { askToAdapt, askToExport, askToRemove, start, starter } from "./managing.js";
import { link } from "./state.js";
import { taskList } from "./tasks.js";
import { copy } from "./toast.js";

function entry(own, managed) {
  const { name, pages, searchable, hard_pages, is_complete } = own;
  const rescan = is_complete || server.task ? "Rescan" : "Read the rest";
  const browse = (hard) => link({ view: "pages", folder: name, hard }, {});
  return h(
    "li.collection",
    {},
    h("h3", {}, pages ? h("a", { href: browse() }, name) : name),
    managed && h("p.quiet", {}, managed.location, !managed.exists && h("span.alarm", {}, " cannot be reached")),
    h(
      "p",
      {},
      pages
        ? `${counted(pages, "page")}. About ${percent(searchable)} of the words are searchable. `
        : "No page of it has been read.",
      !managed && hard_pages > 0 && h("a", { href: browse(1) }, `${counted(hard_pages, "hard page")}.`),
    ),
    !is_complete && !server.task && h("p.alarm", {}, "It was not read to the end, so searches miss some of its scans."),
    managed && [
      faults(own, managed.faults),
      h(
        "div.row",
        {},
        starter(rescan, "rescan", { collection: name }, { title: "Read the scans that are new or changed" }),
        pages > 0 &&
          button(
            "Export…",
            once(() => askToExport(own)),
          ),
        button(
          "Remove…",
          once(() => askToRemove(own)),
          { className: "apart" },
        ),
      ),
    ],
  );
}

const adapting = (indexes) => [
  h("h2", {}, "Adapt"),
  h("p.quiet", {}, "The model can get used to the hands in these pages, with no transcription. Your corrections help."),
  indexes.map((index) =>
    h(
      "p.row",
      {},
      button(
        "Adapt…",
        once(() => askToAdapt(index)),
      ),
      index.is_adapted && starter("Undo the last adaptation", "unadapt", { index: index.id }),
      indexes.length > 1 && index.name,
    ),
  ),
];

const iiif = new URL("iiif/collection", location).href;
const [tasks, adding] = [taskList(start), addingForm()];
const failure = h("div");
const list = h("ul");
const adaptation = h("div");
const sharing = h(
  "div",
  {},
  h("h2", {}, "In other viewers"),
  h(
    "p.quiet",
    {},
    "Mirador and other IIIF viewers can show and search these pages. One on another site needs inkgrep to be started with --allow-origin.",
  ),
  h(
    "p.row",
    {},
    h("code", {}, iiif),
    button("Copy", () => copy(iiif, "Address copied."), { "aria-label": "Copy the IIIF address" }),
  ),
);
const element = h(
  "section.browse.collections",
  {},
  h("h1", {}, "Collections"),
  tasks.element,
  failure,
  list,
  h("h2", {}, "Add scans"),
  adding.element,
  adaptation,
  sharing,
);

// What the list was last drawn from, and what was last asked for.
let drawn;
let asked;
let isAsking = false;
// What only the owner is told: where each collection lies, and its faults.
let details;

function draw(collections) {
  const now = JSON.stringify([collections, details, !server.task]);
  if (now === drawn) return;
  drawn = now;
  const focused = [...element.querySelectorAll("summary, button, a")].indexOf(document.activeElement);
  fill(
    list,
    collections.map((own) => entry(own, details?.collections[own.name])),
    !collections.length && h("p.quiet", {}, "There are none yet."),
  );
  fill(adaptation, details && server.pages > 0 && adapting(details.indexes));
  element.querySelectorAll("summary, button, a")[focused]?.focus({ preventScroll: true });
}

// Checking every scan takes a while. So the list is drawn first, and while a task runs the check waits for its end.
async function load() {
  const question = JSON.stringify([server.revision, server.manages, server.task?.title, tasks.finished()]);
  if (isAsking || question === asked) return;
  const isFirst = asked === undefined;
  isAsking = true;
  asked = question;
  element.ariaBusy = String(isFirst);
  try {
    if (!server.manages) details = undefined;
    const collections = await get("collections");
    draw(collections);
    if (server.manages && (isFirst || !server.task)) details = await get("manage/faults");
    draw(collections);
    fill(failure);
  } catch (error) {
    asked = undefined;
    fill(failure, !error.isOffline && problem(error));
  }
  isAsking = false;
  element.ariaBusy = "false";
  if (asked) load();
}

async function update() {
  adding.show();
  sharing.hidden = !server.pages;
  await tasks.update();
  load();
}
addEventListener("status", () => element.isConnected && update());

export default {
  element,
  show: () => {
    asked = undefined;
    update();
  },
};
