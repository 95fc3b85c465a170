// Confirming, rejecting, correcting and saving a hit, each of which can be undone.

import { server } from "./api.js";
import { button, fill, h, once, pageName, problem } from "./dom.js";
import { drafts } from "./drafts.js";
import { addNote, editNote, notebook, notesAt, removeNote, restoreNote, verdictOn } from "./notebook.js";
import { complain, toast } from "./toast.js";

// The server's limits, in characters.
export const LONGEST_TEXT = 2000;
const LONGEST_REMARK = 10000;

// A button that writes, once for a double click, and says so if that fails.
export const action = (label, write, properties) =>
  button(
    label,
    once(() => Promise.resolve(write()).catch(complain)),
    properties,
  );

const NAMES = {
  confirmed: "Confirmation",
  rejected: "Rejection",
  corrected: "Correction",
  transcribed: "Line",
  saved: "Saved hit",
};
const MESSAGES = {
  confirmed: "Confirmed.",
  rejected: "Rejected.",
  corrected: "Corrected.",
  transcribed: "Line stored.",
  saved: "Saved.",
};

// Stacks of notes, each an `id` and a `kind`: those that this tab has added, and those that it has taken back.
let added = [];
let undone = [];
const without = (stack, { id }) => stack.filter((other) => other.id !== id);

export async function note(kind, place, text) {
  const own = { id: await addNote(kind, place, text), kind };
  added = [...without(added, own), own];
  undone = [];
  toast(
    MESSAGES[kind],
    action("Undo", () => takeBack(own)),
  );
}

// A note leaves its stack even if the server refuses, as when it was removed elsewhere, or it would block those below
// it.
export async function takeBack(own) {
  added = without(added, own);
  await removeNote(own.id);
  undone.push(own);
  toast(
    `${NAMES[own.kind]} taken back.`,
    action("Put back", () => putBack(own)),
  );
}

async function putBack(own) {
  undone = without(undone, own);
  added.push({ kind: own.kind, id: await restoreNote(own.id) });
  const next = undone.at(-1);
  toast(`${NAMES[own.kind]} put back.`, next && action("Put back the next", () => putBack(next)));
}

// For Ctrl+Z and Ctrl+Shift+Z, the function that does it. A key that is held down counts once.
export function undoOrRedo({ key, ctrlKey, metaKey, shiftKey, repeat }) {
  if (key.toLowerCase() !== "z" || !(ctrlKey || metaKey) || repeat) return undefined;
  return () => {
    const last = (shiftKey ? undone : added).at(-1);
    if (!last) return toast(`There is nothing to ${shiftKey ? "redo" : "undo"}.`);
    return (shiftKey ? putBack(last) : takeBack(last)).catch(complain);
  };
}

// The dialog stays open until the answer is stored. If it is closed otherwise than by Cancel, what was typed waits as a
// draft.
function ask({ question, field, verb, draft, place, onAnswer, otherAction }) {
  field.value = drafts.get(draft)?.text ?? field.value;
  field.oninput = () =>
    drafts.set(draft, { text: field.value, page_key: place.page_key, box: place.box, source: pageName(place) });
  field.addEventListener(
    "keydown",
    (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && field.form.requestSubmit(),
  );
  const failure = h("div");
  const finish = () => {
    drafts.delete(draft);
    dialog.close();
  };
  let isBusy = false;
  async function submit(event) {
    event.preventDefault();
    if (isBusy) return;
    isBusy = true;
    await onAnswer(field.value).then(finish, (error) => fill(failure, problem(error)));
    isBusy = false;
  }
  const other =
    otherAction && action(otherAction.label, () => otherAction.write().then(finish), { className: "apart" });
  const dialog = h(
    "dialog.ask",
    { onclose: () => dialog.remove() },
    h(
      "form",
      { onsubmit: submit },
      h("label", {}, question, field),
      failure,
      h("div.row", {}, other, action("Cancel", finish), h("button.primary", { title: "Ctrl+Enter" }, verb)),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  if (field.type === "text") field.select();
}

const remarkField = (value = "") => h("textarea", { value, maxLength: LONGEST_REMARK, rows: 5, dir: "auto" });
const draftName = (kind, { page_key, box }) => `${kind} ${page_key} ${box}`;

export function correct(place) {
  const earlier = notesAt(place).findLast(({ kind }) => kind === "corrected");
  ask({
    question: "What does it say?",
    field: h("input", {
      value: earlier?.text ?? place.text,
      required: true,
      maxLength: LONGEST_TEXT,
      dir: "auto",
      spellcheck: false,
    }),
    verb: "Correct",
    draft: draftName("correction", place),
    place,
    onAnswer: (text) => note("corrected", place, text),
    otherAction: earlier && { label: "Take back", write: () => takeBack(earlier) },
  });
}

const save = (hit) =>
  ask({
    question: "A note to keep with it, if you like",
    field: remarkField(),
    verb: "Save",
    draft: draftName("remark", hit),
    place: hit,
    onAnswer: (text) => note("saved", hit, text),
  });

export const edit = ({ id, remark }, place, otherAction) =>
  ask({
    question: "Your note",
    field: remarkField(remark),
    verb: "Save",
    draft: `${draftName("remark", place)} ${id}`,
    place,
    onAnswer: (text) => editNote(id, text).then(() => toast("Saved.")),
    otherAction,
  });

// The four buttons of a hit. They show its notes, and stay the same elements throughout, so that none loses the focus.
class NoteButtons extends HTMLElement {
  #hit;
  #buttons = {
    confirmed: action("", () => this.#judge("confirmed")),
    rejected: action("", () => this.#judge("rejected")),
    corrected: action("", () => correct(this.#hit)),
    saved: action("", () => this.#save()),
  };

  #saved = () => notesAt(this.#hit).findLast(({ kind }) => kind === "saved");

  #judge(kind) {
    const verdict = verdictOn(this.#hit);
    return verdict?.kind === kind ? takeBack(verdict) : note(kind, this.#hit);
  }

  #save() {
    const saved = this.#saved();
    if (saved) edit(saved, this.#hit, { label: "Remove", write: () => takeBack(saved) });
    else save(this.#hit);
  }

  #draw = () => {
    const verdict = verdictOn(this.#hit);
    const saved = this.#saved();
    const faces = {
      confirmed: ["Confirm", "This hit is right", "Confirmed", "Press again to take this back"],
      rejected: ["Reject", "This hit is wrong", "Rejected", "Press again to take this back"],
      corrected: ["Correct", "Type what the word says", "Corrected", `To “${verdict?.text}”`],
      saved: ["Save", "Keep this hit, with a note", "Saved", saved?.remark || "Add a note, or remove it"],
    };
    for (const [kind, element] of Object.entries(this.#buttons)) {
      const isOn = kind === "saved" ? Boolean(saved) : verdict?.kind === kind;
      const [textContent, title] = faces[kind].slice(isOn ? 2 : 0);
      Object.assign(element, { textContent, title, className: kind, ariaPressed: isOn, disabled: !server.writable });
      element.hidden = !server.writable && !isOn;
    }
  };

  show(hit) {
    this.#hit = hit;
    if (!this.firstChild) fill(this, Object.values(this.#buttons));
    this.#draw();
    return this;
  }

  connectedCallback() {
    notebook.addEventListener("load", this.#draw);
    this.#draw();
  }

  disconnectedCallback() {
    notebook.removeEventListener("load", this.#draw);
  }
}
customElements.define("note-buttons", NoteButtons);

// The element's `show(hit)` turns it to another hit.
export const noteButtons = (hit) => new NoteButtons().show(hit);
