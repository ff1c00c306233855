// The first view: a question, its documents and its options.

import { post } from "./api.js";
import { depthChoice, moreChoices, tick } from "./choices.js";
import { alertBox, attempt, el, fill, setTitle, submitOnEnter } from "./dom.js";
import { keepFiles, keepForm } from "./drafts.js";
import { uploads } from "./uploads.js";

const MEMORY = "memory";

export async function askView(context) {
  const { root, offer, signal } = context;
  const alert = alertBox();
  const searchesByDefault = offer.default_sources.some((name) => name !== MEMORY);
  const documents = await uploads(context, alert, (any) => {
    // As on the command line, documents alone send nothing to a search engine.
    form.elements.web.checked = searchesByDefault && !any;
    form.dispatchEvent(new Event("input"));
  });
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
    const run = await post("runs", runRequest(form, await documents.files(), offer));
    forget();
    await keepFiles([]);
    location.hash = `#/runs/${run.run_id}`;
  });
  const more = moreChoices(offer);
  more.addEventListener("invalid", () => (more.open = true), true);
  const form = el(
    "form.stack",
    { onsubmit },
    el(
      "div.composer",
      question,
      documents.list,
      el("div.actions", documents.control, depthChoice(offer), el("button.primary", "Research")),
    ),
    alert,
    el(
      "div.ticks",
      tick("Search the web", { name: "web", checked: searchesByDefault }),
      tick("Let me approve the plan first", { name: "approve" }),
    ),
    more,
  );
  const forget = keepForm("ask", form);
  if (signal.aborted) return;
  setTitle("New research");
  const lead = "Every sentence of the report leads to the passage it rests on.";
  const opening = [el("h1", "What do you want to know?"), el("p.lead", lead)];
  fill(root, el("section.opening", opening, form, offer.model === "none" && noModel()));
  question.focus();
}

function runRequest(form, files, offer) {
  const chosen = new FormData(form);
  const request = new FormData();
  const own = chosen.get("template") === "own";
  if (own && !chosen.get("outline").trim())
    throw new Error("Write an outline, or choose a template.");
  const unsent = ["web", "search", own ? "template" : "outline"];
  for (const [name, value] of chosen) {
    if (unsent.includes(name)) continue;
    const values = name.endsWith("_domains") ? value.split(/[\s,;]+/) : [value];
    for (const each of values.filter(Boolean)) request.append(name, each);
  }
  for (const name of sourcesFor(chosen, files, offer)) request.append("search", name);
  for (const file of files) request.append("files", file);
  return request;
}

/** None, where the server's own choice will do. */
function sourcesFor(chosen, files, offer) {
  const names = chosen.getAll("search").filter((name) => chosen.has("web") || name === MEMORY);
  const asDefault = String(names.toSorted()) === String(offer.default_sources.toSorted());
  if (chosen.has("web") && names.every((name) => name === MEMORY)) {
    throw new Error("To search the web, tick a source under “Sources, report and budget”.");
  }
  if (!names.length && !files.length && !(offer.has_documents && asDefault)) {
    throw new Error("There is nothing to read. Add documents, or tick “Search the web”.");
  }
  return asDefault && !files.length ? [] : names;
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
