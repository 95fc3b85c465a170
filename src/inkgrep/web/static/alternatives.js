// What else a word may say. Choosing one corrects the word.

import { collection } from "./api.js";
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
  if (!collection.writable) return h("span.guess", {}, content);
  return action(content, () => (closeMenu(), note("corrected", word, text)), { className: "guess", title: `It says “${text}”` });
}

export const alternatives = (word) =>
  word.alternatives.filter(({ text, probability }) => probability >= LEAST_LIKELY && hasLetters(text)).map((each) => choice(word, each));

const menu = h("div.word-menu", { popover: "auto", role: "group", "aria-label": "What the word may say" });
document.body.append(menu);
export const closeMenu = () => menu.togglePopover(false);

menu.onkeydown = (event) => {
  const next = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
  if (next) (event.preventDefault(), event.target[next]?.focus());
};

// Below the word's element, or above it where there is no room.
export function openMenu(word, anchor) {
  const typeIt = collection.writable && button("Something else…", () => (closeMenu(), correct(word)));
  fill(menu, choice(word, { text: word.text, probability: word.confidence }), alternatives(word), typeIt).togglePopover(true);
  const { left, top, bottom } = anchor.getBoundingClientRect();
  menu.style.left = `${Math.min(left, innerWidth - menu.offsetWidth)}px`;
  menu.style.top = `${bottom + menu.offsetHeight > innerHeight ? top - menu.offsetHeight : bottom}px`;
  menu.querySelector("button")?.focus();
}
