// Watching the server: new pages, its tasks and its restarts. The banner under the header tells of them.

import { get, server } from "./api.js";
import { button, counted, fill, h } from "./dom.js";
import { refresh } from "./state.js";
import { progress } from "./tasks.js";

// Milliseconds between polls while something is going on, and otherwise.
const BUSY_POLL = 1000;
const IDLE_POLL = 3000;

const working = h("div.working");
const trouble = h("div", { role: "status" });
fill(document.querySelector("#banner"), working, trouble);
let timer;
// The trouble that the banner shows, as JSON.
let told;
let isOffline = false;

function showTrouble({ failure, skipped }) {
  const files = Object.entries(skipped);
  const news = JSON.stringify([server.run, failure, files]);
  if (news === told) return;
  told = news;
  const hide = button("Dismiss", () => {
    sessionStorage.setItem("dismissed", news);
    fill(trouble);
  });
  const causes = h(
    "ul",
    {},
    files.map((pair) => h("li", {}, pair.join(": "))),
  );
  const parts = [
    failure && h("span.alarm", {}, `The scans could not be added: ${failure}`),
    files.length > 0 &&
      h("details", {}, h("summary", {}, `${counted(files.length, "file")} could not be read`), causes),
  ];
  fill(trouble, parts.some(Boolean) && news !== sessionStorage.getItem("dismissed") && [parts, hide]);
}

function show(status) {
  const { task } = status;
  const isBack = isOffline || (server.run && status.run !== server.run);
  const hasChanged = isBack || status.contents !== server.contents;
  const isNews = hasChanged || status.manages !== server.manages || task?.title !== server.task?.title;
  Object.assign(server, status);
  isOffline = false;
  fill(
    working,
    task && [
      progress(task),
      task.kind === "index" && status.pages > 0 && h("span.quiet", {}, "You can search what is ready."),
    ],
  );
  showTrouble(status);
  document.querySelector("#read-only").hidden = status.writable;
  if (hasChanged) server.revision++;
  if (isBack) dispatchEvent(new Event("reconnect"));
  if (isNews) refresh();
  dispatchEvent(new Event("status"));
}

// Asks for the status now, and then keeps polling. It may be called at any time.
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
  if (!document.hidden) timer = setTimeout(watch, isOffline || server.task ? BUSY_POLL : IDLE_POLL);
}

document.addEventListener("visibilitychange", watch);
