// Counts what needs a reviewer's eye, and steps through it by button or key.

import { button, el } from "./dom.js";

const isFlagged = (each) => ["unsupported", "unverifiable"].includes(each.verdict);
const isUnjudged = (each) => each.verdict === "unchecked" || Boolean(each.unjudged);
const OPEN = "to review";
const GROUPS = {
  flagged: (each) => isFlagged(each) && !each.acceptance,
  "never judged": (each) => isUnjudged(each) && !each.acceptance,
  accepted: (each) => Boolean(each.acceptance),
  [OPEN]: (each) => needsReview(each) && !each.acceptance,
};

export const needsReview = (sentence) => isFlagged(sentence) || isUnjudged(sentence);

/** In the order of reading. A typed field's id is its name. */
export const sentencesOf = ({ result: { document } }) => [
  ...document.blocks.flatMap((block) => block.sentences),
  ...Object.entries(document.fields).map(([id, field]) => ({ ...field, id })),
];

export class Stepper {
  current = null; // the id of the sentence last shown
  #group = OPEN;
  #run;
  #show;

  constructor(run, show, signal) {
    [this.#run, this.#show] = [run, show];
    addEventListener("keydown", (event) => this.#onKey(event), { signal });
  }

  /** For the top of the report. */
  counts() {
    const chip = (group) => {
      const { length } = this.#members(group);
      const start = () => {
        this.#group = group;
        this.#show(this.#members(group)[0].id);
      };
      const attributes = { "data-group": group, disabled: !length };
      const isShown = length > 0 || group !== "accepted";
      return isShown && button("button", `${length} ${group}`, start, attributes);
    };
    const keys = el("span.keys", "Step with ", el("kbd", "N"), " and ", el("kbd", "P"), ".");
    return el(
      "div.counts",
      { role: "group", "aria-label": "Review", lang: "en" },
      ["flagged", "never judged", "accepted"].map(chip),
      el("p.tip", "Click a sentence to see its evidence. ", this.#members(OPEN).length > 0 && keys),
    );
  }

  /** For the panel, when it shows this sentence. */
  at(id) {
    this.current = id;
    const sentence = sentencesOf(this.#run).find((each) => each.id === id);
    const belongs = GROUPS[this.#group]({ ...sentence, acceptance: null });
    const isAmongAccepted = this.#group === "accepted" && sentence.acceptance;
    if (!(belongs || isAmongAccepted) || !this.#members().length) this.#group = OPEN;
    const ids = this.#members().map((each) => each.id);
    if (!ids.length) return sentence.acceptance && el("p.steps", "Nothing is left to review");
    const place = ids.includes(id) ? `${ids.indexOf(id) + 1} of ` : "";
    const arrow = (sign, name, key, by) =>
      button("button.quiet", sign, () => this.#step(by), {
        "aria-label": name,
        "aria-keyshortcuts": key,
        title: `${name} (${key})`,
      });
    return el(
      "div.steps",
      arrow("‹", "Previous to review", "P", -1),
      arrow("›", "Next to review", "N", 1),
      el("span", { role: "status" }, `${place}${ids.length} ${this.#group}`),
    );
  }

  #members(group = this.#group) {
    return sentencesOf(this.#run).filter(GROUPS[group]);
  }

  /** From the last one it goes round to the first. */
  #step(by) {
    const all = by > 0 ? sentencesOf(this.#run) : sentencesOf(this.#run).reverse();
    const after = all.findIndex((each) => each.id === this.current) + 1;
    const next = [...all.slice(after), ...all].find(GROUPS[this.#group]);
    if (next) this.#show(next.id);
  }

  #onKey(event) {
    const isTyping = event.target.closest("input, textarea, select, dialog");
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toUpperCase();
    const action = [...document.querySelectorAll("#panel footer [aria-keyshortcuts]")].find(
      (each) => each.ariaKeyShortcuts === key,
    );
    if (!action && key !== "N" && key !== "P") return;
    event.preventDefault(); // or the letter would be typed into the form that it opens
    if (action) action.click();
    else this.#step(key === "N" ? 1 : -1);
  }
}
