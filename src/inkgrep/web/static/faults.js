// What is wrong with a collection's scans, each kind with its remedy.

import { add, chooseFolder } from "./adding.js";
import { server } from "./api.js";
import { button, formatted, h, once, pageName } from "./dom.js";
import { askToForget, starter } from "./managing.js";
import { link } from "./state.js";

const FAULTS = {
  missing: {
    one: "scan is missing",
    several: "scans are missing",
    remedy:
      "If they are on a drive, plug it in: nothing is lost meanwhile. If they have moved, show where they are now.",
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
    remedy:
      "They are searched as they were, and cannot be shown. Once they are read again, your notes follow their words.",
    isGrave: true,
  },
  hard: {
    one: "page was hard to read",
    several: "pages were hard to read",
    remedy:
      "Searches miss many words on them. Look through them yourself, or adapt the model below. A sharper scan helps too.",
  },
  blank: {
    one: "page seems blank",
    several: "pages seem blank",
    remedy: "No writing was found on them. If there is some, scan them again with more contrast.",
  },
};

// The ids of the faults that are unfolded, which outlast a redrawing.
const unfolded = new Set();

function fault(id, { one, several, remedy, isGrave }, { count, listed }, actions) {
  const name = (each) => (each.key ? h("a", { href: link({ page: each.key }, {}) }, pageName(each)) : each.name);
  const entries = listed.map((each) => h("li", {}, name(each), h("span.quiet", {}, ` ${each.remark}`)));
  const others = count - listed.length;
  return h(
    "details.fault",
    { open: unfolded.has(id), ontoggle: ({ target }) => (target.open ? unfolded.add(id) : unfolded.delete(id)) },
    h(isGrave ? "summary.alarm" : "summary", {}, `${formatted(count)} ${count === 1 ? one : several}`),
    h("p", {}, remedy),
    h("ul", {}, entries, others > 0 && h("li.quiet", {}, `and ${formatted(others)} more`)),
    h("div.row", {}, actions),
  );
}

export function faults(own, found) {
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
  const kinds = Object.keys(FAULTS).filter((kind) => found[kind].count && !(kind === "unfinished" && server.task));
  return kinds.map((kind) => fault(`${own.name} ${kind}`, FAULTS[kind], found[kind], actions[kind]));
}
