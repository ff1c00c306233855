// A stored source as text, scrolled to the marked words. A long one is shown a stretch at a time.

import { button, el, fill } from "./dom.js";
import { capital } from "./words.js";

const STRETCH = 200; // passages on each side
const CELL_SEPARATOR = " | ";

/** `marks` has the `citation` and its `lines` and `words`. It is shown alone if need be. */
export function sourceText(holder, passages, marks) {
  const citation = marks?.citation;
  let cited = passages.find((passage) => passage.id === citation?.passage_id);
  if (citation && !cited) passages = [(cited = { ...citation, text: citation.quote })];

  function draw(at) {
    const [from, to] = [Math.max(at - STRETCH, 0), at + STRETCH];
    const further = (label, next) =>
      button("button.quiet", label, () => {
        draw(next);
        holder.focus();
      });
    const blocks = passages
      .slice(from, to)
      .map((passage, n) => [
        signpost(passage, passages[from + n - 1]),
        passage === cited ? citedBlock(passage, marks) : block(passage),
      ]);
    fill(
      holder,
      from > 0 && further("Show earlier text", from),
      blocks,
      to < passages.length && further("Show later text", to),
    );
    const shown = blocks[at - from]?.[1];
    if (shown) scrollTo(holder, shown.querySelector(".telling") ?? shown);
  }

  draw(Math.max(passages.indexOf(cited), 0));
}

export function placeName({ page, page_label: label, place, ocr }) {
  const pageName = page && (label ? `page ${label} (PDF page ${page})` : `page ${page}`);
  return capital([place, pageName, ocr && "(OCR)"].filter(Boolean).join(" "));
}

/** The server counts in code points, so `letters` is the text spread into an array. */
export function marked(letters, words, from = 0, to = letters.length, telling = -1) {
  const parts = [];
  for (const [start, end] of words.filter(([start, end]) => start < to && end > from)) {
    const [before, own] = [Math.max(start, from), Math.min(end, to)];
    const name = start === telling ? "mark.telling" : "mark";
    parts.push(letters.slice(from, before).join(""), el(name, letters.slice(before, own).join("")));
    from = own;
  }
  return [...parts, letters.slice(from, to).join("")];
}

function scrollTo(holder, target) {
  target.scrollIntoView({ block: "nearest", inline: "center" }); // within a wide table
  const top = target.getBoundingClientRect().top - holder.getBoundingClientRect().top;
  holder.scrollTop += top - holder.clientHeight / 3;
}

/** A bare page number below a passage would be read as that passage's. */
function signpost(passage, before = {}) {
  const place = placeName(passage);
  return [
    place && place !== placeName(before) && el("p.turn", `↓ ${place} begins`),
    passage.heading &&
      passage.heading !== before.heading &&
      el("h3", { dir: "auto" }, passage.heading.split(" > ").pop()),
  ];
}

function citedBlock(passage, { lines, words }) {
  const telling = words.find(([start]) => start >= lines[0]?.[0]) ?? words[0];
  const element = block(passage, words, telling?.[0]);
  element.classList.add("cited");
  element.dataset.place = placeName(passage);
  return element;
}

function block(passage, words = [], telling = -1) {
  const letters = [...passage.text];
  const stretch = (from, to) => marked(letters, words, from, to, telling);
  if (!passage.table) return el(`p.${passage.kind ?? "prose"}`, { dir: "auto" }, stretch());
  return el("div.rows", { dir: "auto" }, table(passage, stretch));
}

/** The rows are the passage's last lines, below its caption and the names of its columns. */
function table({ text, table: { columns, rows } }, stretch) {
  const length = (string) => [...string].length;
  const lines = text.split("\n");
  const all = columns.some(Boolean) ? [columns, ...rows] : rows;
  const caption = lines.slice(0, Math.max(lines.length - all.length, 0)).join("\n");
  let done = caption ? length(caption) + 1 : 0;
  const drawn = all.map((cells, n) => {
    const whole = cells.join(CELL_SEPARATOR);
    let start = done - (whole.length - whole.trimStart().length);
    done += length(lines.at(n - all.length) ?? "") + 1;
    const cell = (content) => {
      const from = start;
      start += length(content + CELL_SEPARATOR);
      return el(cells === columns ? "th" : "td", content && stretch(from, from + length(content)));
    };
    return el("tr", cells.map(cell));
  });
  return el("table", caption && el("caption", stretch(0, length(caption))), drawn);
}
