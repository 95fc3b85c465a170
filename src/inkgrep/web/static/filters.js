// Narrowing a view down: to a folder in a tree, and by catalogue data.

import { get, server } from "./api.js";
import { button, fill, focusWithin, formatted, h } from "./dom.js";
import { change, state } from "./state.js";

// The folders by their full names, with their numbers of pages. The server lists only those that hold scans themselves.
const scanFolders = () =>
  Object.entries(server.folders).map(([path, pages]) => [[server.root, path].filter(Boolean).join("/"), pages]);

// A folder's full name, also for the short one that an older link has. It is "" if there is no such folder.
export function resolveFolder(name) {
  const paths = scanFolders().map(([path]) => `${path}/`);
  const collections = [...new Set(paths.map((path) => path.split("/")[0]))];
  const known = (prefixes) =>
    prefixes
      .map((prefix) => (prefix ? `${prefix}/${name}` : name))
      .filter((full) => paths.some((path) => path.startsWith(`${full}/`)));
  return [[""], [server.root], collections].map(known).find((found) => found.length === 1)?.[0] ?? "";
}

// Each folder counts the pages below it. The one that holds all scans stands for no filter at all.
function folderTree() {
  const top = { path: "", pages: server.pages, children: new Map() };
  for (const [path, pages] of scanFolders()) {
    let node = top;
    for (const name of path.split("/")) {
      if (!node.children.has(name))
        node.children.set(name, {
          path: node.path ? `${node.path}/${name}` : name,
          name,
          pages: 0,
          children: new Map(),
        });
      node = node.children.get(name);
      node.pages += pages;
    }
  }
  const root = server.root
    .split("/")
    .filter(Boolean)
    .reduce((node, name) => node.children.get(name), top);
  return { ...root, path: "", name: "All" };
}

export const describeFilters = ({ folder, where = [] } = state()) =>
  [folder && `in ${folder}`, ...where.map((condition) => `with ${condition.replace("=", " ")}`)]
    .filter(Boolean)
    .join(", ");

function folders() {
  const element = h("nav.tree", { "aria-label": "Folders" });
  const opened = new Set([""]);
  let shown;

  function branch(node, chosen) {
    const { path, name, pages, children } = node;
    const isOpen = opened.has(path);
    const toggle = () => {
      if (isOpen) opened.delete(path);
      else opened.add(path);
      draw(chosen);
    };
    const twist = {
      className: "twist",
      name: `twist ${path}`,
      "aria-expanded": isOpen,
      "aria-label": `Folders in ${name}`,
    };
    const choice = {
      className: "choice",
      name: `choice ${path}`,
      title: path,
      "aria-current": path === chosen || (!path && `${server.root}/`.startsWith(`${chosen}/`)),
    };
    return h(
      "li",
      {},
      h(
        "div",
        {},
        path && (children.size ? button("", toggle, twist) : h("span.twist")),
        button(
          name,
          () => {
            opened.add(path);
            change({ folder: path });
          },
          choice,
        ),
        h("span.count", {}, formatted(pages)),
      ),
      isOpen &&
        h(
          "ul",
          {},
          [...children.values()].map((child) => branch(child, chosen)),
        ),
    );
  }

  function draw(chosen) {
    const root = folderTree();
    const focused = focusWithin(element)?.name;
    const top = element.scrollTop;
    element.hidden = !root.children.size;
    fill(element, h("ul", {}, branch(root, chosen)));
    element.scrollTop = top;
    [...element.querySelectorAll("button")].find(({ name }) => name === focused)?.focus({ preventScroll: true });
  }

  return {
    element,
    show(chosen = "") {
      const wanted = `${server.revision} ${chosen}`;
      if (wanted === shown) return;
      shown = wanted;
      chosen.split("/").forEach((_, depth, parts) => opened.add(parts.slice(0, depth).join("/")));
      draw(chosen);
    },
  };
}

// Each view has filters of its own, and each <datalist> needs an id.
let datalistCount = 0;

function conditions() {
  const chips = h("ul.chips");
  const values = h("datalist", { id: `field-values-${datalistCount++}` });
  const name = h("select", {
    "aria-label": "Field",
    onchange: () => {
      value.value = "";
      suggest();
    },
  });
  const value = h("input", { "aria-label": "Value", required: true, autocomplete: "off", onfocus: suggest });
  value.setAttribute("list", values.id);
  const form = h("form", { onsubmit: add }, name, h("div.row", {}, value, h("button", {}, "Filter")), values);
  const element = h("div.conditions", {}, h("span", {}, "Catalogue data"), chips, form);
  const hint = () => (value.placeholder = /date|year|jahr/i.test(name.value) ? "1850..1870" : "");

  async function suggest() {
    hint();
    const known = await get("fields", { name: name.value }).catch(() => []);
    fill(
      values,
      known.map((value) => h("option", { value })),
    );
  }

  function add(event) {
    event.preventDefault();
    change({ where: [...new Set([...(state().where ?? []), `${name.value}=${value.value.trim()}`])] });
    value.value = "";
  }

  return {
    element,
    show(where = []) {
      const chip = (condition) => {
        const words = condition.replace("=", ": ");
        const remove = () => change({ where: where.filter((other) => other !== condition) });
        return h(
          "li",
          {},
          button(words, remove, { "aria-label": `Remove the filter ${words}`, title: "Remove this filter" }),
        );
      };
      element.hidden = !server.fields.length && !where.length;
      form.hidden = !server.fields.length;
      fill(chips, where.map(chip));
      if ([...name.options].map(({ value }) => value).join() !== server.fields.join()) {
        fill(
          name,
          server.fields.map((field) =>
            h("option", { value: field, selected: field === (name.value || "date") }, field),
          ),
        );
      }
      hint();
    },
  };
}

// A panel beside a view. On a narrow screen it is folded above the view instead.
export function sidebar(title, ...controls) {
  const narrow = matchMedia("(max-width: 900px)");
  const details = h("details", { open: !narrow.matches }, h("summary", {}, title), h("div", {}, controls));
  narrow.addEventListener("change", () => (details.open = !narrow.matches));
  return h("aside", { "aria-label": title }, details);
}

export function filters() {
  const [tree, data] = [folders(), conditions()];
  return {
    elements: [tree.element, data.element],
    show: ({ folder, where }) => {
      tree.show(folder);
      data.show(where);
    },
  };
}
