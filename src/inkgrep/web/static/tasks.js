// The server's tasks, and how far they have come.

import { get, server } from "./api.js";
import { button, counted, fill, formatted, h, once } from "./dom.js";
import { complain } from "./toast.js";

function timeLeft(seconds) {
  if (seconds < 50) return "under a minute left";
  const minutes = Math.round(seconds / 60);
  return `about ${minutes < 100 ? counted(minutes, "minute") : counted(Math.round(minutes / 60), "hour")} left`;
}

export function progress({ title, kind, done, total, seconds_left }) {
  const count = total > 1 && kind !== "adapt" && `${formatted(done)} of ${formatted(total)}`;
  const details = [count, seconds_left !== null && timeLeft(seconds_left)].filter(Boolean).join(", ");
  return [
    h("progress", { "aria-label": title, ...(done > 0 && done < total && { max: total, value: done }) }),
    h("span", {}, details ? `${title}: ${details}.` : `${title}…`),
  ];
}

const PHASES = { waiting: "Waiting for its turn.", stopped: "Stopped. What was done is kept." };

// The owner's list of tasks. A row is made once, so that its button stays under the pointer.
export function taskList(start) {
  const element = h("ul.tasks", { "aria-label": "Tasks" });
  let rows = new Map();

  function draw(task) {
    const { id, title, phase, message, download } = task;
    const stop = () => start("stop", { task: id }).catch(complain);
    const row =
      rows.get(id) ?? h("li", {}, h("div"), button("Stop", once(stop)), h("a.button", { download: "" }, "Download"));
    const [text, stopper, file] = row.children;
    const outcome = h(phase === "failed" ? "span.alarm" : "span.quiet", {}, PHASES[phase] ?? message);
    if (row.dataset.phase !== phase || phase === "running")
      fill(text, phase === "running" ? progress(task) : h("span", {}, title), outcome);
    row.dataset.phase = phase;
    stopper.hidden = phase !== "running" && phase !== "waiting";
    Object.assign(file, { hidden: !download, href: download });
    return [id, row];
  }

  return {
    element,
    finished: () => [...rows].filter(([, row]) => row.children[1].hidden).map(([id]) => id),
    async update() {
      const tasks = server.manages ? await get("manage/tasks").catch(() => []) : [];
      rows = new Map(tasks.map(draw));
      const added = [...rows.values()].find((row) => !row.parentNode);
      if (added || rows.size !== element.children.length) fill(element, [...rows.values()]);
      added?.scrollIntoView({ block: "nearest" });
    },
  };
}
