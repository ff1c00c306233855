// The form for a new table, and the list of those made before.

import { getPage, send } from "./api.js";
import { collectionChoice, depthChoice, hasModel } from "./choices.js";
import { alertBox, attempt, el, entries, field, fill, setTitle, tick } from "./dom.js";
import { formValues, openDraft, restoreForm } from "./drafts.js";
import { filePicker } from "./uploads.js";
import { when } from "./words.js";

const ROWS = { files: "Each file of a collection", questions: "A spreadsheet of questions" };
const SPREADSHEETS = [".csv", ".tsv", ".xlsx", ".xlsm", ".txt", ".md"];
const QUESTION_HINTS = {
  files: "It is asked of each file alone.",
  questions:
    "Name the spreadsheet's columns in braces. Leave it empty if it has a column “question”.",
};
const QUESTIONS = { files: "What is the notice period?", questions: "Who owns {company}?" };

export async function newTableView(context) {
  const { root, offer, signal } = context;
  const [draft, collections, tables] = await Promise.all([
    openDraft("table"),
    getPage("collections"),
    getPage("tables"),
  ]);
  if (signal.aborted) return;
  const alert = alertBox();
  const onChange = (files) => {
    if (files.length) form.elements.rows.value = "questions";
    onInput();
  };
  const label = "+ Add a spreadsheet";
  const sheet = filePicker(context, alert, {
    draft,
    label,
    accept: SPREADSHEETS,
    one: true,
    onChange,
  });
  const question = el("input", { name: "question", dir: "auto" });
  const questionField = field("Question", question, " ");
  const columns = el("input", { name: "columns", placeholder: "party, fee: number, ends: date" });
  const types =
    "Types: text, number, date, yes/no, list, or a|b. With no columns, each row gets a short answer.";
  const way = ([value, text]) =>
    el(
      "label",
      el("input", { type: "radio", name: "rows", value, checked: value === "files" }),
      text,
    );
  const make = el("a", { href: "#/collections" }, "Make a collection");
  const onsubmit = attempt(alert, async () => {
    const table = await send("POST", "page/tables", tableRequest(form, await sheet.files()));
    await draft.clear();
    location.hash = `#/tables/${table.table_id}`;
  });
  const form = el(
    "form.stack.new-table",
    { onsubmit, oninput: onInput },
    el("div.segments", { role: "radiogroup", "aria-label": "Rows" }, Object.entries(ROWS).map(way)),
    el("div.actions.for-questions", sheet.control, sheet.list),
    field("Collection", collectionChoice(collections, "None"), !collections.length && make),
    el("div.for-questions", tick("Search the web", { name: "web" })),
    hasModel(offer) && field("Columns", columns, types),
    questionField,
    alert,
    el("div.actions", depthChoice("quick"), el("button.primary.last", "Fill the table")),
    hasModel(offer) && el("small", costNote(offer.caps.max_cost)),
  );

  function explain() {
    const rows = form.elements.rows.value;
    const optional = rows === "files" && hasModel(offer) ? " With columns, it can stay empty." : "";
    question.placeholder = QUESTIONS[rows];
    questionField.lastChild.textContent = QUESTION_HINTS[rows] + optional;
  }

  function onInput(event) {
    if (event?.target.name === "collection" && event.target.value)
      form.elements.web.checked = false;
    explain();
    draft.keepValues(formValues(form));
  }

  const links = tables.map((it) => [`#/tables/${it.table_id}`, it.title, when(it.created_at)]);
  restoreForm(form, draft.values);
  explain();
  setTitle("Tables");
  fill(
    root,
    el(
      "section.opening",
      el("h1", "Fill a table"),
      el("p.lead", "Each row is researched on its own, and every cell leads to its passage."),
      form,
      entries("Your tables", links),
    ),
  );
}

const costNote = (cap) =>
  `Each row ${cap ? `may cost up to $${cap}` : "is paid for as a run"}. ` +
  "The whole table has no cap, but shows its cost as it fills, and can be stopped.";

/** Opens the form for a row for each of this collection's files. */
export async function tableOf(collectionId) {
  const rows = { "rows=files": true, "rows=questions": false };
  const values = { ...rows, collection: collectionId, "web=on": false };
  (await openDraft("table")).keepValues(values);
  location.hash = "#/tables";
}

function tableRequest(form, [spreadsheet]) {
  const request = new FormData(form);
  if (request.get("rows") === "questions") {
    if (!spreadsheet) throw new Error("Add a spreadsheet, with a row for each question.");
    request.append("spreadsheet", spreadsheet);
  }
  request.delete("rows");
  return request;
}
