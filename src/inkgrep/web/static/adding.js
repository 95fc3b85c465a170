// Adding scans: by a typed path or address, or through a browser of the server's folders.

import { get, post, server, signIn } from "./api.js";
import { button, closeAfter, counted, fill, h, modal, once, problem } from "./dom.js";
import { watch } from "./status.js";

let lastFolder;

function contents({ scans, folders }) {
  if (!folders.length) return `${scans ? counted(scans, "scan") : "No scans"} here`;
  return `${scans ? `${counted(scans, "scan")} here, and all` : "All scans"} in ${counted(folders.length, "folder")}`;
}

// Calls `onChoice` with the path of a folder or a file. The dialog stays open if that fails.
export function chooseFolder(title, verb, onChoice) {
  const places = h("div.places");
  const trail = h("nav.trail", { "aria-label": "The way here" });
  const entries = h("ul.entries");
  const failure = h("div");
  const count = h("span.quiet");
  const choose = (path) => closeAfter(onChoice(path), dialog, failure);
  const confirm = button(
    verb,
    once(() => choose(lastFolder)),
    { className: "primary", disabled: true },
  );
  const cancel = button("Cancel", () => dialog.close());
  const dialog = modal("dialog.disk", title, places, trail, entries, failure, h("div.row", {}, count, cancel, confirm));
  const folderButton = ({ name, path }, className = "") =>
    button(
      name,
      once(() => open(path)),
      { className, title: path },
    );

  async function open(path) {
    try {
      const folder = await get("manage/disk", { path });
      const file = ({ name, path }) =>
        button(
          name,
          once(() => choose(path)),
          { className: "file", title: "Take only this file" },
        );
      const all = [...folder.folders.map((each) => folderButton(each, "folder")), ...folder.files.map(file)];
      lastFolder = folder.path;
      fill(
        places,
        folder.places.map((each) => folderButton(each)),
      );
      fill(
        trail,
        folder.above.map((each) => folderButton(each)),
      );
      fill(
        entries,
        all.map((each) => h("li", {}, each)),
        folder.more && h("li.quiet", {}, "There are more. Type the path of one that is not listed."),
      );
      fill(count, contents(folder));
      fill(failure);
      confirm.disabled = !folder.scans && !folder.folders.length && !folder.files.length;
      entries.scrollTop = 0;
      (entries.querySelector("button") ?? (confirm.disabled ? cancel : confirm)).focus();
    } catch (error) {
      if (!trail.children.length && path) return open();
      fill(failure, problem(error));
    }
  }
  open(lastFolder);
}

export const add = (source) => post("manage/add", { source }).then(watch);

// A form of one field, that shows why `action` failed.
function oneField(label, input, verb, action, ...before) {
  const failure = h("div");
  const submit = h("button", {}, verb);
  async function onsubmit(event) {
    event.preventDefault();
    submit.disabled = true;
    await action(input.value).then(
      () => {
        input.value = "";
        fill(failure);
      },
      (error) => fill(failure, problem(error)),
    );
    submit.disabled = false;
  }
  return h("form.adding", { onsubmit }, before, h("label", {}, label, h("div.row", {}, input, submit)), failure);
}

// The owner gets the ways to add scans, and anybody else a form to sign in.
export function addingForm() {
  const input = (properties) => h("input", { required: true, autocomplete: "off", spellcheck: false, ...properties });
  const browse = button(
    "Choose a folder or a ZIP…",
    once(() => chooseFolder("Where are the scans?", "Add this folder", add)),
    { className: "primary" },
  );
  const forOwner = oneField(
    "Or paste a IIIF address, or the path of a folder or a file",
    input({ placeholder: "https://archive.example/iiif/manifest.json" }),
    "Add",
    add,
    browse,
  );
  const forOthers = oneField(
    "Only the person who started inkgrep can add or manage scans. Paste the address with the token that it printed",
    input({ type: "password" }),
    "Sign in",
    (typed) => signIn(typed.trim().replace(/.*token=/, "")).then(watch),
  );
  return {
    element: h("div", {}, forOwner, forOthers),
    show: () => {
      forOwner.hidden = !server.manages;
      forOthers.hidden = server.manages;
    },
  };
}
