// Building elements. Strings always become text, never markup.

// `selector` is a tag with classes, as in "div.row". Children may be nested in arrays, and falsy ones are left out.
export function h(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(properties)) {
    if (name === "style") for (const rule of Object.entries(value)) element.style.setProperty(...rule);
    else if (name.includes("-") || name === "role") element.setAttribute(name, value);
    else element[name] = value;
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export const button = (label, onclick, properties = {}) =>
  h("button", { type: "button", onclick, ...properties }, label);
export const percent = (share) => `${Math.round(100 * share)}%`;
export const formatted = (count) => Math.round(count).toLocaleString("en");
export const counted = (count, noun) => `${formatted(count)} ${noun}${count === 1 ? "" : "s"}`;
export const pageName = ({ page, name = page, page_number }) =>
  page_number > 1 ? `${name}, page ${page_number}` : name;
export const isTyping = (event) => event.target.closest?.("input, textarea, select, dialog");
// The element inside `parent` that has the focus, if any.
export const focusWithin = (parent) => (parent.contains(document.activeElement) ? document.activeElement : undefined);
export const problem = (error) => h("pre.problem", { role: "alert" }, error.message);

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
// Settles once an image has loaded, or failed to.
export const loaded = (image) =>
  image.complete ||
  new Promise((resolve) => ["load", "error"].forEach((type) => image.addEventListener(type, resolve)));

// A click handler that ignores the second click of a double click, and any click while it is still at work.
export function once(handler) {
  let isBusy = false;
  return async (event) => {
    if (isBusy || event.detail > 1) return;
    isBusy = true;
    try {
      await handler(event);
    } finally {
      isBusy = false;
    }
  };
}

export function modal(selector, title, ...content) {
  const dialog = h(selector, { "aria-label": title, onclose: () => dialog.remove() }, h("h2", {}, title), content);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

// Closes a dialog once its work is done. If that fails, the dialog stays open, and `failure` says why.
export const closeAfter = (work, dialog, failure) =>
  work.then(
    () => dialog.close(),
    (error) => fill(failure, problem(error)),
  );
