// Choosing the view from the URL.

import { collection, signIn } from "./api.js";
import collections from "./collections.js";
import { fill } from "./dom.js";
import { resolveFolder } from "./filters.js";
import list from "./list.js";
import pages from "./pages.js";
import "./picture.js";
import { field, showQuery } from "./query.js";
import results from "./results.js";
import saved from "./saved.js";
import { change, filterState, go, link, state } from "./state.js";
import { watch } from "./status.js";
import { toast } from "./toast.js";
import viewer from "./viewer.js";
import welcome from "./welcome.js";
import words from "./words.js";

const VIEWS = { pages, notes: saved, collections, list, names: words, years: words, words };

const [main, header] = ["main", "header"].map((name) => document.querySelector(name));
// For each view that was left: how far it was scrolled, and what had the focus.
const places = new Map();
let current;

function viewFor(now) {
  const view = now.page ? viewer : (VIEWS[now.view] ?? (now.q ? results : welcome));
  return collection.pages || view === collections || (view === saved && collection.contents) ? view : welcome;
}

function render() {
  if (collection.pages === undefined) return;
  const now = state();
  const folder = now.folder && resolveFolder(now.folder);
  // A folder that is still being indexed may yet appear.
  if (folder !== now.folder && (folder || !collection.task)) {
    if (!folder) toast(`The folder ${now.folder} is no longer in the index, so all pages are shown.`);
    return change({ folder }, { replace: true });
  }
  const view = viewFor(now);
  showQuery(now);
  field.form.inert = !collection.pages;
  document.title = now.q ? `${now.q} · inkgrep` : "inkgrep";
  for (const tab of header.querySelectorAll("nav a")) {
    const own = new URLSearchParams(tab.search).get("view");
    tab.ariaCurrent = VIEWS[own] === (view === list ? words : view) ? "page" : null;
    if (own === "pages") tab.href = link({ view: own }, filterState(now));
  }
  if (view !== current) {
    places.set(current, { top: scrollY, focused: main.contains(document.activeElement) ? document.activeElement : undefined });
    fill(main, view.element);
    const { top = 0, focused } = places.get(view) ?? {};
    scrollTo(0, top);
    if (document.activeElement === document.body) focused?.focus({ preventScroll: true });
    current = view;
  }
  view.show(now);
}

addEventListener("click", (event) => {
  const anchor = event.target.closest("a[href]:not([download], [role], [target])");
  if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  // The second click of a double click would land in the next view.
  if (event.detail < 2) go(anchor.href);
});

// So that nothing scrolls into view under the header.
new ResizeObserver(() => document.documentElement.style.setProperty("--header", `${header.offsetHeight}px`)).observe(header);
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
if (current === welcome) field.focus();
