// Paste anyone's report, and have it checked against what it cites.

import { post } from "./api.js";
import { alertBox, attempt, el, field, fill, setTitle } from "./dom.js";
import { keepForm } from "./drafts.js";
import { refreshPast } from "./past.js";

export function verifyView({ root, offer, signal }) {
  setTitle("Verify a report");
  const alert = alertBox();
  const status = el("span.faint", { role: "status" });
  const placeholder = "The bridge opened in 1932 [1].\n\n[1] https://example.org/bridge";
  const text = el("textarea", { name: "text", required: true, rows: 12, dir: "auto", placeholder });
  const onsubmit = attempt(alert, async () => {
    status.textContent =
      "Reading its sources… You can leave: the verdicts will be among your runs.";
    const run = await post("verifications", { text: text.value }).finally(() => fill(status));
    forget();
    if (signal.aborted) refreshPast();
    else location.hash = `#/runs/${run.run_id}`;
  });
  const limits = "With no model, figures, dates and quotations are checked, but not meaning.";
  const hint = `Markdown or plain text, with links or numbered references. ${offer.model === "none" ? limits : ""}`;
  const form = el(
    "form.stack",
    { onsubmit },
    field("The report", text, hint),
    alert,
    el("div.actions", el("button.primary", "Verify"), status),
  );
  const forget = keepForm("verify", form);
  const lead = "Each claim is checked against the page that it cites.";
  fill(root, el("section.opening", el("h1", "Verify a report"), el("p.lead", lead), form));
  text.focus();
}
