// Watching the server: new pages, its tasks and its restarts. The banner under the header tells of them.

import { collection, get } from "./api.js";
import { button, counted, fill, h } from "./dom.js";
import { refresh } from "./state.js";
import { progress } from "./tasks.js";

// Milliseconds between looks while something is going on, and otherwise.
const BUSY_POLL = 1000;
const IDLE_POLL = 3000;

const [working, trouble] = [h("div.working"), h("div", { role: "status" })];
fill(document.querySelector("#banner"), working, trouble);
let timer;
let told;
let isOffline = false;

function tell({ failure, skipped }) {
  const files = Object.entries(skipped);
  const news = JSON.stringify([collection.run, failure, files]);
  if (news === told) return;
  told = news;
  const hide = button("Dismiss", () => (sessionStorage.setItem("dismissed", news), fill(trouble)));
  const causes = h(
    "ul",
    {},
    files.map((pair) => h("li", {}, pair.join(": "))),
  );
  const parts = [
    failure && h("span.alarm", {}, `The scans could not be added: ${failure}`),
    files.length > 0 && h("details", {}, h("summary", {}, `${counted(files.length, "file")} could not be read`), causes),
  ];
  fill(trouble, parts.some(Boolean) && news !== sessionStorage.getItem("dismissed") && [parts, hide]);
}

function show(status) {
  const { task } = status;
  const isBack = isOffline || (collection.run && status.run !== collection.run);
  const hasChanged = isBack || status.contents !== collection.contents;
  const isNews = hasChanged || status.manages !== collection.manages || task?.title !== collection.task?.title;
  Object.assign(collection, status);
  isOffline = false;
  fill(
    working,
    task && [progress(task), task.kind === "index" && status.pages > 0 && h("span.quiet", {}, "You can search what is ready.")],
  );
  tell(status);
  document.querySelector("#read-only").hidden = status.writable;
  if (hasChanged) collection.revision++;
  if (isBack) dispatchEvent(new Event("reconnect"));
  if (isNews) refresh();
  dispatchEvent(new Event("status"));
}

// It may be called at any time, to look at once.
export async function watch() {
  try {
    show(await get("status"));
  } catch (error) {
    isOffline = true;
    told = undefined;
    fill(working);
    fill(trouble, h("span.alarm", {}, error.message), h("span.quiet", {}, "This page carries on as soon as it can."));
  }
  clearTimeout(timer);
  if (!document.hidden) timer = setTimeout(watch, isOffline || collection.task ? BUSY_POLL : IDLE_POLL);
}

document.addEventListener("visibilitychange", watch);
