// Typing a line's text. Every keystroke goes to a draft, which is dropped only once the server has stored the line.

import { overlap } from "./boxes.js";
import { h, pageName } from "./dom.js";
import { drafts } from "./drafts.js";
import { notesAt, removeNote } from "./notebook.js";
import { action, LONGEST_TEXT, note, takeBack, undoOrRedo } from "./notes.js";
import { toast } from "./toast.js";

const collapseSpaces = (text) => text.trim().split(/\s+/).join(" ");
const draftName = ({ page_key, box }) => `line ${page_key} ${box}`;
const keepDraft = (line, text) =>
  drafts.set(draftName(line), { text, page_key: line.page_key, box: line.box, source: pageName(line) });

// The boxes of slanted lines overlap, so a note belongs only to the line that it fits best.
export const transcriptionsOf = (line) =>
  notesAt(line).filter(
    ({ kind, boxes: [box] }) =>
      kind === "transcribed" && line.all_boxes.every((other) => overlap(other, box) <= overlap(line.box, box)),
  );

// By draft name, the texts that are on their way to the server. They go one at a time, so that the later overrules.
const sending = new Map();
let queue = Promise.resolve();
export const isSending = (line) => sending.has(draftName(line));

export function draftOf(line) {
  // A tab that was closed just as the line was stored has left its draft behind.
  const isStored = (text) => text === line.text && !isSending(line) && transcriptionsOf(line).length > 0;
  if (isStored(drafts.get(draftName(line))?.text)) drafts.delete(draftName(line));
  return drafts.get(draftName(line))?.text;
}

// `onChange` is called when a line should be drawn again, and may return a promise of the page's new text.
export function editor({ onChange, onStep }) {
  let line;
  let isTypedIn = false;
  const field = h("textarea", {
    rows: 1,
    dir: "auto",
    maxLength: LONGEST_TEXT,
    spellcheck: false,
    autocapitalize: "off",
    "aria-label": "The line's text",
  });

  function grow() {
    field.style.height = "auto";
    field.style.height = `${field.scrollHeight + field.offsetHeight - field.clientHeight}px`;
  }

  function store(own, text) {
    const name = draftName(own);
    keepDraft(own, text);
    sending.set(name, text);
    queue = queue.then(async () => {
      try {
        await note("transcribed", own, text);
        await onChange({ isStored: true });
        if (draftOf(own) === text) drafts.delete(name);
      } catch (error) {
        toast(`The line is not stored yet, but this browser keeps it. ${error.message}`);
        const retry = () => draftOf(own) === text && !isSending(own) && store(own, text);
        if (error.isOffline) addEventListener("reconnect", retry, { once: true });
      }
      if (sending.get(name) === text) sending.delete(name);
      onChange();
    });
  }

  function leave() {
    const left = line;
    line = undefined;
    onChange({ focus: left });
  }

  // An unchanged line is not stored unless the reader vouches for it: its other likely letters would be lost to
  // searches.
  function close({ isVouched = false } = {}) {
    if (!line) return;
    const text = collapseSpaces(field.value);
    if (sending.get(draftName(line)) === text) keepDraft(line, text);
    else if (text && (isVouched || text !== line.text || isSending(line))) store(line, text);
    else drafts.delete(draftName(line));
    if (!text && line.text) toast("A line cannot be emptied, so it stays as it was.");
    leave();
  }

  function discard() {
    const [own, text] = [line, field.value];
    if (!isSending(own)) {
      drafts.delete(draftName(own));
      if (collapseSpaces(text) !== own.text)
        toast(
          "Your typing was discarded.",
          action("Undo", () => {
            keepDraft(own, text);
            onChange();
          }),
        );
    }
    leave();
  }

  // Back to what the model read. Only the last text is offered for Undo, since it overruled the others.
  async function revert() {
    const notes = transcriptionsOf(line);
    discard();
    for (const { id } of notes.slice(0, -1)) await removeNote(id);
    await takeBack(notes.at(-1));
  }

  field.oninput = () => {
    isTypedIn = true;
    keepDraft(line, field.value);
    grow();
  };
  field.onkeydown = (event) => {
    if (event.isComposing) return;
    if (event.key === "Enter") {
      const left = line;
      close({ isVouched: event.ctrlKey || event.metaKey });
      onStep(left, event.shiftKey ? -1 : 1);
    } else if (event.key === "Escape") discard();
    else if (!isTypedIn && undoOrRedo(event)) queue = queue.then(undoOrRedo(event));
    else return;
    event.preventDefault();
    event.stopPropagation();
  };

  const reverter = action("Revert", revert, { title: "Go back to what inkgrep read" });
  const buttons = h(
    "div.row",
    {},
    reverter,
    action("Cancel", discard, { title: "Escape" }),
    action("Store", () => close({ isVouched: true }), { className: "primary", title: "Ctrl+Enter" }),
  );
  const element = h("div.editor", {}, field, buttons);

  return {
    element,
    close,
    // What was typed stays as a draft.
    suspend: () => line && leave(),
    refocus: () => line && field.focus({ preventScroll: true }),
    line: () => line,
    retry: (own) => {
      store(own, collapseSpaces(draftOf(own)));
      onChange();
    },

    // `word` is the number of the word to select. Without it, the cursor goes to the end.
    open(wanted, word) {
      if (wanted === line) return field.focus();
      close();
      line = wanted;
      field.value = draftOf(line) ?? line.text;
      isTypedIn = false;
      reverter.hidden = !transcriptionsOf(line).length;
      onChange();
      grow();
      field.focus({ preventScroll: true });
      const words = field.value.split(" ");
      const end = word === undefined ? field.value.length : words.slice(0, word + 1).join(" ").length;
      field.setSelectionRange(end - (words[word]?.length ?? 0), end);
      element.scrollIntoView({ block: "nearest" });
    },

    // The page's text has been fetched again. A field that was not typed in follows it.
    update(fresh) {
      line = fresh;
      if (!isTypedIn && draftOf(line) === undefined && field.value !== line.text) field.value = line.text;
    },
  };
}
