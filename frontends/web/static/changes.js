// What is different from the previous version, sentence by sentence.

import { button, el } from "./dom.js";
import { count, dotted } from "./words.js";

const CONTEXT = 12; // words of a passage that are kept around a change
const MADE = {
  instruction: "by an instruction",
  edit: "by an edit",
  refresh: "by a refresh",
  retry: "by doing what was missing",
};

/** `elementOf(id)` finds a sentence in the report, and `show(id)` opens its evidence. */
export function whatChanged(run, elementOf, show) {
  const { changes } = run.result.document;
  if (!changes) return "";
  const { kind, instruction, sentences, unread } = changes;
  const entry = ({ id, section, before, after, passages }) => {
    const reworded = before === after ? "Checked again" : "Changed";
    const what = before && after ? reworded : after ? "Added" : "Removed";
    const opener = after && elementOf(id) && button("button.link", "Evidence", () => show(id));
    return el(
      "li",
      el("small", dotted(what, section), opener && [" · ", opener]),
      el("div", { dir: "auto" }, difference(before, after)),
      passages.map(passageChange),
    );
  };
  const extent = sentences.length ? count(sentences.length, "sentence") : "nothing";
  return el(
    "details.changes",
    // A refreshed report tells its changes itself.
    { open: kind !== "refresh" && sentences.length <= 5, lang: "en" },
    el("summary", `What changed: ${extent}, ${MADE[kind]}`),
    instruction && el("p.instruction", { dir: "auto" }, instruction),
    el("ul", sentences.map(entry), unread.map(unreadSource)),
  );
}

export const passageChange = ({ url, old, new: now }) =>
  el(
    "p.passage-change",
    el("small", url),
    el("span", { dir: "auto" }, difference(old, now, CONTEXT)),
  );

export const unreadSource = ({ subject, reason }) =>
  el("li", `${subject} could not be read: ${reason}`);

/** All between the first and the last word that differ counts as replaced. */
function difference(before, after, context = Infinity) {
  const words = (text) => text.replace(/\*\*|`/g, "").match(/\S+/g) ?? [];
  const [old, now] = [words(before), words(after)];
  const most = Math.min(old.length, now.length);
  let [start, end] = [0, 0];
  while (start < most && old[start] === now[start]) start++;
  while (end < most - start && old.at(-1 - end) === now.at(-1 - end)) end++;
  const middle = (tag, all) =>
    all.length > start + end && [el(tag, all.slice(start, all.length - end).join(" ")), " "];
  const same = (some) => some.map((word) => `${word} `).join("");
  return [
    start > context && "… ",
    same(old.slice(Math.max(start - context, 0), start)),
    middle("del", old),
    middle("ins", now),
    same(old.slice(old.length - end).slice(0, context)),
    end > context && "…",
  ];
}
