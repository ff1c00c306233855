// Why a run has no full report, and the way on from there.

import { button, el } from "./dom.js";
import { retryForm } from "./retry.js";

export function setback(context, run, resume) {
  const causes = run.notes.causes.slice(0, 5).map((cause) => el("p", cause));
  if (run.status === "failed") {
    const advice = "Try other words, more sources or a greater depth.";
    const nothing = run.result?.stop_reason === "no_evidence";
    const title = nothing ? "No evidence was found" : "This run failed";
    const retry = run.result?.retryable && !run.result.document && retryForm(context, run);
    return el(
      "section.setback",
      el("div", el("h2", title), causes, retry || (nothing && el("p", advice))),
      nothing && el("a.button", { href: `#/again/${run.run_id}` }, "Change the question"),
    );
  }
  const title = run.status === "created" ? "This run has not started" : "This run was stopped";
  const kept = el("p", "Its finished work is kept, and it can go on from there.");
  return el(
    "section.setback",
    el("div", el("h2", title), causes, kept),
    button("button.primary", "Resume", resume),
  );
}
