// What else a word may say. Choosing one corrects the word.

import { server } from "./api.js";
import { button, fill, h, percent } from "./dom.js";
import { action, correct, note } from "./notes.js";

// A word is marked if it is more likely wrong than right.
const UNSURE = 0.5;
// An alternative that is less likely than this is not worth a glance.
const LEAST_LIKELY = 0.01;

const hasLetters = (text) => /[\p{L}\p{N}]/u.test(text);
export const isUnsure = ({ text, confidence }) => confidence < UNSURE && hasLetters(text);

function choice(word, { text, probability }) {
  const content = [h("b", { dir: "auto" }, text), " ", percent(probability)];
  if (!server.writable) return h("span.guess", {}, content);
  function choose() {
    closeMenu();
    return note("corrected", word, text);
  }
  return action(content, choose, { className: "guess", title: `It says “${text}”` });
}

export const alternatives = (word) =>
  word.alternatives
    .filter(({ text, probability }) => probability >= LEAST_LIKELY && hasLetters(text))
    .map((each) => choice(word, each));

const menu = h("div.word-menu", { popover: "auto", role: "group", "aria-label": "What the word may say" });
document.body.append(menu);
export const closeMenu = () => menu.togglePopover(false);

menu.onkeydown = (event) => {
  const next = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
  if (next) {
    event.preventDefault();
    event.target[next]?.focus();
  }
};

// Opens the menu below the word's element, or above it if it would not fit.
export function openMenu(word, anchor) {
  function typeIt() {
    closeMenu();
    correct(word);
  }
  const asRead = choice(word, { text: word.text, probability: word.confidence });
  fill(menu, asRead, alternatives(word), server.writable && button("Something else…", typeIt));
  menu.togglePopover(true);
  const { left, top, bottom } = anchor.getBoundingClientRect();
  menu.style.left = `${Math.min(left, innerWidth - menu.offsetWidth)}px`;
  menu.style.top = `${bottom + menu.offsetHeight > innerHeight ? top - menu.offsetHeight : bottom}px`;
  menu.querySelector("button")?.focus();
}
