// Confirming, rejecting, correcting and saving a hit, each of which can be undone.

import { addNote, collection, editNote, undoNote } from "./api.js";
import { button, fill, h, problem } from "./dom.js";
import { refresh } from "./state.js";

let hiding;

export function toast(...content) {
  const element = fill(document.querySelector("#toast"), content);
  clearTimeout(hiding);
  hiding = setTimeout(() => fill(element), 10000);
}

function changed(...message) {
  toast(message);
  collection.revision++;
  refresh();
}

const complain = (error) => toast(error.message);

export const undo = (id) => undoNote(id).then(() => changed("Undone."), complain);

async function note(kind, hit, text) {
  const { id } = await addNote(kind, hit, text);
  changed(`${kind[0].toUpperCase()}${kind.slice(1)}.`, button("Undo", () => undo(id)));
}

// The dialog stays open until the answer is stored, so that a failure loses nothing that was typed.
function ask(question, field, verb, onAnswer) {
  const failure = h("div");
  async function submit(event) {
    event.preventDefault();
    await onAnswer(field.value).then(
      () => dialog.close(),
      (error) => fill(failure, problem(error)),
    );
  }
  const dialog = h(
    "dialog",
    { onclose: () => dialog.remove() },
    h(
      "form",
      { onsubmit: submit },
      h("label", {}, question, field),
      failure,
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

export const edit = (id, remark) =>
  ask("Your note", h("textarea", { value: remark, maxLength: 10000, rows: 4 }), "Save", async (text) => {
    await editNote(id, text);
    changed("Saved.");
  });

export const noteButtons = (hit) =>
  collection.writable && [
    button("Confirm", () => note("confirmed", hit).catch(complain), { title: "This hit is right" }),
    button("Reject", () => note("rejected", hit).catch(complain), { title: "This hit is wrong" }),
    button("Correct", () => correct(hit), { title: "Type what the word says" }),
    button("Save", () => save(hit)),
  ];
