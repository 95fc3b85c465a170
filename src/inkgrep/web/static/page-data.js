// One page as the viewer holds it: its lines and words, what lies at a place, and why its scan may not show.

import { get, respond, server } from "./api.js";
import { centre, isSamePlace, itemAt, overlap } from "./boxes.js";
import { h } from "./dom.js";
import { writes } from "./notebook.js";

const MISSING = "This scan is missing. Its text and your notes are kept, and it can still be searched.";
const CHANGED = "This scan has changed since it was indexed. Index it again: your notes will follow their words.";

// A word that lies in no cell goes with its neighbour on the line. Outside tables, no word has a column.
const columnOf = (words, number) =>
  [...words.slice(0, number + 1).reverse(), ...words].find(({ column }) => column !== null)?.column;

// Each line and word names its page, as a hit does, so that a note can be made on it.
async function fetchPage(key) {
  const page = await get(`pages/${encodeURIComponent(key)}`);
  const place = { page_key: page.key, page_version: page.page_version, page: page.page, page_number: page.page_number };
  const lines = page.lines.map((words, line) => ({
    ...place,
    number: line,
    box: page.line_boxes[line],
    all_boxes: page.line_boxes,
    outline: page.line_outlines[line],
    text: words.map(({ text }) => text).join(" "),
    words: words.map((word, number) => ({ ...place, ...word, line, number, column: columnOf(words, number) })),
  }));
  return { ...page, lines, words: lines.flatMap(({ words }) => words) };
}

// The latest request, which all who want that page share until its text may have changed.
let request = {};
export const forgetPage = () => (request = {});

export function currentPage(key) {
  const wanted = `${key} ${server.revision} ${writes}`;
  if (request.wanted !== wanted) {
    const own = { wanted, answer: fetchPage(key) };
    request = own;
    own.answer.catch(() => request === own && forgetPage());
  }
  return request.answer;
}

// The wanted lines as text, with tabs between a table's cells. `textOf(line)` may give a line's text in place of its
// words.
export function plainText(page, isWanted, textOf) {
  function rowText(numbers) {
    const cells = [];
    for (const line of numbers.filter(isWanted).map((number) => page.lines[number])) {
      const parts = textOf(line) === undefined ? line.words : [{ text: textOf(line), column: line.words[0]?.column }];
      for (const { text, column = 0 } of parts) (cells[column] ??= []).push(text);
    }
    return Array.from(cells, (words = []) => words.join(" ")).join("\t");
  }
  return page.blocks
    .flatMap((block) => (Array.isArray(block) ? block : [[block]]))
    .map(rowText)
    .filter(Boolean)
    .join("\n");
}

export function atPoint(page, point) {
  const word = itemAt(page.words, point);
  return { word, line: word ? page.lines[word.line] : itemAt(page.lines, point) };
}

// What the box in the address means: a whole line, or else a hit or a word, with the line that it lies in.
export function atBox(page, box, hits) {
  if (!box) return {};
  const exact = (items, name) => items.find((item) => item[name].join() === box.join());
  const line = exact(page.lines, "box");
  if (line && !exact(hits, "match_box") && !exact(page.words, "box")) return { line, isWholeLine: true };
  const fit = (hit) => Math.max(overlap(hit.match_box, box), overlap(hit.box, box));
  const [near] = hits
    .filter((hit) => isSamePlace(hit.match_box, box) || isSamePlace(hit.box, box))
    .sort((a, b) => fit(b) - fit(a));
  const word = exact(page.words, "box");
  return {
    hit: exact(hits, "match_box") ?? near,
    ...(word ? { word, line: page.lines[word.line] } : atPoint(page, centre(box))),
  };
}

// The boxes of a line and of the others in its table row, so that the scan does not swing from cell to cell.
export function boxesAround(page, line) {
  const row =
    page.blocks
      .filter(Array.isArray)
      .flat()
      .find((numbers) => numbers.includes(line.number)) ?? [];
  return [line.box, ...row.map((number) => page.lines[number].box)];
}

export function scanFault({ is_missing, is_changed }) {
  const remedy = (label) => server.manages && h("a", { href: "?view=collections" }, label);
  if (is_missing) return [MISSING, " ", remedy("Find it, or remove it") || "If it has moved, index its new folder."];
  return is_changed && [CHANGED, " ", remedy("Go to Collections")];
}

// An <img> tells nothing of why it failed, so the server is asked.
export async function whyNoPicture(page, address) {
  try {
    const fault = scanFault(await get(`pages/${encodeURIComponent(page.key)}`));
    if (!fault) await respond(address);
    return fault;
  } catch (error) {
    return error.message;
  }
}
