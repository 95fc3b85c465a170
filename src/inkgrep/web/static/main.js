// Choosing the view from the URL, and the parts that every view shares.

import { collection, get, upload } from "./api.js";
import { counted, fill, h, isTyping, problem } from "./dom.js";
import { toast } from "./notes.js";
import pages from "./pages.js";
import results from "./results.js";
import saved from "./saved.js";
import { go, link, refresh, searchState, state } from "./state.js";
import viewer from "./viewer.js";
import welcome from "./welcome.js";

// Milliseconds: the pause in typing that starts a search, and between looks at the indexing.
const TYPING_PAUSE = 40;
const POLL = 1500;

const [main, query, banner, picture] = ["main", "#query", "#banner", "#picture"].map((name) => document.querySelector(name));
const scrolls = new Map();
let current;

function render() {
  if (collection.pages === undefined) return;
  const now = state();
  const view = now.page ? viewer : ({ pages, notes: saved }[now.view] ?? (now.q ? results : welcome));
  if (!typing && query.value.trim() !== (now.q ?? "")) query.value = now.q ?? "";
  document.title = now.q ? `${now.q} · inkgrep` : "inkgrep";
  for (const tab of document.querySelectorAll(".top nav a")) tab.ariaCurrent = tab.search === `?view=${now.view}` ? "page" : null;
  if (view !== current) {
    scrolls.set(current, scrollY);
    fill(main, view.element);
    scrollTo(0, scrolls.get(view) ?? 0);
    current = view;
  }
  view.show(now);
}

// One spell of typing is one step in the history.
let typing;
let isNewSpell = true;
function search() {
  clearTimeout(typing);
  typing = undefined;
  go(link({ q: query.value.trim() }, searchState()), { replace: !isNewSpell });
  isNewSpell = false;
}
query.oninput = () => (clearTimeout(typing), (typing = setTimeout(search, TYPING_PAUSE)));
query.onblur = () => (isNewSpell = true);
query.form.onsubmit = (event) => {
  event.preventDefault();
  if (typing || current !== results) search();
  isNewSpell = true;
};

async function searchByPicture(file) {
  try {
    go(link({ q: (await upload(file)).query }, searchState()));
  } catch (error) {
    toast(error.message);
  }
}
document.querySelector("#by-picture").onclick = () => picture.click();
picture.onchange = () => (searchByPicture(picture.files[0]), (picture.value = ""));
addEventListener("dragover", (event) => event.preventDefault());
for (const type of ["drop", "paste"]) {
  addEventListener(type, (event) => {
    const [file] = (event.dataTransfer ?? event.clipboardData).files;
    if (file) (event.preventDefault(), searchByPicture(file));
  });
}

addEventListener("click", (event) => {
  const anchor = event.target.closest("a[href]:not([download], [role])");
  if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(anchor.href);
});
addEventListener("keydown", (event) => {
  if (event.key === "/" && !isTyping(event)) (event.preventDefault(), query.select());
});

async function watch() {
  const status = await get("status");
  const hasGrown = status.pages !== collection.pages;
  Object.assign(collection, status);
  const skipped = Object.entries(status.skipped);
  const { files, files_done } = status.indexing ?? {};
  fill(
    banner,
    status.indexing && [
      h("progress", { max: files, value: files_done, "aria-label": "Indexing" }),
      `Reading your scans: ${files_done} of ${counted(files, "file")}. You can search those already.`,
    ],
    status.failure && `Indexing stopped: ${status.failure}`,
    skipped.length > 0 &&
      h("details", {}, h("summary", {}, `${counted(skipped.length, "file")} could not be read`), skipped.map((pair) => h("p", {}, pair.join(": ")))),
  );
  if (hasGrown) (collection.revision++, refresh());
  if (status.indexing) setTimeout(watch, POLL);
}

history.scrollRestoration = "manual";
addEventListener("statechange", render);
addEventListener("popstate", () => ((isNewSpell = true), render()));
watch().then(
  () => current === welcome && query.focus(),
  (error) => fill(main, problem(error)),
);
