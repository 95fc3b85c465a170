// The saved hits, and the verdicts that can still be undone.

import { collection, get } from "./api.js";
import { card } from "./card.js";
import { button, fill, h, problem } from "./dom.js";
import { undo } from "./notes.js";

const element = h("section.browse");

function entry({ id, kind, remark, hit }) {
  const isSaved = kind === "saved";
  const label = !isSaved && h("span.badge", {}, kind === "corrected" ? kind : `${kind} for ${hit.query}`);
  const item = card(hit, label, collection.writable && button(isSaved ? "Remove" : "Undo", () => undo(id)));
  if (remark) item.append(h("p.remark", {}, remark));
  return item;
}

async function show() {
  try {
    const notes = await get("notes");
    const [saved, verdicts] = [true, false].map((wanted) => notes.filter((note) => (note.kind === "saved") === wanted));
    fill(
      element,
      h("div.row", {}, h("h1", {}, "Saved"), saved.length > 0 && h("a.button", { href: "api/saved.zip", download: "" }, "Download with crops")),
      saved.length ? h("ol.cards", {}, saved.map(entry)) : h("p.quiet", {}, "Hits that you save are kept here, ready to cite."),
      verdicts.length > 0 && [h("h2", {}, "Verdicts"), h("ol.cards", {}, verdicts.map(entry))],
    );
  } catch (error) {
    fill(element, problem(error));
  }
}

export default { element, show };
