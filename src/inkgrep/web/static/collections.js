// The Collections page: what is in the index, what is wrong with it, and for its owner, all that can be done about that.

import { add, addingForm, chooseFolder } from "./adding.js";
import { collection, get, post } from "./api.js";
import { button, counted, fill, h, modal, once, pageName, percent, problem } from "./dom.js";
import { link } from "./state.js";
import { watch } from "./status.js";
import { taskList } from "./tasks.js";
import { complain, copy } from "./toast.js";

const FORMATS = {
  text: "Plain text",
  pdf: "Searchable PDF",
  page: "PAGE XML",
  alto: "ALTO XML",
  tei: "TEI",
  opensearch: "OpenSearch bulk files",
};
const ADAPTING_MINUTES = [5, 20, 60];
const FAULTS = {
  missing: {
    one: "scan is missing",
    several: "scans are missing",
    remedy: "If they are on a drive, plug it in: nothing is lost meanwhile. If they have moved, show where they are now.",
    isGrave: true,
  },
  unreadable: {
    one: "file could not be read",
    several: "files could not be read",
    remedy: "Nothing on them is found. Replace them, or save them as JPEG, TIFF or PDF, and try again.",
    isGrave: true,
  },
  unfinished: {
    one: "file was not read to the end",
    several: "files were not read to the end",
    remedy: "Reading carries on where it stopped.",
    isGrave: true,
  },
  changed: {
    one: "scan has changed",
    several: "scans have changed",
    remedy: "They are searched as they were, and cannot be shown. Once they are read again, your notes follow their words.",
    isGrave: true,
  },
  hard: {
    one: "page was hard to read",
    several: "pages were hard to read",
    remedy: "Searches miss many words on them. Look through them yourself, or adapt the model below. A sharper scan helps too.",
  },
  blank: {
    one: "page seems blank",
    several: "pages seem blank",
    remedy: "No writing was found on them. If there is some, scan them again with more contrast.",
  },
};

const start = (action, values) => post(`manage/${action}`, values).then(watch);
const starter = (label, action, values, properties) =>
  button(
    label,
    once(() => start(action, values).catch(complain)),
    properties,
  );

// The dialog stays open if `action` fails.
function ask(title, content, verb, action) {
  const failure = h("div");
  const agree = once(() =>
    action().then(
      () => dialog.close(),
      (error) => fill(failure, problem(error)),
    ),
  );
  const cancel = button(
    "Cancel",
    once(() => dialog.close()),
  );
  const dialog = modal("dialog", title, content, failure, h("div.row", {}, cancel, button(verb, agree, { className: "primary" })));
}

const KEPT = "Your notes on them are kept, and return if they are added again.";

const askToRemove = ({ name, pages }) =>
  ask(
    `Remove ${name}?`,
    h("p", {}, `Its ${counted(pages, "page")} will no longer be searched. The scans themselves are not touched. ${KEPT}`),
    "Remove",
    () => start("remove", { collection: name }),
  );

const askToForget = ({ name }, count) =>
  ask(
    `Remove ${counted(count, "missing scan")}?`,
    h("p", {}, `What was read on them is lost, and can no longer be searched. If they are only on an unplugged drive, keep them. ${KEPT}`),
    "Remove",
    () => start("remove", { collection: name, missing: count }),
  );

function askToExport({ name }) {
  const format = h(
    "select",
    {},
    Object.entries(FORMATS).map(([value, label]) => h("option", { value }, label)),
  );
  const content = [
    h("label", {}, "Format", format),
    h("p.quiet", {}, "The best reading of each page, with your corrections, as a ZIP to download."),
  ];
  ask(`Export ${name}`, content, "Export", () => start("export", { collection: name, format: format.value }));
}

function askToAdapt({ id }) {
  const minutes = h(
    "select",
    {},
    ADAPTING_MINUTES.map((value) => h("option", { value }, counted(value, "minute"))),
  );
  const content = [
    h("label", {}, "How long it may learn", minutes),
    h("p.quiet", {}, "Then it reads all pages again. You can search meanwhile, and undo it afterwards."),
  ];
  ask("Adapt to these hands", content, "Adapt", () => start("adapt", { index: id, minutes: Number(minutes.value) }));
}

// The ids of the faults that are unfolded, which outlast a redrawing.
const unfolded = new Set();

function fault(id, { one, several, remedy, isGrave }, { count, listed }, actions) {
  const name = (each) => (each.key ? h("a", { href: link({ page: each.key }, {}) }, pageName(each)) : each.name);
  const entries = listed.map((each) => h("li", {}, name(each), h("span.quiet", {}, ` ${each.remark}`)));
  const others = count - listed.length;
  return h(
    "details.fault",
    { open: unfolded.has(id), ontoggle: ({ target }) => (target.open ? unfolded.add(id) : unfolded.delete(id)) },
    h(isGrave ? "summary.alarm" : "summary", {}, `${count.toLocaleString("en")} ${count === 1 ? one : several}`),
    h("p", {}, remedy),
    h("ul", {}, entries, others > 0 && h("li.quiet", {}, `and ${others.toLocaleString("en")} more`)),
    h("div.row", {}, actions),
  );
}

function faults(own, found) {
  const rescan = (label) => starter(label, "rescan", { collection: own.name });
  const relocate = () => chooseFolder(`Where are the scans of ${own.name} now?`, "They are here", add);
  const actions = {
    missing: [
      button("Relocate…", once(relocate)),
      button(
        "Remove them…",
        once(() => askToForget(own, found.missing.count)),
      ),
    ],
    unreadable: rescan("Try again"),
    unfinished: rescan("Read the rest"),
    changed: rescan("Read them again"),
    hard: h("a.button", { href: link({ view: "pages", hard: 1, folder: own.name }, {}) }, "Look through them"),
  };
  // Files that are being read are unfinished too.
  const kinds = Object.keys(FAULTS).filter((kind) => found[kind].count && !(kind === "unfinished" && collection.task));
  return kinds.map((kind) => fault(`${own.name} ${kind}`, FAULTS[kind], found[kind], actions[kind]));
}

function entry(own, managed) {
  const { name, pages, searchable, hard_pages, is_complete } = own;
  const browse = (hard) => link({ view: "pages", folder: name, hard }, {});
  return h(
    "li.collection",
    {},
    h("h3", {}, pages ? h("a", { href: browse() }, name) : name),
    managed && h("p.quiet", {}, managed.location, !managed.exists && h("span.alarm", {}, " cannot be reached")),
    h(
      "p",
      {},
      pages ? `${counted(pages, "page")}. About ${percent(searchable)} of the words are searchable. ` : "No page of it has been read.",
      !managed && hard_pages > 0 && h("a", { href: browse(1) }, `${counted(hard_pages, "hard page")}.`),
    ),
    !is_complete && !collection.task && h("p.alarm", {}, "It was not read to the end, so searches miss some of its scans."),
    managed && [
      faults(own, managed.faults),
      h(
        "div.row",
        {},
        starter(is_complete || collection.task ? "Rescan" : "Read the rest", "rescan", { collection: own.name }, { title: "Read the scans that are new or changed" }),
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
const [failure, list, tuning] = [h("div"), h("ul"), h("div")];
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
  tuning,
  sharing,
);

let drawn;
let asked;
let isAsking = false;
let details;

function draw(collections) {
  const now = JSON.stringify([collections, details, !collection.task]);
  if (drawn === (drawn = now)) return;
  const focused = [...element.querySelectorAll("summary, button, a")].indexOf(document.activeElement);
  fill(
    list,
    collections.map((own) => entry(own, details?.collections[own.name])),
    !collections.length && h("p.quiet", {}, "There are none yet."),
  );
  fill(tuning, details && collection.pages > 0 && adapting(details.indexes));
  element.querySelectorAll("summary, button, a")[focused]?.focus({ preventScroll: true });
}

// Checking every scan takes a while. So the list is drawn first, and while a task runs the check waits for its end.
async function load() {
  const question = JSON.stringify([collection.revision, collection.manages, collection.task?.title, tasks.finished()]);
  if (isAsking || question === asked) return;
  const isFirst = asked === undefined;
  [isAsking, asked, element.ariaBusy] = [true, question, String(isFirst)];
  try {
    if (!collection.manages) details = undefined;
    const collections = await get("collections");
    draw(collections);
    if (collection.manages && (isFirst || !collection.task)) details = await get("manage/faults");
    draw(collections);
    fill(failure);
  } catch (error) {
    asked = undefined;
    fill(failure, !error.isOffline && problem(error));
  }
  [isAsking, element.ariaBusy] = [false, "false"];
  if (asked) load();
}

async function update() {
  adding.show();
  sharing.hidden = !collection.pages;
  await tasks.update();
  load();
}
addEventListener("status", () => element.isConnected && update());

export default { element, show: () => ((asked = undefined), update()) };
