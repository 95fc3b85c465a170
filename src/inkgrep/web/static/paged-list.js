// A long list that grows as it is scrolled. It is refreshed in place, by keyed reconciliation, so that the browser's
// scroll anchoring and the focus keep the reader's place.

import { button, fill, h, problem } from "./dom.js";

// The most rows that the server gives in one answer.
const MOST_ROWS = 500;

// Rows are the same if they have one `key` and `isSame` says so. `make` gives a row's element, and `update` renews it.
export function pagedList(list, { step, key, isSame = () => true, make, update }) {
  const end = h("div.more");
  let entries = [];
  let source;

  // Returns a function that gives the entry for a row, if there is one.
  function lookup(among) {
    const groups = Map.groupBy(among, ({ row }) => key(row));
    return (row) => groups.get(key(row))?.find((entry) => isSame(entry.row, row));
  }

  // Elements that are in order already are never moved, since that would blur them.
  function arrange(wanted) {
    const kept = new Set(wanted.map(({ element }) => element));
    for (const child of [...list.children]) if (!kept.has(child)) child.remove();
    let next = list.firstElementChild;
    for (const element of kept) {
      if (element === next) next = next.nextElementSibling;
      else list.insertBefore(element, next);
    }
    entries = wanted;
  }

  const watcher = new IntersectionObserver((seen) => seen.at(-1).isIntersecting && extend(), { rootMargin: "300px" });
  // Observing afresh reports at once if the end is still in view.
  function watch() {
    watcher.unobserve(end);
    if (source.offset < source.total) watcher.observe(end);
  }

  async function extend() {
    const own = source;
    watcher.unobserve(end);
    fill(end);
    try {
      const { rows, total } = await own.fetchRows(own.offset, step, own.signal);
      if (own.signal.aborted) return;
      const known = lookup(entries);
      arrange([...entries, ...rows.filter((row) => !known(row)).map((row) => ({ row, element: make(row) }))]);
      Object.assign(own, { offset: own.offset + rows.length, total });
      watch();
    } catch (error) {
      if (!own.signal.aborted) fill(end, problem(error), button("Load the rest", extend));
    }
  }

  let asking;
  return {
    elements: [list, end],
    // `fetchRows(offset, limit, signal)` answers with `rows` and their `total`. In a refresh, the list keeps its
    // length, and the first `pinned()` rows their places. Returns the first answer, or nothing if a later call has
    // overtaken this.
    async load(fetchRows, { isRefresh = false, pinned = () => 0 } = {}) {
      asking?.abort();
      const { signal } = (asking = new AbortController());
      const count = Math.max(step, isRefresh ? entries.length : 0);
      const answers = [];
      try {
        for (let offset = 0; offset < Math.min(count, answers[0]?.total ?? count); offset += MOST_ROWS) {
          answers.push(await fetchRows(offset, Math.min(MOST_ROWS, count - offset), signal));
        }
      } catch (error) {
        if (!signal.aborted) throw error;
      }
      if (signal.aborted) return;
      const old = isRefresh ? entries : [];
      const known = lookup(old);
      const fresh = answers
        .flatMap(({ rows }) => rows)
        .map((row) => {
          const entry = known(row);
          if (!entry) return { row, element: make(row) };
          entry.row = row;
          update(entry.element, row);
          return entry;
        });
      arrange([...new Set([...old.slice(0, pinned()), ...fresh])]);
      source = { fetchRows, signal, offset: fresh.length, total: answers[0].total };
      fill(end);
      watch();
      return { ...answers[0], isInOrder: entries.every((entry, place) => entry === fresh[place]) };
    },
    clear: () => {
      arrange([]);
      fill(end);
      watcher.unobserve(end);
    },
  };
}
