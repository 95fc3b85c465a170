// Stepping through the hits in the order of their list, on whichever page they are.

import { get, searchValues } from "./api.js";
import { hitLink } from "./card.js";
import { button, counted, fill, formatted, h } from "./dom.js";
import { go, searchState, state } from "./state.js";
import { complain, toast } from "./toast.js";

// The hit that the reader was last on: its search, page, box, and number in the list. It outlasts a page turn.
let cursor = {};
let steps = Promise.resolve();

const counter = h("span.counter", { "aria-live": "polite" });
const stepper = (label, direction, name) => button(label, () => step(direction), { title: name, "aria-label": name });
export const element = h(
  "span.pair",
  {},
  stepper(["‹", h("span.dispensable", {}, " Hit")], -1, "Previous hit (P)"),
  counter,
  stepper([h("span.dispensable", {}, "Hit "), "›"], 1, "Next hit (N)"),
);

const searchOf = (now) => JSON.stringify(searchState(now));

async function ask(now, direction, signal) {
  const last = cursor.search === searchOf(now) ? cursor : {};
  const answer = await get(
    "search/neighbour",
    { ...searchValues(now), page: now.page, box: now.box, step: direction, after: last.number },
    signal,
  );
  const { hit, number, total, more } = answer;
  cursor = {
    search: searchOf(now),
    number: number ?? last.number,
    place: hit && `${hit.page_key} ${hit.match_box} ${searchValues(now).ranking}`,
  };
  const all = `${formatted(total)}${more ? "+" : ""}`;
  if (cursor.number) fill(counter, `${formatted(cursor.number)} of ${all}`);
  else fill(counter, more ? all : counted(total, "hit"));
  return answer;
}

function wrapMessage(direction, total) {
  if (total === 1) return "This is the only hit.";
  return direction > 0
    ? "That was the last hit. This is the first again."
    : "That was the first hit. This is the last.";
}

// Presses in quick succession each count.
export function step(direction) {
  steps = steps
    .then(async () => {
      const now = state();
      if (!now.q || !now.page) return;
      const { hit, has_wrapped, total } = await ask(now, direction);
      if (state().page !== now.page) return;
      if (!hit) return toast("There are no hits.");
      if (has_wrapped) toast(wrapMessage(direction, total));
      go(hitLink(hit, { ...now, like: "", alike: "" }), { replace: true });
    })
    .catch(complain);
}

// Says which hit is chosen, unless a step has just done so. A look at the assistant's matches does not move the cursor.
export async function show(now, signal) {
  element.hidden = !now.q;
  if (
    !now.q ||
    (cursor.search === searchOf(now) && cursor.place === `${now.page} ${now.box} ${searchValues(now).ranking}`)
  )
    return;
  await ask(now.like ? { ...now, box: "" } : now, 0, signal).catch(
    (error) => signal.aborted || error.isOffline || fill(counter),
  );
}
