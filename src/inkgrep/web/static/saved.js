// The saved hits, the verdicts that can still be undone, and what was typed but never stored.

import { get, server } from "./api.js";
import { card, source, strength } from "./card.js";
import { fill, focusWithin, formatted, h, problem } from "./dom.js";
import { drafts } from "./drafts.js";
import { removeNote, restoreNote } from "./notebook.js";
import { action, edit } from "./notes.js";
import { link, state } from "./state.js";
import { copy } from "./toast.js";

const CARDS_A_STEP = 24;

const element = h("section.browse");

// A removed note keeps its card until the reader leaves, so nothing moves under the pointer and Undo is at hand.
const removed = new Map();
// By each note's uuid, which it keeps when it is restored: what its card was drawn from, and the card.
const entries = new Map();
// Each note's hit, by its uuid.
const hits = new Map();
// How many cards each section shows.
const lengths = {};
let asking;

const label = ({ kind, query }) =>
  h("span.badge", {}, ["confirmed", "rejected"].includes(kind) ? `${kind} for ${query}` : kind);

function badge(note, isRemoved) {
  if (isRemoved) return label({ kind: "removed" });
  return note.kind === "saved" ? strength(note.hit) : label(note);
}

async function remove(note) {
  removed.set(note.uuid, note);
  await removeNote(note.id).catch((error) => {
    removed.delete(note.uuid);
    throw error;
  });
}

function actions(note, isRemoved) {
  if (!server.writable) return [];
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
  const drawnFrom = JSON.stringify([note, isRemoved, server.revision]);
  if (entries.get(note.uuid)?.drawnFrom !== drawnFrom) {
    const buttons = actions(note, isRemoved);
    const item =
      note.hit && !note.is_detached ? card(note.hit, badge(note, isRemoved), buttons) : detachedCard(note, buttons);
    if (note.remark) item.append(h("p.remark", { dir: "auto" }, note.remark));
    item.classList.toggle("removed", isRemoved);
    item.dataset.uuid = note.uuid;
    entries.set(note.uuid, { drawnFrom, item });
  }
  return entries.get(note.uuid).item;
}

function draftCard([name, { text, source: pageName, page_key, box }]) {
  const place = box ? h("a", { href: link({ page: page_key, box: box.join(), reading: 1 }, {}) }, pageName) : pageName;
  const buttons = [
    action("Copy", () => copy(text, "Text copied.")),
    action("Discard", () => {
      drafts.delete(name);
      item.classList.add("removed");
    }),
  ];
  const item = h(
    "li.card",
    {},
    h("p.remark", { dir: "auto" }, text),
    h("div.row", {}, place, h("span.actions", {}, buttons)),
  );
  return item;
}

function sectionOf({ kind, is_detached }) {
  if (is_detached) return "detached";
  return ["saved", "transcribed"].includes(kind) ? kind : "verdicts";
}

const lengthOf = (name) => lengths[name] ?? CARDS_A_STEP;

function draw(sections) {
  function cards(name) {
    const own = sections[name];
    const rest = sections[name].length - lengthOf(name);
    function showMore() {
      lengths[name] = lengthOf(name) + CARDS_A_STEP;
      return update();
    }
    const more = rest > 0 && action(`Show more (${formatted(rest)})`, showMore, { className: "show-more" });
    const shown = own
      .slice(0, lengthOf(name))
      .map((note) => entry({ ...note, hit: hits.get(note.uuid) }, removed.has(note.uuid)));
    return [h("ol.cards", {}, shown), more];
  }
  const section = (name, title, explanation) =>
    sections[name] && [h("h2", {}, title), explanation && h("p.quiet", {}, explanation), cards(name)];
  const unsent = drafts.entries().filter(([, { text }]) => text.trim());
  const hasSaved = Object.values(sections)
    .flat()
    .some(({ kind }) => kind === "saved");

  const focused = focusWithin(element);
  const focusedUuid = focused?.closest(".card")?.dataset.uuid;
  fill(
    element,
    h(
      "div.row",
      {},
      h("h1", {}, "Saved"),
      hasSaved && h("a.button", { href: "api/saved.zip", download: "" }, "Download with crops"),
    ),
    sections.saved ? cards("saved") : h("p.quiet", {}, "Hits that you save are kept here, ready to cite."),
    unsent.length > 0 && [
      h("h2", {}, "Not stored yet"),
      h("p.quiet", {}, "You typed these, and only this browser has them."),
      h("ol.cards", {}, unsent.map(draftCard)),
    ],
    section(
      "detached",
      "Detached",
      "The writing that these were made on is no longer in the index. They return to it if it is indexed again.",
    ),
    section("verdicts", "Verdicts"),
    section("transcribed", "Transcribed lines"),
  );
  if (focusedUuid)
    (focused.isConnected ? focused : entries.get(focusedUuid).item.querySelector(".toggle"))?.focus({
      preventScroll: true,
    });
}

// A note's hit costs the server its line's text, so only those of the cards that are shown are asked for.
async function update() {
  asking?.abort();
  const { signal } = (asking = new AbortController());
  try {
    const [attached, detached] = await Promise.all([
      get("notes/places", {}, signal),
      get("notes/detached", {}, signal),
    ]);
    const stored = [...attached, ...detached.map((note) => ({ ...note, is_detached: true }))];
    for (const { uuid } of stored) removed.delete(uuid);
    const sections = Object.groupBy(
      [...stored, ...removed.values()].sort((a, b) => b.made.localeCompare(a.made)),
      sectionOf,
    );
    const shown = Object.entries(sections).flatMap(([name, own]) => own.slice(0, lengthOf(name)));
    const id = shown.filter(({ uuid, is_detached }) => !is_detached && !hits.has(uuid)).map((note) => note.id);
    for (const { uuid, hit } of id.length ? await get("notes", { id }, signal) : []) hits.set(uuid, hit);
    draw(sections);
  } catch (error) {
    if (!signal.aborted) fill(element, problem(error));
  }
}

function forgetOnLeaving() {
  if (state().view === "notes" && !state().page) return;
  for (const map of [removed, hits, entries]) map.clear();
}

addEventListener("noteschange", () => element.isConnected && update());
for (const type of ["statechange", "popstate"]) addEventListener(type, forgetOnLeaving);

export default { element, show: update };
