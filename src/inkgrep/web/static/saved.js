// The saved hits, the verdicts that can still be undone, and what was typed but never stored.

import { collection, get } from "./api.js";
import { card, source, strength } from "./card.js";
import { counted, fill, h, problem } from "./dom.js";
import { drafts } from "./drafts.js";
import { removeNote, restoreNote } from "./notebook.js";
import { action, edit } from "./notes.js";
import { link, state } from "./state.js";
import { copy } from "./toast.js";

const element = h("section.browse.saved-notes");

// A removed note keeps its card until the reader leaves, so nothing moves under the pointer and Undo is at hand.
const removed = new Map();
// By each note's uuid, which it keeps when it is restored: what its card was drawn from, and the card.
const entries = new Map();
let asking;

const label = ({ kind, query }) => h("span.badge", {}, ["confirmed", "rejected"].includes(kind) ? `${kind} for ${query}` : kind);

async function remove(note) {
  removed.set(note.uuid, note);
  await removeNote(note.id).catch((error) => {
    removed.delete(note.uuid);
    throw error;
  });
}

function actions(note, isRemoved) {
  if (!collection.writable) return [];
  if (isRemoved) return [action("Undo", () => restoreNote(note.id), { className: "toggle" })];
  const removal = action(note.kind === "saved" ? "Remove" : "Take back", () => remove(note), { className: "toggle" });
  return [note.kind === "saved" && action("Edit note", () => edit(note, note.hit ?? note)), removal];
}

const detachedCard = (note, buttons) =>
  h(
    "li.card",
    {},
    h("p.reading", { dir: "auto" }, h("mark", {}, note.text), note.text && note.context && " · ", note.context),
    h("div.row", {}, label(note), source(note), h("span.actions", {}, buttons)),
  );

function entry(note, isRemoved) {
  const drawnFrom = JSON.stringify([note, isRemoved, collection.revision]);
  if (entries.get(note.uuid)?.drawnFrom !== drawnFrom) {
    const badge = isRemoved ? label({ kind: "removed" }) : note.kind === "saved" && note.hit ? strength(note.hit) : label(note);
    const item = note.hit ? card(note.hit, badge, actions(note, isRemoved)) : detachedCard(note, actions(note, isRemoved));
    if (note.remark) item.append(h("p.remark", { dir: "auto" }, note.remark));
    item.classList.toggle("removed", isRemoved);
    item.dataset.uuid = note.uuid;
    entries.set(note.uuid, { drawnFrom, item });
  }
  return entries.get(note.uuid).item;
}

function draftCard([name, { text, source: pageName, page_key, box }]) {
  const place = box ? h("a", { href: link({ page: page_key, box: box.join(), reading: 1 }, {}) }, pageName) : pageName;
  const buttons = [action("Copy", () => copy(text, "Text copied.")), action("Discard", () => (drafts.delete(name), item.classList.add("removed")))];
  const item = h("li.card", {}, h("p.remark", { dir: "auto" }, text), h("div.row", {}, place, h("span.actions", {}, buttons)));
  return item;
}

function draw(stored) {
  for (const { uuid } of stored) removed.delete(uuid);
  const notes = [...stored, ...removed.values()].sort((a, b) => b.made.localeCompare(a.made));
  const sections = Object.groupBy(notes, ({ hit, kind }) => (!hit ? "detached" : ["saved", "transcribed"].includes(kind) ? kind : "verdicts"));
  const cards = (own) => h("ol.cards", {}, own.map((note) => entry(note, removed.has(note.uuid))));
  const section = (title, explanation, list) => list && [h("h2", {}, title), explanation && h("p.quiet", {}, explanation), list];
  const unsent = drafts.entries().filter(([, { text }]) => text.trim());
  const saved = stored.filter(({ kind }) => kind === "saved").length;

  const focused = element.contains(document.activeElement) && document.activeElement;
  const focusedUuid = focused && focused.closest(".card")?.dataset.uuid;
  fill(
    element,
    h("div.row", {}, h("h1", {}, saved ? counted(saved, "saved hit") : "Saved"), saved > 0 && h("a.button", { href: "api/saved.zip", download: "" }, "Download with crops")),
    sections.saved ? cards(sections.saved) : h("p.quiet", {}, "Hits that you save are kept here, ready to cite."),
    section("Not stored yet", "You typed these, and only this browser has them.", unsent.length > 0 && h("ol.cards", {}, unsent.map(draftCard))),
    section("Detached", "The writing that these were made on is no longer in the index. They return to it if it is indexed again.", sections.detached && cards(sections.detached)),
    section("Verdicts", "", sections.verdicts && cards(sections.verdicts)),
    section("Transcribed lines", "", sections.transcribed && cards(sections.transcribed)),
  );
  if (focusedUuid) (focused.isConnected ? focused : entries.get(focusedUuid).item.querySelector(".toggle"))?.focus({ preventScroll: true });
}

async function update() {
  asking?.abort();
  const { signal } = (asking = new AbortController());
  try {
    draw((await Promise.all([get("notes", {}, signal), get("notes/detached", {}, signal)])).flat());
  } catch (error) {
    if (!signal.aborted) fill(element, problem(error));
  }
}

addEventListener("noteschange", () => element.isConnected && update());
for (const type of ["statechange", "popstate"]) addEventListener(type, () => state().view === "notes" || removed.clear());

export default { element, show: update };
