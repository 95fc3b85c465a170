// Stepping through the hits in the order of their list, on whichever page they are.

import { get, searchValues } from "./api.js";
import { hitLink } from "./card.js";
import { button, counted, fill, h } from "./dom.js";
import { go, searchState, state } from "./state.js";
import { complain, toast } from "./toast.js";

// The hit that the reader was last on: its search, page, box, and number in the list. It outlasts a page turn.
let cursor = {};
let steps = Promise.resolve();

const counter = h("span.counter", { "aria-live": "polite" });
const stepper = (label, way, name) => button(label, () => step(way), { title: name, "aria-label": name });
export const element = h("span.pair", {}, stepper(["‹", h("span.dispensable", {}, " Hit")], -1, "Previous hit (P)"), counter, stepper([h("span.dispensable", {}, "Hit "), "›"], 1, "Next hit (N)"));

const searchOf = (now) => JSON.stringify(searchState(now));

async function ask(now, way, signal) {
  const last = cursor.search === searchOf(now) ? cursor : {};
  const answer = await get("search/neighbour", { ...searchValues(now), page: now.page, box: now.box, step: way, after: last.number }, signal);
  const { hit, number, total, more } = answer;
  cursor = { search: searchOf(now), number: number ?? last.number, place: hit && `${hit.page_key} ${hit.match_box} ${searchValues(now).ranking}` };
  const all = `${total.toLocaleString("en")}${more ? "+" : ""}`;
  fill(counter, cursor.number ? `${cursor.number.toLocaleString("en")} of ${all}` : more ? all : counted(total, "hit"));
  return answer;
}

// Presses in quick succession each count.
export function step(way) {
  steps = steps
    .then(async () => {
      const now = state();
      if (!now.q || !now.page) return;
      const { hit, has_wrapped, total } = await ask(now, way);
      if (state().page !== now.page) return;
      if (!hit) return toast("There are no hits.");
      if (has_wrapped) toast(total === 1 ? "This is the only hit." : way > 0 ? "That was the last hit. This is the first again." : "That was the first hit. This is the last.");
      go(hitLink(hit, { ...now, like: "", alike: "" }), { replace: true });
    })
    .catch(complain);
}

// Says which hit is chosen, unless a step has just done so. A look at the assistant's matches does not move the cursor.
export async function show(now, signal) {
  element.hidden = !now.q;
  if (!now.q || (cursor.search === searchOf(now) && cursor.place === `${now.page} ${now.box} ${searchValues(now).ranking}`)) return;
  await ask(now.like ? { ...now, box: "" } : now, 0, signal).catch((error) => signal.aborted || error.isOffline || fill(counter));
}
