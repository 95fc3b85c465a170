// Starting the owner's tasks, and the dialogs that ask first.

import { post } from "./api.js";
import { button, closeAfter, counted, h, modal, once } from "./dom.js";
import { watch } from "./status.js";
import { complain } from "./toast.js";

const FORMATS = {
  text: "Plain text",
  pdf: "Searchable PDF",
  page: "PAGE XML",
  alto: "ALTO XML",
  tei: "TEI",
  opensearch: "OpenSearch bulk files",
};
const ADAPTING_MINUTES = [5, 20, 60];

export const start = (action, values) => post(`manage/${action}`, values).then(watch);
export const starter = (label, action, values, properties) =>
  button(
    label,
    once(() => start(action, values).catch(complain)),
    properties,
  );

// The dialog stays open if `action` fails.
function ask(title, content, verb, action) {
  const failure = h("div");
  const agree = once(() => closeAfter(action(), dialog, failure));
  const cancel = button(
    "Cancel",
    once(() => dialog.close()),
  );
  const dialog = modal(
    "dialog",
    title,
    content,
    failure,
    h("div.row", {}, cancel, button(verb, agree, { className: "primary" })),
  );
}

const KEPT = "Your notes on them are kept, and return if they are added again.";

export const askToRemove = ({ name, pages }) =>
  ask(
    `Remove ${name}?`,
    h(
      "p",
      {},
      `Its ${counted(pages, "page")} will no longer be searched. The scans themselves are not touched. ${KEPT}`,
    ),
    "Remove",
    () => start("remove", { collection: name }),
  );

export const askToForget = ({ name }, count) =>
  ask(
    `Remove ${counted(count, "missing scan")}?`,
    h(
      "p",
      {},
      `What was read on them is lost, and can no longer be searched. If they are only on an unplugged drive, keep them. ${KEPT}`,
    ),
    "Remove",
    () => start("remove", { collection: name, missing: count }),
  );

export function askToExport({ name }) {
  const format = h(
    "select",
    {},
    Object.entries(FORMATS).map(([value, label]) => h("option", { value }, label)),
  );
  const content = [
    h("label", {}, "Format", format),
    h("p.quiet", {}, "The best reading of each page, with your corrections, as a ZIP to download."),
  ];
  ask(`Export ${name}`, content, "Export", () => start("export", { collection: name, format: format.value }));
}

export function askToAdapt({ id }) {
  const minutes = h(
    "select",
    {},
    ADAPTING_MINUTES.map((value) => h("option", { value }, counted(value, "minute"))),
  );
  const content = [
    h("label", {}, "How long it may learn", minutes),
    h("p.quiet", {}, "Then it reads all pages again. You can search meanwhile, and undo it afterwards."),
  ];
  ask("Adapt to these hands", content, "Adapt", () => start("adapt", { index: id, minutes: Number(minutes.value) }));
}
