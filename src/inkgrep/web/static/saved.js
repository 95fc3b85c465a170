// The saved hits, and the verdicts that can still be undone.

import { collection, get } from "./api.js";
import { card, source, strength } from "./card.js";
import { button, fill, h, problem } from "./dom.js";
import { edit, undo } from "./notes.js";

const element = h("section.browse");

const label = (kind, query) => h("span.badge", {}, ["confirmed", "rejected"].includes(kind) ? `${kind} for ${query}` : kind);
const remarkOf = ({ remark }) => remark && h("p.remark", {}, remark);

const actions = ({ id, kind, remark }) =>
  collection.writable &&
  (kind === "saved" ? [button("Edit note", () => edit(id, remark)), button("Remove", () => undo(id))] : button("Undo", () => undo(id)));

function entry(note) {
  const item = card(note.hit, note.kind === "saved" ? strength(note.hit) : label(note.kind, note.hit.query), actions(note));
  item.append(remarkOf(note));
  return item;
}

const detachedEntry = (note) =>
  h(
    "li.card",
    {},
    h("p.reading", { dir: "auto" }, h("mark", {}, note.text), note.text && note.context && " · ", note.context),
    h("div.row", {}, label(note.kind, note.query), source(note), h("span.actions", {}, actions(note))),
    remarkOf(note),
  );

async function show() {
  try {
    const [notes, detached] = await Promise.all([get("notes"), get("notes/detached")]);
    const [saved, verdicts] = [true, false].map((wanted) => notes.filter((note) => (note.kind === "saved") === wanted));
    fill(
      element,
      h("div.row", {}, h("h1", {}, "Saved"), saved.length > 0 && h("a.button", { href: "api/saved.zip", download: "" }, "Download with crops")),
      saved.length ? h("ol.cards", {}, saved.map(entry)) : h("p.quiet", {}, "Hits that you save are kept here, ready to cite."),
      detached.length > 0 && [
        h("h2", {}, "Detached"),
        h("p.quiet", {}, "The writing that these were made on is no longer in the index. They return to it if it is indexed again."),
        h("ol.cards", {}, detached.map(detachedEntry)),
      ],
      verdicts.length > 0 && [h("h2", {}, "Verdicts"), h("ol.cards", {}, verdicts.map(entry))],
    );
  } catch (error) {
    fill(element, problem(error));
  }
}

export default { element, show };
