// The head of the side panel: a sentence or row, its verdict, and its arithmetic.

import { button, el } from "./dom.js";
import { when } from "./words.js";

/** `choose(passage, input)` shows where an input of a calculation stands. */
export function claimSummary(view, column, choose) {
  const { verdict, acceptance } = view.sentence;
  return [
    el("div.judgement", { "data-verdict": verdict ?? "none" }, judgement(view)),
    view.cells.length ? row(view.cells, column) : el("p.sentence", { dir: "auto" }, view.text),
    acceptance &&
      el(
        "p.acceptance",
        el("strong", `Accepted by ${acceptance.by}, ${when(acceptance.at)}: `),
        acceptance.note,
      ),
    view.calculations.map((each) => calculation(each, choose)),
  ];
}

function judgement({ sentence, judgement }) {
  const remarks = sentence.verdict
    ? judgement
    : sentence.unjudged
      ? [
          ["never judged", "verdict"],
          ["It cites nothing, and no model judged whether it should.", "reason"],
        ]
      : [
          ["no verdict", "verdict"],
          ["It was not taken for a statement of fact, so it was not checked.", "reason"],
        ];
  return remarks.map(([text, kind]) => text && el(`span.${kind}`, { dir: "auto" }, text));
}

function row(cells, column) {
  return el(
    "dl.sentence",
    { dir: "auto" },
    cells.map(([name, value], at) =>
      el("div", { "aria-current": at === column && "true" }, el("dt", name), el("dd", value)),
    ),
  );
}

function calculation({ worked_out, inputs }, choose) {
  const line = (input) => {
    const parts = [el("strong", input.value), el("span", { dir: "auto" }, input.origin)];
    return input.passage === null
      ? el("div", parts)
      : button("button.quiet", parts, () => choose(input.passage, input));
  };
  return el(
    "section.calculation",
    { "aria-label": "Calculation" },
    el("code", worked_out),
    inputs.map(line),
  );
}
