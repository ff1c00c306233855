// Paste or upload anyone's report, and have it checked against what it cites.

import { send } from "./api.js";
import { hasModel } from "./choices.js";
import { alertBox, attempt, el, fill, setTitle } from "./dom.js";
import { openDraft } from "./drafts.js";
import { filePicker, takeDrops } from "./uploads.js";

const REPORT_TYPES = [".pdf", ".docx", ".md", ".markdown", ".txt", ".html", ".htm", ".zip"];
const EXAMPLE = `Paste the report here, such as:

The bridge opened in 1932 [1]. It is 503 m long [2].

[1] https://example.org/bridge
[2] survey.pdf`;

const box = (legend, ...parts) => el("fieldset", el("legend", legend), el("div.composer", parts));

export async function verifyView(context) {
  const { root, offer, signal } = context;
  const [draft, citedDraft] = await Promise.all(["verify", "verify cited"].map(openDraft));
  if (signal.aborted) return;
  setTitle("Verify a report");
  const alert = alertBox();
  const text = el("textarea", {
    rows: 8,
    dir: "auto",
    "aria-label": "The report",
    placeholder: EXAMPLE,
    value: draft.values.text ?? "",
    oninput: () => draft.keepValues({ text: text.value }),
  });
  const showText = () => (text.hidden = draft.files.length > 0);
  const report = filePicker(context, alert, {
    draft,
    label: "Choose a file instead",
    accept: REPORT_TYPES,
    one: true,
    drops: false,
    onChange: () => {
      showText();
      cited.control[0].focus();
    },
  });
  const cited = filePicker(context, alert, {
    draft: citedDraft,
    label: "+ Add the files that it cites",
    drops: false,
  });
  report.list.ariaLabel = "Chosen file";
  cited.list.ariaLabel = "Cited files";

  const onsubmit = attempt(alert, async () => {
    const [file] = await report.files();
    if (!file && !text.value.trim()) throw new Error("Paste the report, or choose its file.");
    const request = new FormData();
    request.append("report", file ?? new File([text.value], "Pasted report.md"));
    for (const each of await cited.files()) request.append("files", each);
    const run = await send("POST", "page/verifications", request);
    await Promise.all([draft.clear(), citedDraft.clear()]);
    if (!signal.aborted) location.hash = `#/runs/${run.run_id}`;
  });
  const form = el(
    "form.verify.stack",
    { onsubmit },
    box("Report", text, report.list, el("div.actions", report.control)),
    box(
      "Its sources",
      cited.list,
      el("div.actions", cited.control, el("small", "Web pages are fetched for you.")),
    ),
    alert,
    el(
      "div.actions",
      el("button.primary", "Verify"),
      !hasModel(offer) &&
        el("small", "With no model, figures, dates and quotations are checked, but not meaning."),
    ),
  );
  const onDrop = (files) => {
    const hasReport = draft.files.length > 0 || text.value.trim();
    if (hasReport || files.length > 1) cited.add(files);
    else report.add(files);
  };
  takeDrops(signal, () => form, alert, onDrop);
  showText();
  const lead = "Each claim is checked against the page or file that it cites.";
  fill(root, el("section.opening", el("h1", "Verify a report"), el("p.lead", lead), form));
  text.focus();
}
