// Searching by a picture that is pasted, dropped or chosen. The reader crops and turns it here, and only that piece is
// sent.

import { server, upload } from "./api.js";
import { button, closeAfter, fill, h, modal, once } from "./dom.js";
import { scan } from "./scan.js";
import { selecting } from "./selecting.js";
import { go, link, refresh, searchState } from "./state.js";
import { complain } from "./toast.js";

// Pixels. A wide picture that is no taller than this is taken for a word or a few, and searched as it is.
const TALLEST_WORD = 300;
// What is sent is shrunk to this area: far more than the recogniser looks at, and well within the server's limits.
const MOST_PIXELS = 500_000;
const UNREADABLE =
  "This browser cannot open that file as a picture. Save the word as a JPEG or PNG, or take a screenshot of it.";

// The query that was last made here, the file that was sent for it, and the whole picture with its turns.
let last = {};

// A region of a bitmap at a size, on white, after so many quarter turns to the left.
function canvasOf(bitmap, region, [width, height], turns = 0) {
  const canvas = h("canvas", turns % 2 ? { width: height, height: width } : { width, height });
  const context = Object.assign(canvas.getContext("2d"), { fillStyle: "white", imageSmoothingQuality: "high" });
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.translate(canvas.width / 2, canvas.height / 2);
  context.rotate((-turns * Math.PI) / 2);
  context.drawImage(bitmap, ...region, -width / 2, -height / 2, width, height);
  return canvas;
}

function piece(bitmap, region, turns) {
  const scale = Math.min(1, Math.sqrt(MOST_PIXELS / (region[2] * region[3])));
  return canvasOf(
    bitmap,
    region,
    region.slice(2).map((side) => Math.ceil(side * scale)),
    turns,
  );
}

const whole = ({ width, height }) => [0, 0, width, height];

async function searchBy(file, source = {}) {
  const { query } = await upload(file);
  last = { query, file, ...source };
  go(link({ q: query }, searchState()));
}

async function searchByPiece(bitmap, region, turns) {
  const file = await new Promise((resolve) => piece(bitmap, region, turns).toBlob(resolve));
  await searchBy(file, { bitmap, turns });
}

function openCropper(bitmap, turns = 0) {
  let region;
  const [preview, failure] = [h("div.preview"), h("div")];
  const view = scan("Your picture", () => {
    showRegion();
    view.element.focus();
  });
  const mark = view.layer();
  const selector = selecting(view, (isOn) => isOn || selector.toggle(true), choose);

  function showRegion() {
    mark(region ? [{ box: region, className: "selection" }] : []);
    fill(preview, region ? piece(bitmap, region, view.turns()) : h("span.quiet", {}, "No word is chosen yet."));
    submit.disabled = !region;
  }

  function choose([x, y, width, height]) {
    const [left, top] = [Math.max(x, 0), Math.max(y, 0)];
    const sides = [Math.min(x + width, bitmap.width) - left, Math.min(y + height, bitmap.height) - top];
    if (Math.min(...sides) < 1) return;
    region = [left, top, ...sides];
    showRegion();
    submit.focus();
  }

  const send = (wanted) => closeAfter(searchByPiece(bitmap, wanted, view.turns()), dialog, failure);
  const submit = button(
    "Search",
    once(() => send(region)),
    { className: "primary" },
  );
  const dialog = modal(
    "dialog.cropper",
    "Which word?",
    h("p.quiet", {}, "Turn the picture upright, and drag a box around one word or a few. Scroll to zoom."),
    view.element,
    preview,
    failure,
    h(
      "div.row",
      {},
      button(
        "Use all of it",
        once(() => send(whole(bitmap))),
        { className: "apart" },
      ),
      button("Cancel", () => dialog.close()),
      submit,
    ),
  );
  dialog.addEventListener("close", () => view.map.remove());
  view.open({
    size: [bitmap.width, bitmap.height],
    turns,
    piece: (part, size, done) => {
      setTimeout(done);
      return canvasOf(bitmap, part, size);
    },
  });
  selector.toggle(true);
  showRegion();
}

async function take(file) {
  const bitmap = await createImageBitmap(file).catch(() => null);
  if (!bitmap) {
    // The server reads more formats than a browser does, such as TIFF.
    await searchBy(file).catch((error) => Promise.reject(error.isOffline ? error : new Error(UNREADABLE)));
  } else if (bitmap.height <= Math.min(TALLEST_WORD, bitmap.width)) await searchByPiece(bitmap, whole(bitmap), 0);
  else openCropper(bitmap);
}

// What a query by an uploaded picture looks for. It is null for any other query.
export function pictureOf(q = "") {
  const name = q.match(/^like:(upload-[0-9a-f]+)$/)?.[1];
  if (!name) return null;
  const image = h("img", { alt: "Your picture", src: `api/uploads/${name}`, onerror: () => (element.hidden = true) });
  async function cropAgain() {
    if (last.query === q && last.bitmap) openCropper(last.bitmap, last.turns);
    else openCropper(await createImageBitmap(image));
  }
  const element = h(
    "div.row.own-picture",
    {},
    h("span.quiet", {}, "Writing that looks like"),
    image,
    button("Crop or turn", cropAgain),
  );
  return element;
}

// Spreadsheets and word processors copy a picture of their text along with it. A copied file or image brings only its
// name or address.
function isText(clipboard) {
  const text = clipboard.getData("text/plain").trim();
  const { name } = clipboard.files[0];
  return text !== "" && !text.endsWith(name) && !/^(https?|file):\S+$/.test(text);
}

// A server that was restarted has forgotten the picture. The same file gets the same name again.
async function uploadAgain() {
  await upload(last.file);
  server.revision++;
  refresh();
}
addEventListener("reconnect", () => last.file && uploadAgain().catch(complain));

const chooser = document.querySelector("#picture");
document.querySelector("#by-picture").onclick = () => chooser.click();
chooser.onchange = () => {
  take(chooser.files[0]).catch(complain);
  chooser.value = "";
};

// Nothing that is pasted into a note or a line, or dropped while a dialog is open, starts a search.
addEventListener("paste", (event) => {
  const [file] = event.clipboardData.files;
  if (!file || isText(event.clipboardData) || event.target.closest?.("dialog, textarea")) return;
  event.preventDefault();
  take(file).catch(complain);
});
addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
addEventListener("drop", (event) => {
  const [file] = event.dataTransfer.files;
  if (!file) return;
  event.preventDefault();
  if (!document.querySelector("dialog[open]")) take(file).catch(complain);
});
