// One run, in whatever state it is: working, waiting, stopped or finished.

import { download, follow, get, post, request } from "./api.js";
import { alertBox, attempt, button, el, fill, setTitle, submitOnEnter } from "./dom.js";
import { keepForm } from "./drafts.js";
import { refreshPast } from "./past.js";
import { pauseForm } from "./pause.js";
import { Progress } from "./progress.js";
import { reportElement } from "./reading.js";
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

export async function runView(context, runId) {
  const { root, signal } = context;
  let run = await get(`runs/${runId}`);
  while (run.active && !signal.aborted) {
    await watch(context, run);
    run = await get(`runs/${runId}`);
  }
  if (signal.aborted) return;
  refreshPast();
  setTitle(run.query);
  const alert = alertBox();
  const report = run.result?.document && (await reportElement(run));
  fill(root, toolbar(context, run, alert), alert, heading(run, report));
  const resume = (reply) => post(`runs/${run.run_id}/resume`, reply).then(context.reload);
  if (run.pause) return root.append(pauseForm(run, resume));
  if (run.status !== "completed")
    root.append(
      setback(
        run,
        attempt(alert, () => resume()),
      ),
    );
  if (report) root.append(report);
  if (report && run.result.document.kind !== "verification") root.append(followUpForm(run));
  if (!report && run.status === "interrupted") {
    const progress = new Progress({ live: false });
    root.append(progress.element);
    await follow(
      run.run_id,
      signal,
      (event) => progress.apply(event),
      () => {},
    );
  }
}

async function watch(context, run) {
  setTitle(run.query);
  const progress = new Progress({ live: true });
  const alert = alertBox();
  fill(context.root, toolbar(context, run, alert), alert, heading(run), progress.element);
  const onConnection = (connected) => {
    alert.textContent = connected ? "" : "The connection to the server is lost. Trying again…";
  };
  await follow(run.run_id, context.signal, (event) => progress.apply(event), onConnection);
}

/** A report has its own title, so the question is shown above it only if that differs. */
function heading(run, report) {
  if (!report) return el("h1.asked", { dir: "auto" }, run.query);
  const { title, kind } = run.result.document;
  return (
    kind !== "verification" && title !== run.query && el("p.asked", { dir: "auto" }, run.query)
  );
}

function toolbar({ offer }, run, alert) {
  const path = `runs/${run.run_id}`;
  const remove = attempt(alert, async () => {
    if (!confirm("Delete this run, with its report, sources and uploads?")) return;
    await request(`api/${path}`, { method: "DELETE" });
    location.hash = "#/";
  });
  const facts = dotted(when(run.created_at), run.active ? [] : spending(run.usage));
  const status = run.active ? "running" : run.status;
  return el(
    "div.toolbar",
    el("span.state", { "data-status": status, role: "status" }, STATUSES[status]),
    el(
      "span.facts",
      facts,
      run.follows && [" · ", el("a", { href: `#/runs/${run.follows}` }, "Earlier question")],
    ),
    run.active
      ? button(
          "button",
          "Stop",
          attempt(alert, () => post(`${path}/stop`)),
        )
      : [
          run.result?.document && downloads(offer, run, alert),
          button("button.quiet", "Delete", remove),
        ],
  );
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
      attempt(alert, () => download(run.run_id, format).finally(close)),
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

function setback(run, resume) {
  const causes = (run.result?.errors ?? []).slice(0, 5).map((cause) => el("p", cause));
  if (run.status === "failed") {
    const advice = "Try other words, more sources or a greater depth.";
    const nothing = run.result?.stop_reason === "no_evidence";
    const title = nothing ? "No evidence was found" : "This run failed";
    return el("section.setback", el("div", el("h2", title), causes, nothing && el("p", advice)));
  }
  const title = run.status === "created" ? "This run has not started" : "This run was stopped";
  const kept = el("p", "Its finished work is kept, and it can go on from there.");
  return el(
    "section.setback",
    el("div", el("h2", title), causes, kept),
    button("button.primary", "Resume", resume),
  );
}

function followUpForm(run) {
  const alert = alertBox();
  const question = el("textarea", {
    name: "query",
    required: true,
    rows: 1,
    dir: "auto",
    "aria-label": "Follow-up question",
    placeholder: "Ask a follow-up",
    onkeydown: submitOnEnter,
  });
  const onsubmit = attempt(alert, async () => {
    const next = await post(`runs/${run.run_id}/follow-ups`, { query: question.value });
    forget();
    location.hash = `#/runs/${next.run_id}`;
  });
  const form = el(
    "form.follow-up.dock",
    { onsubmit },
    alert,
    el("div.composer", question, el("button.primary", "Ask")),
  );
  const forget = keepForm(`follow-up ${run.run_id}`, form);
  return form;
}
