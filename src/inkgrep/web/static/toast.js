// The passing message in the corner, and copying, which ends in one.

import { fill, h } from "./dom.js";

// Milliseconds: long enough to find and press its Undo.
const SHOWN_FOR = 12000;

const element = document.querySelector("#toast");
let hiding;

function hide() {
  if (element.matches(":hover, :focus-within")) hiding = setTimeout(hide, SHOWN_FOR);
  else fill(element);
}

export function toast(...content) {
  fill(element, content);
  clearTimeout(hiding);
  hiding = setTimeout(hide, SHOWN_FOR);
}

export const complain = (error) => toast(error.message);

// Browsers offer the clipboard only to localhost and https. Elsewhere the reader gets the text, selected.
export async function copy(text, message) {
  try {
    await navigator.clipboard.writeText(text);
    toast(message);
  } catch {
    const field = h("input", { value: text, readOnly: true, size: 40, "aria-label": "Text to copy" });
    toast("Copy this:", field);
    field.focus();
    field.select();
  }
}
