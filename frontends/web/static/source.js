// A stored source as text, scrolled to the cited passage. A long one is shown a stretch at a time.

import { button, el, fill } from "./dom.js";
import { capital } from "./words.js";

const STRETCH = 200; // passages on each side

const asPassage = (citation) => ({
  ...citation,
  id: citation.passage_id,
  text: citation.quote,
});

/** Where `passages` lack the cited one, it is shown alone. */
export function sourceText(holder, passages, citation, sentence) {
  let cited = passages.find((passage) => passage.id === citation?.passage_id);
  if (citation && !cited) passages = [(cited = asPassage(citation))];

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
        el(
          `p.${passage.kind ?? "prose"}${passage === cited ? ".cited" : ""}`,
          { dir: "auto" },
          passage === cited ? marked(passage.text, sentence) : passage.text,
        ),
      ]);
    fill(
      holder,
      from > 0 && further("Show earlier text", from),
      blocks,
      to < passages.length && further("Show later text", to),
    );
    const shown = blocks[at - from]?.[1];
    const target = shown?.querySelector("mark") ?? shown;
    if (target) holder.scrollTop = target.offsetTop - holder.clientHeight / 3;
  }

  draw(Math.max(passages.indexOf(cited), 0));
}

function signpost(passage, before = {}) {
  const place = ({ page, page_label: label, place, ocr }) =>
    [place, page && (label ? `page ${label} (PDF page ${page})` : `page ${page}`), ocr && "(OCR)"]
      .filter(Boolean)
      .join(" ");
  return [
    place(passage) && place(passage) !== place(before) && el("p.turn", capital(place(passage))),
    passage.heading &&
      passage.heading !== before.heading &&
      el("h3", { dir: "auto" }, passage.heading.split(" > ").pop()),
  ];
}

/** The sentence itself is marked where its words stand in the passage, in order. */
function marked(text, sentence) {
  const words = sentence.match(/[\p{L}\p{N}]+/gu);
  const found = words && new RegExp(`${words.join("[^\\p{L}\\p{N}]+")}[.!?。]?`, "u").exec(text);
  if (!found) return text;
  return [
    text.slice(0, found.index),
    el("mark", found[0]),
    text.slice(found.index + found[0].length),
  ];
}
