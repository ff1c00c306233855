// The line above a run: its state, and what can be done with it.

import { download, post } from "./api.js";
import { deleteRun } from "./deletion.js";
import { attempt, button, el } from "./dom.js";
import { dotted, spending, STATUSES, when } from "./words.js";

const FORMATS = {
  html: "Web page, with the evidence",
  pdf: "PDF",
  docx: "Word",
  md: "Markdown",
  json: "JSON",
  bib: "BibTeX",
  zip: "Bundle, with the sources",
};

export function toolbar({ offer }, run, alert) {
  const path = `runs/${run.run_id}`;
  const remove = attempt(alert, async () => {
    if (await deleteRun(run)) location.hash = "#/";
  });
  const facts = dotted(when(run.created_at), run.active ? [] : spending(run.usage));
  const status = run.active ? "running" : run.status;
  return el(
    "div.toolbar",
    el("span.state", { "data-status": status, role: "status" }, STATUSES[status]),
    el("span.facts", facts, run.follows && [" · ", earlierQuestion(run.notes.earlier)]),
    run.active
      ? button(
          "button",
          "Stop",
          attempt(alert, () => post(`${path}/stop`)),
        )
      : [
          run.result?.document && downloads(offer, run, alert),
          !run.notes.is_verification &&
            el("a.button", { href: `#/again/${run.run_id}` }, "Ask again"),
          button("button.quiet", "Delete", remove),
        ],
  );
}

function earlierQuestion(earlier) {
  if (!earlier) return "Follows a deleted run";
  return el("a", { href: `#/runs/${earlier.run_id}`, title: earlier.query }, "Earlier question");
}

function downloads(offer, run, alert) {
  const close = () => {
    menu.open = false;
    menu.firstChild.focus();
  };
  const item = ([format, name]) =>
    button(
      "button.quiet",
      [name, el("small", `.${format}`)],
      attempt(alert, () => download(`api/runs/${run.run_id}/report.${format}`).finally(close)),
    );
  const menu = el(
    "details.menu",
    {
      onkeydown: (event) => event.key === "Escape" && close(),
      onfocusout: (event) => {
        if (event.relatedTarget && !menu.contains(event.relatedTarget)) menu.open = false;
      },
    },
    el("summary.button", "Download"),
    el(
      "div",
      { tabindex: "-1" },
      Object.entries(FORMATS)
        .filter(([format]) => offer.formats.includes(format))
        .map(item),
    ),
  );
  return menu;
}
