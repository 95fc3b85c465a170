// A page's text beside its scan. Each points at the other, line by line.

import { closeMenu, isUnsure, openMenu } from "./alternatives.js";
import { server } from "./api.js";
import { centre, contains, isSamePlace } from "./boxes.js";
import { button, fill, focusWithin, h } from "./dom.js";
import { draftOf, editor, isSending, transcriptionsOf } from "./editor.js";
import { notebook } from "./notebook.js";
import { action } from "./notes.js";
import { plainText } from "./page-data.js";
import { copy } from "./toast.js";

const HINT = "Click a dotted word to see what else it may say.";
const EDITING_HINT =
  "Double-click a line, or press E, to type it. Enter stores the whole line as certain, and goes on to the next.";

// The first and last column of a line in a table.
function columnsOf({ words }) {
  const columns = words.map(({ column }) => column);
  return columns[0] !== undefined && [Math.min(...columns), Math.max(...columns)];
}

// `onPoint({ line, word })` follows the pointer, `onChoose(box)` a click or a key, and `reload()` fetches the page
// again.
export function transcript({ onPoint, onChoose, reload }) {
  let page;
  let chosen = {};
  let marked = [];
  // By line number: its element, and what that was drawn from.
  let drawn = [];
  let layout;

  const hint = h("p.quiet");
  const body = h("div.lines");
  const copier = button("Copy text", () =>
    copy(
      plainText(page, () => true, draftOf),
      "Text copied.",
    ),
  );
  const element = h(
    "section.transcript",
    { "aria-label": "The page's text" },
    h("div.row", {}, h("h2", {}, "Best reading"), copier),
    hint,
    body,
  );

  const editing = editor({
    onStep: (line, direction) => neighbour(line, direction) && edit(neighbour(line, direction)),
    onChange({ isStored, focus } = {}) {
      if (isStored) return reload();
      page.lines.forEach(drawLine);
      if (focus?.page_key === page.key) drawn[focus.number]?.element.focus({ preventScroll: true });
    },
  });

  function content(line, draft) {
    if (draft !== undefined) {
      const retry =
        !isSending(line) &&
        server.writable &&
        action("Store", () => editing.retry(line), { className: "retry", title: "This line is not stored yet" });
      return [h("span", {}, draft), retry];
    }
    const spans = (words) =>
      words.map(({ number, text }, k) => [k > 0 && " ", h("span.word", { "data-word": number }, text)]);
    if (columnsOf(line)) {
      const cells = [...Map.groupBy(line.words, ({ column }) => column)];
      return cells.map(([column, words]) =>
        h("span.part", { style: { "grid-column": column - columnsOf(line)[0] + 1 } }, spans(words)),
      );
    }
    return [
      spans(line.words),
      server.writable &&
        button("", () => edit(line), {
          className: "pencil",
          tabIndex: -1,
          title: "Edit this line (Enter)",
          "aria-label": "Edit this line",
        }),
    ];
  }

  // Its words keep their elements while its text is the same, so a selection or a double click survives.
  function drawLine(line) {
    const own = drawn[line.number];
    const isEdited = editing.line()?.number === line.number;
    const draft = draftOf(line);
    const from = JSON.stringify(
      isEdited || [line.text, line.words.map(({ column }) => column), draft, isSending(line)],
    );
    if (own.from !== from) fill(own.element, isEdited ? editing.element : content(line, draft));
    own.from = from;
    const [first, last] = (!isEdited && columnsOf(line)) || [];
    own.element.style.gridColumn = first === undefined ? "1 / -1" : `${first + 1} / ${last + 2}`;
    const isChosen = chosen.line?.number === line.number;
    own.element.tabIndex = isChosen || (!chosen.line && line.number === 0) ? 0 : -1;
    const states = {
      chosen: isChosen,
      blank: !line.text && !draft && !isEdited,
      typed: transcriptionsOf(line).length > 0,
      draft: draft !== undefined && !isEdited && !isSending(line),
    };
    for (const [name, isOn] of Object.entries(states)) own.element.classList.toggle(name, isOn);
    for (const span of own.element.querySelectorAll(".word")) {
      const word = line.words[span.dataset.word];
      span.classList.toggle("unsure", isUnsure(word));
      span.classList.toggle(
        "found",
        marked.some((box) => contains(box, centre(word.box)) || contains(word.box, centre(box))),
      );
      span.classList.toggle("chosen", isChosen && Boolean(chosen.word) && isSamePlace(chosen.word.box, word.box));
    }
  }

  // A block is a line's number, or a table: rows of lines' numbers. A line can span columns, so a table is a CSS grid.
  function drawBlock(block) {
    if (!Array.isArray(block)) return drawn[block].element;
    const columns =
      1 + Math.max(...block.flat().flatMap((number) => page.lines[number].words.map(({ column }) => column)));
    const rows = block.map((row) => h("div.register-row", {}, row.map(drawBlock)));
    const isRightToLeft = block.flat().some((number) => /[\p{sc=Arabic}\p{sc=Hebrew}]/u.test(page.lines[number].text));
    return h("div.register", { dir: isRightToLeft ? "rtl" : "ltr", style: { "--columns": columns } }, rows);
  }

  function neighbour(line, direction) {
    const order = page.blocks.flat(Infinity);
    return page.lines[order[order.indexOf(line.number) + direction]];
  }

  function edit(line = chosen.line ?? page.lines[page.blocks.flat(Infinity)[0]], word) {
    if (!line || !server.writable) return;
    closeMenu();
    editing.open(page.lines[line.number], word);
    onChoose(line.box);
  }

  // The line and the word that an event came from.
  function at({ target }) {
    const line = page.lines[target.closest(".line")?.dataset.line];
    return { line, word: line?.words[target.dataset.word] };
  }

  const isOutsideControls = ({ target }) => !target.closest?.(".editor, button");
  body.onpointerover = (event) => onPoint(at(event));
  body.onpointerleave = () => onPoint({});
  body.onclick = (event) => {
    const { line, word } = at(event);
    if (!line || !isOutsideControls(event) || event.detail > 1 || !getSelection().isCollapsed) return;
    // While one line is typed, a click on another goes on typing there.
    if (editing.line()) return edit(line, word?.number);
    onChoose((word ?? line).box);
    if (word && isUnsure(word)) openMenu(word, event.target);
  };
  body.ondblclick = (event) => {
    const { line, word } = at(event);
    if (line && isOutsideControls(event)) edit(line, word?.number);
  };
  body.onkeydown = (event) => {
    const { line } = at(event);
    if (!line || !isOutsideControls(event) || event.shiftKey || event.altKey) return;
    const word = chosen.line?.number === line.number ? chosen.word : undefined;
    const toLine = (next) => {
      if (!next) return;
      drawn[next.number].element.focus();
      onChoose(next.box);
    };
    const toWord = (direction) => {
      const next = word
        ? line.words[word.number + (event.target.matches(":dir(rtl)") ? -direction : direction)]
        : line.words[0];
      if (next) onChoose(next.box);
    };
    const respond = {
      ArrowDown: () => toLine(neighbour(line, 1)),
      ArrowUp: () => toLine(neighbour(line, -1)),
      ArrowRight: () => toWord(1),
      ArrowLeft: () => toWord(-1),
      Enter: () => edit(line, word?.number),
      " ": () => word && openMenu(word, event.target.querySelector(".word.chosen") ?? event.target),
    }[event.key];
    if (respond) {
      event.preventDefault();
      respond();
    }
  };
  // A browser would copy each cell as a line of its own.
  body.addEventListener("copy", (event) => {
    const isSelected = (number) => getSelection().containsNode(drawn[number].element, true);
    const selected = page.lines.filter(({ number }) => isSelected(number));
    if (!isOutsideControls(event) || selected.length < 2 || !selected.some(columnsOf)) return;
    event.clipboardData.setData("text/plain", plainText(page, isSelected, draftOf));
    event.preventDefault();
  });
  notebook.addEventListener("load", () => page?.lines.forEach(drawLine));

  return {
    element,
    edit,
    suspend: editing.suspend,
    refocus: editing.refocus,

    show(fresh) {
      const linesOf = ({ key, lines }) => JSON.stringify([key, lines.map(({ box }) => box)]);
      if (!page || linesOf(page) !== linesOf(fresh)) {
        closeMenu();
        editing.close();
        layout = undefined;
        chosen = {};
        marked = [];
        element.scrollTop = 0;
        drawn = fresh.lines.map(({ number }) => ({ element: h("div.line", { dir: "auto", "data-line": number }) }));
      }
      page = fresh;
      // A typed line can change a table's cells while the next one is being typed.
      const wanted = JSON.stringify([page.blocks, Math.max(...page.words.map(({ column = 0 }) => column))]);
      if (layout !== wanted) {
        const focused = focusWithin(body);
        fill(
          body,
          page.lines.length ? page.blocks.map(drawBlock) : h("p.quiet", {}, "No writing was found on this page."),
        );
        element.classList.toggle("has-table", page.blocks.some(Array.isArray));
        focused?.focus({ preventScroll: true });
        layout = wanted;
      }
      if (editing.line()) editing.update(page.lines[editing.line().number]);
      fill(hint, HINT, server.writable && ` ${EDITING_HINT}`);
      page.lines.forEach(drawLine);
    },

    // Marks the chosen line and word, and the words under the hits' boxes.
    mark(wanted, boxes, { reveal }) {
      chosen = wanted;
      marked = boxes;
      page.lines.forEach(drawLine);
      const line = reveal && drawn[chosen.line?.number]?.element;
      if (line) line.scrollIntoView({ block: reveal, inline: "nearest" });
    },

    point(line) {
      body.querySelector(".pointed")?.classList.remove("pointed");
      drawn[line?.number]?.element.classList.add("pointed");
      if (!editing.line()) drawn[line?.number]?.element.scrollIntoView({ block: "nearest", inline: "nearest" });
    },
  };
}
