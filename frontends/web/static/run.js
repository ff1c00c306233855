// One run, in whatever state it is: working, waiting, stopped or finished.

import { follow, get, getPage, post, send } from "./api.js";
import { heldDocuments } from "./documents.js";
import { alertBox, attempt, el, fill, setTitle, showConnection, submitOnEnter } from "./dom.js";
import { keepForm } from "./drafts.js";
import { refreshPast } from "./past.js";
import { pauseForm } from "./pause.js";
import { Progress } from "./progress.js";
import { reportElement } from "./reading.js";
import { setback } from "./setback.js";
import { toolbar } from "./toolbar.js";
import { versionBar } from "./versions.js";
import { when } from "./words.js";

const OVERTAKEN = "Nothing was sent: this run had changed elsewhere. This is how it stands now.";
const overtaken = new Set(); // the runs for which that is still to be said
const resumedAfter = new Map(); // by run, the last event from before this page resumed it

export async function runView(context, runId) {
  const { root, signal } = context;
  let run = await load(runId);
  while (run.active && !signal.aborted) {
    await watch(context, run);
    run = await load(runId);
    if (!run.pause) overtaken.delete(runId);
  }
  if (signal.aborted) return;
  refreshPast();
  setTitle(run.query);
  const alert = alertBox();
  const report = run.result?.document && (await reportElement(run, context));
  fill(root, toolbar(context, run, alert), alert, versionBar(context, run), heading(run, report));
  alert.after(heldDocuments(run.documents));
  if (overtaken.delete(runId)) alert.textContent = OVERTAKEN;
  if (run.pause) return root.append(pauseForm(run, (reply) => resume(context, run, reply)));
  const goOn = attempt(alert, () => resume(context, run));
  if (run.status !== "completed") root.append(setback(context, run, goOn));
  if (report) root.append(report);
  if (run.notes.follow_ups.length) root.append(followUps(run));
  if (report && !run.notes.is_verification) root.append(followUpForm(run));
  if (!report && run.status === "interrupted") {
    const progress = new Progress({ live: false, verifying: run.notes.is_verification });
    root.append(progress.element);
    await follow(runId, signal, (event) => progress.apply(event));
  }
}

async function load(runId) {
  const path = `runs/${runId}`;
  const parts = [get(path), getPage(`${path}/notes`), getPage(`${path}/documents`)];
  const [run, notes, documents] = await Promise.all(parts);
  return { ...run, notes, documents };
}

/** Throws if the reply was not taken, so that its draft is kept. */
async function resume(context, { run_id, pause }, reply) {
  try {
    const { last_event } = await send("POST", `page/runs/${run_id}/resume`, { pause, reply });
    resumedAfter.set(run_id, last_event);
    context.reload();
  } catch (error) {
    if (error.status === 412) overtaken.add(run_id);
    if ([409, 412].includes(error.status)) context.reload();
    throw error;
  }
}

async function watch(context, run) {
  setTitle(run.query);
  const progress = new Progress({ live: true, verifying: run.notes.is_verification });
  const alert = alertBox();
  fill(context.root, toolbar(context, run, alert), alert, heading(run), progress.element);
  alert.after(heldDocuments(run.documents));
  if (overtaken.has(run.run_id)) alert.textContent = OVERTAKEN;
  const onEvent = (event, number) => {
    progress.apply(event);
    if (number === resumedAfter.get(run.run_id)) progress.forgetProblems();
  };
  const onConnection = (connected) => showConnection(alert, connected);
  await follow(run.run_id, context.signal, onEvent, onConnection);
}

/** A report has its own title, so the question is shown above it only if that differs. */
function heading(run, report) {
  if (!report) return el("h1.asked", { dir: "auto" }, run.query);
  const { title, kind } = run.result.document;
  return (
    kind !== "verification" && title !== run.query && el("p.asked", { dir: "auto" }, run.query)
  );
}

function followUps({ notes }) {
  const entry = ({ run_id, query, created_at }) =>
    el(
      "li",
      el("a", { href: `#/runs/${run_id}`, dir: "auto" }, query.slice(0, 300)),
      el("small", when(created_at)),
    );
  return el(
    "nav.follow-ups",
    { "aria-label": "Follow-ups" },
    el("h2", "Follow-ups"),
    el("ul", notes.follow_ups.map(entry)),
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
