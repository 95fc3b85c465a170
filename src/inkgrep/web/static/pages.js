// The collection as thumbnails.

import { collection, get, picture } from "./api.js";
import { doubtBadge, source } from "./card.js";
import { counted, fill, h, loadOnScroll, problem } from "./dom.js";
import { change, link, searchState } from "./state.js";

export function folderChoice() {
  const select = h("select", { onchange: () => change({ folder: select.value }) });
  const element = h("label", {}, "Folder", select);
  return {
    element,
    show(chosen = "") {
      const names = Object.keys(collection.folders).filter(Boolean);
      element.hidden = !names.length;
      fill(select, ["", ...names].map((value) => h("option", { value, selected: value === chosen }, value || "All")));
    },
  };
}

export function thumbnail(page) {
  const image = h("img", { alt: "", loading: "lazy", src: picture(page, "full", "!320,320") });
  image.onerror = () => image.replaceWith(h("span.missing", {}, "Scan missing"));
  return h("a.thumbnail", { href: link({ page: page.key }, searchState()) }, image, source(page), doubtBadge(page));
}

const folders = folderChoice();
const title = h("h1");
const body = h("div");
const element = h("section.browse", {}, h("div.row", {}, title, folders.element), body);
let shown;

function show({ folder, hard }) {
  if (shown === `${folder} ${hard} ${collection.pages}`) return;
  shown = `${folder} ${hard} ${collection.pages}`;
  folders.show(folder);
  const grid = h("div.thumbnails");
  const more = loadOnScroll(async () => {
    try {
      const { total, pages } = await get("pages", { folder, hard, offset: grid.children.length, limit: 36 });
      fill(title, counted(total, "page"), hard && ", hard to read");
      grid.append(...pages.map(thumbnail));
      return grid.children.length < total;
    } catch (error) {
      fill(body, problem(error));
    }
  });
  fill(body, grid, more);
}

export default { element, show };
