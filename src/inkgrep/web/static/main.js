// Choosing the view from the URL.

import { server, signIn } from "./api.js";
import collections from "./collections.js";
import { fill, focusWithin } from "./dom.js";
import { resolveFolder } from "./filters.js";
import "./picture.js";
import { field, showQuery } from "./query.js";
import queryList from "./query-list.js";
import results from "./results.js";
import saved from "./saved.js";
import { change, filterState, go, link, state } from "./state.js";
import { watch } from "./status.js";
import thumbnails from "./thumbnails.js";
import { toast } from "./toast.js";
import viewer from "./viewer.js";
import welcome from "./welcome.js";
import words from "./words.js";

const VIEWS = { pages: thumbnails, notes: saved, collections, list: queryList, names: words, years: words, words };

const [main, header] = ["main", "header"].map((name) => document.querySelector(name));
// For each view that was left: how far it was scrolled, and what had the focus.
const leftViews = new Map();
let current;
let hadPages = false;

function viewFor(now) {
  const view = now.page ? viewer : (VIEWS[now.view] ?? (now.q ? results : welcome));
  // Notes outlast their pages.
  const needsNoPages = view === collections || (view === saved && server.contents);
  return server.pages || needsNoPages ? view : welcome;
}

function render() {
  if (server.pages === undefined) return;
  const now = state();
  const folder = now.folder && resolveFolder(now.folder);
  // A folder that is still being indexed may yet appear.
  if (folder !== now.folder && (folder || !server.task)) {
    if (!folder) toast(`The folder ${now.folder} is no longer in the index, so all pages are shown.`);
    return change({ folder }, { replace: true });
  }
  const view = viewFor(now);
  showQuery(now);
  field.form.inert = !server.pages;
  document.title = now.q ? `${now.q} · inkgrep` : "inkgrep";
  for (const tab of header.querySelectorAll("nav a")) {
    const own = new URLSearchParams(tab.search).get("view");
    tab.ariaCurrent = VIEWS[own] === (view === queryList ? words : view) ? "page" : null;
    if (own === "pages") tab.href = link({ view: own }, filterState(now));
  }
  if (view !== current) {
    leftViews.set(current, { top: scrollY, focused: focusWithin(main) });
    fill(main, view.element);
    const { top = 0, focused } = leftViews.get(view) ?? {};
    scrollTo(0, top);
    if (document.activeElement === document.body) focused?.focus({ preventScroll: true });
    current = view;
  }
  view.show(now);
  // The field takes the focus as soon as there is something to search.
  if (server.pages && !hadPages && view === welcome) field.focus();
  hadPages = server.pages > 0;
}

addEventListener("click", (event) => {
  const anchor = event.target.closest("a[href]:not([download], [role], [target])");
  if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  // The second click of a double click would land in the next view.
  if (event.detail < 2) go(anchor.href);
});

// So that nothing scrolls into view under the header.
new ResizeObserver(() => document.documentElement.style.setProperty("--header", `${header.offsetHeight}px`)).observe(
  header,
);
history.scrollRestoration = "manual";
addEventListener("statechange", render);
addEventListener("popstate", render);

const { token } = state();
if (token) {
  // It must not stay in the history, or in a link that is copied.
  change({ token: "" }, { replace: true });
  await signIn(token).catch((error) => toast(error.message));
}
await watch();
