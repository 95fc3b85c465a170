// The notes that the server holds: where they lie, and adding, editing, removing and restoring them.

import { get, send, server } from "./api.js";
import { isSamePlace } from "./boxes.js";

// Fires "load" when the list of notes has been fetched again. The window's "noteschange" follows this tab's own writes.
export const notebook = new EventTarget();

// How many writes this tab has made. Whatever shows text is out of date once it rises.
export let writes = 0;

let byPage = new Map();
let loadedAt;
let latest;

// A failure keeps the old list: whatever else was asked of the server reports it.
async function load() {
  loadedAt = server.revision;
  const request = (latest = get("notes/places").catch(() => null));
  const notes = await request;
  if (!notes || request !== latest) return;
  byPage = Map.groupBy(notes, (note) => note.page_key);
  notebook.dispatchEvent(new Event("load"));
}

// Another tab may have written some.
addEventListener("focus", () => loadedAt !== undefined && load());

// Oldest first. `place` is a hit, a word or a line, with its page's key.
export function notesAt({ page_key, box, match_box = box }) {
  if (loadedAt !== server.revision) load();
  return (byPage.get(page_key) ?? []).filter(
    ({ boxes: [own] }) => isSamePlace(own, box) || isSamePlace(own, match_box),
  );
}

// "confirmed", "rejected" or "corrected": the note that settles a hit for its query, if any does.
export const verdictOn = (hit) =>
  notesAt(hit).findLast(
    ({ kind, query }) =>
      kind === "corrected" ||
      (["confirmed", "rejected"].includes(kind) && query.toLowerCase() === hit.query?.toLowerCase()),
  );

async function write(method, path, values) {
  const answer = await send(method, path, values);
  writes++;
  await load();
  dispatchEvent(new Event("noteschange"));
  return answer?.id;
}

// These two return the id of the stored note.
export const addNote = (kind, { page_key, page_version, box, match_box, continued, query, score }, text = "") =>
  write("POST", "notes", { kind, page_key, page_version, box, match_box, continued, query, score, text });
export const restoreNote = (id) => write("POST", `notes/${id}/restore`);

export const editNote = (id, remark) => write("PATCH", `notes/${id}`, { remark });
export const removeNote = (id) => write("DELETE", `notes/${id}`);
