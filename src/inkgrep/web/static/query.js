// The search field. It searches while one types, and completes the last word from the collection's own.

import { get } from "./api.js";
import { fill, formatted, h, isTyping } from "./dom.js";
import { openList } from "./query-list.js";
import { go, link, searchState, state } from "./state.js";

// Milliseconds. A keystroke searches at once, unless the last search began less than this before.
const SEARCH_INTERVAL = 60;
const COMPLETIONS = 6;
// Two letters or more at the end, that are no part of a pattern or of a picture's name.
const LAST_WORD = /(?<=^|[\s"“(|]|(?:^|\s)-)(?!(?:AND|OR|NOT|NEAR)$)[\p{L}\p{M}\p{N}]{2,}$/u;

export const field = document.querySelector("#query");
const options = document.querySelector("#completions");
// The timer of a search that waits for its turn, and when the last one began.
let timer;
let searchedAt = -Infinity;
let isAsking = false;
let isClosed = true;
// One burst of typing is one step in the history.
let isNewBurst = true;

// Signs that only open a phrase, a group or a pattern are no query yet.
const typed = () => (/^[\s"“(/-]*$/.test(field.value) ? "" : field.value.trim());

function search() {
  clearTimeout(timer);
  timer = undefined;
  searchedAt = performance.now();
  const address = link({ q: typed() }, searchState());
  if (address !== location.search) go(address, { replace: !isNewBurst });
  isNewBurst = false;
}

function offer(words) {
  const option = ({ word, count }, place) =>
    h(
      "li",
      {
        id: `completion-${place}`,
        role: "option",
        "data-word": word,
        onpointerdown: (event) => event.preventDefault(),
        onclick: () => accept(word),
      },
      word,
      h("span.quiet", {}, formatted(count)),
    );
  fill(options, words.map(option));
  field.removeAttribute("aria-activedescendant");
}

const close = () => {
  isClosed = true;
  offer([]);
};

function accept(word) {
  field.value = field.value.replace(LAST_WORD, word);
  close();
  search();
}

// One request at a time, since the first may have to wait until the words are counted.
async function complete() {
  const [prefix] = field.value.match(LAST_WORD) ?? [];
  if (!prefix || isClosed) return offer([]);
  if (isAsking) return;
  const before = field.value;
  isAsking = true;
  const words = await get("words", { prefix, limit: COMPLETIONS }).catch(() => []);
  isAsking = false;
  if (field.value !== before || isClosed) return complete();
  offer(words.filter(({ word }) => word.toLowerCase() !== prefix.toLowerCase()));
}

function searchAndComplete() {
  search();
  complete();
}

field.oninput = () => {
  clearTimeout(timer);
  isClosed = false;
  const wait = searchedAt + SEARCH_INTERVAL - performance.now();
  if (wait > 0) timer = setTimeout(searchAndComplete, wait);
  else searchAndComplete();
};
field.onblur = () => {
  isNewBurst = true;
  close();
};
field.onkeydown = (event) => {
  const all = [...options.children];
  const place = all.findIndex((option) => option.ariaSelected === "true");
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!all.length || event.isComposing) return;
  if (step) {
    const next = all.at(place < 0 ? Math.min(step, 0) : (place + step) % all.length);
    for (const option of all) option.ariaSelected = option === next;
    field.setAttribute("aria-activedescendant", next.id);
  } else if (event.key === "Enter" && place >= 0) accept(all[place].dataset.word);
  else if (event.key === "Escape") close();
  else return;
  event.preventDefault();
};
// A column from a spreadsheet is a list of names. The field would run them together.
field.onpaste = (event) => {
  const text = event.clipboardData.getData("text/plain").trim();
  if (text.includes("\n")) {
    event.preventDefault();
    openList(text);
  }
};
field.form.onsubmit = (event) => {
  event.preventDefault();
  close();
  if (!timer && location.search === link({ q: typed() }, searchState())) dispatchEvent(new Event("searchagain"));
  search();
  isNewBurst = true;
};

addEventListener("popstate", () => (isNewBurst = true));
addEventListener("keydown", (event) => {
  if (event.key === "/" && !isTyping(event)) {
    event.preventDefault();
    field.select();
  }
});

export function showQuery({ q = "" } = state()) {
  if (!timer && typed() !== q) {
    field.value = q;
    close();
  }
}
