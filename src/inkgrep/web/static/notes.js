// Confirming, rejecting, correcting and saving a hit, each of which can be undone.

import { addNote, collection, undoNote } from "./api.js";
import { button, fill, h } from "./dom.js";
import { refresh } from "./state.js";

let hiding;

export function toast(...content) {
  const element = fill(document.querySelector("#toast"), content);
  clearTimeout(hiding);
  hiding = setTimeout(() => fill(element), 10000);
}

async function changing(action, ...done) {
  try {
    toast(...(await action()), ...done);
    collection.revision++;
    refresh();
  } catch (error) {
    toast(error.message);
  }
}

export const undo = (id) => changing(async () => (await undoNote(id), ["Undone."]));

const note = (kind, hit, text) =>
  changing(async () => {
    const { id } = await addNote(kind, hit, text);
    return [`${kind[0].toUpperCase()}${kind.slice(1)}.`, button("Undo", () => undo(id))];
  });

function ask(question, field, verb, onAnswer) {
  const dialog = h(
    "dialog",
    { onclose: () => dialog.remove() },
    h(
      "form",
      { method: "dialog", onsubmit: () => onAnswer(field.value) },
      h("label", {}, question, field),
      h("div.row", {}, button("Cancel", () => dialog.close()), h("button.primary", {}, verb)),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  field.select();
}

export const correct = (hit) =>
  ask("What does it say?", h("input", { value: hit.text, required: true, maxLength: 200 }), "Correct", (text) =>
    note("corrected", hit, text),
  );

const save = (hit) =>
  ask("A note to keep with it, if you like", h("input", { maxLength: 10000 }), "Save", (text) => note("saved", hit, text));

export const noteButtons = (hit) =>
  collection.writable && [
    button("Confirm", () => note("confirmed", hit), { title: "This hit is right" }),
    button("Reject", () => note("rejected", hit), { title: "This hit is wrong" }),
    button("Correct", () => correct(hit), { title: "Type what the word says" }),
    button("Save", () => save(hit)),
  ];
