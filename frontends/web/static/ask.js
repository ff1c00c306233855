// The first view: a question, its documents and its options.

import { getPage, send } from "./api.js";
import { collectionChoice, depthChoice, hasModel, moreChoices } from "./choices.js";
import { alertBox, attempt, el, fill, setTitle, submitOnEnter, tick } from "./dom.js";
import { formValues, isTick, keep, openDraft, recall, restoreForm } from "./drafts.js";
import { refreshPast } from "./past.js";
import { fileChip, filePicker } from "./uploads.js";
import { count } from "./words.js";

const MEMORY = "memory";
const WEB = "web"; // whether it was last on. Once it is off, only the user switches it on

/** With `again`, the form holds that run's question, files and options. */
export async function askView(context, again) {
  const { root, offer, signal } = context;
  const [draft, collections, earlier] = await Promise.all([
    openDraft(again ? `again ${again}` : "ask"),
    getPage("collections"),
    again && getPage(`runs/${again}/request`),
  ]);
  if (signal.aborted) return;
  const alert = alertBox();
  const waiting = el("small.while-sending", { role: "status" });
  const save = () => draft.keepValues(formValues(form));
  // As on the command line, documents alone send nothing to a search engine.
  const leaveTheWeb = () => {
    keep(WEB, (form.elements.web.checked = false));
    save();
  };
  const onChange = (files, before) => (before.length ? save() : leaveTheWeb());
  const documents = filePicker(context, alert, { draft, onChange });
  const parts = earlierParts(earlier?.parts ?? [], save);
  const collection = collections.length > 0 && collectionChoice(collections, "No collection");
  const question = el("textarea", {
    name: "query",
    required: true,
    rows: 3,
    dir: "auto",
    "aria-label": "Your question",
    placeholder: "Ask a question, or drop in documents to ask about",
    onkeydown: submitOnEnter,
  });
  const onsubmit = attempt(alert, async () => {
    const files = await documents.files();
    const request = runRequest(form, files, offer);
    fill(
      waiting,
      files.length && `Reading ${count(files.length, "file")}. A long PDF takes a while.`,
    );
    if (again) request.append("again", again);
    const run = await send("POST", "page/runs", request);
    if (!request.has("web")) keep(WEB, false);
    const next = { "web=on": request.has("web"), collection: request.get("collection") };
    await draft.clear(again ? {} : next);
    if (signal.aborted) refreshPast();
    else location.hash = `#/runs/${run.run_id}`;
  });
  const more = moreChoices(offer);
  more.addEventListener("invalid", () => (more.open = true), true);
  const searchesByDefault = offer.default_sources.some((name) => name !== MEMORY);
  const form = el(
    "form.stack",
    { onsubmit, oninput: save },
    el(
      "div.composer",
      question,
      parts,
      documents.list,
      el(
        "div.actions",
        documents.control,
        collection,
        depthChoice(offer.depth),
        el("button.primary", "Research"),
      ),
    ),
    waiting,
    alert,
    el(
      "div.ticks",
      tick("Search the web", {
        name: "web",
        checked: searchesByDefault,
        onchange: (event) => keep(WEB, event.target.checked),
      }),
      hasModel(offer) && tick("Let me approve the plan first", { name: "approve" }),
    ),
    more,
  );
  if (collection) collection.addEventListener("change", () => collection.value && leaveTheWeb());
  if (recall(WEB) === false) form.elements.web.checked = false;
  if (earlier) applyFields(form, earlier.fields);
  restoreForm(form, draft.values);
  // The question that went wrong in another tab or form may be typed here next.
  const followOtherForms = () => {
    if (recall(WEB) === false && !question.value) form.elements.web.checked = false;
  };
  addEventListener("storage", followOtherForms, { signal });
  followOtherForms();

  setTitle(again ? "Ask again" : "New research");
  const lead = again
    ? "The earlier run stays as it is. Change anything here before you ask."
    : "Every sentence of the report leads to the passage it rests on.";
  const opening = [el("h1", again ? "Ask again" : "What do you want to know?"), el("p.lead", lead)];
  fill(root, el("section.opening", opening, form, !hasModel(offer) && noModel()));
  question.focus();
}

/** Opens the form with this collection chosen, and the web off. */
export async function askAbout(collectionId) {
  keep(WEB, false);
  (await openDraft("ask")).keepValues({ collection: collectionId, "web=on": false });
  location.hash = "#/";
}

/** An earlier run's files, and settings that the form has no control for. Each can be removed. */
function earlierParts(parts, save) {
  const chip = (part) => {
    const kept = el("input", { type: "checkbox", name: "kept", value: part.key, checked: true });
    kept.hidden = true;
    const item = fileChip(part, part.is_readable === false && "not readable", () => {
      kept.checked = false;
      kept.form.elements.query.focus();
      save();
    });
    item.append(kept);
    return item;
  };
  return (
    parts.length > 0 && el("ul.files", { "aria-label": "From the earlier run" }, parts.map(chip))
  );
}

function applyFields(form, fields) {
  for (const control of form.elements) {
    if (!(control.name in fields)) continue;
    const wanted = fields[control.name];
    if (!isTick(control)) control.value = wanted ?? "";
    else control.checked = wanted === true || [wanted].flat().includes(control.value);
  }
}

function runRequest(form, files, offer) {
  const chosen = new FormData(form);
  const request = new FormData();
  const own = chosen.get("template") === "own";
  if (own && !chosen.get("outline").trim())
    throw new Error("Write an outline, or choose a template.");
  const unsent = ["search", "kept", own ? "template" : "outline"];
  for (const [name, value] of chosen) {
    if (unsent.includes(name)) continue;
    const values = name.endsWith("_domains") ? value.split(/[\s,;]+/) : [value];
    for (const each of values.filter(Boolean)) request.append(name, each);
  }
  if (chosen.has("kept")) request.append("kept", JSON.stringify(chosen.getAll("kept")));
  for (const name of sourcesFor(chosen, offer)) request.append("search", name);
  for (const file of files) request.append("files", file);
  return request;
}

/** None, where the server's own choice will do. */
function sourcesFor(chosen, offer) {
  const names = chosen.getAll("search");
  if (!chosen.has("web")) return names.filter((name) => name === MEMORY);
  if (names.every((name) => name === MEMORY)) {
    throw new Error("To search the web, tick a source under “Sources, report and budget”.");
  }
  return String(names.toSorted()) === String(offer.default_sources.toSorted()) ? [] : names;
}

function noModel() {
  const code = (text) => el("code", text);
  return el(
    "details.hint",
    el(
      "summary",
      "No model is set, so you get a brief of exact quotations. ",
      el("u", "Add a model"),
    ),
    el(
      "p",
      "For a written report, put one of these lines in a file named ",
      code(".env"),
      " in the folder where you run ",
      code("research serve"),
      ", and start it again.",
    ),
    el("pre", "OPENROUTER_API_KEY=…\nOPENAI_API_KEY=…\nOLLAMA_BASE_URL=http://localhost:11434"),
    el(
      "p",
      code("--model"),
      " chooses a particular one, and ",
      code("research doctor"),
      " tries it.",
    ),
  );
}
