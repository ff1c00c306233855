// One run, in whatever state it is: working, waiting, stopped or finished.

import { follow, get, post } from "./api.js";
import { alertBox, attempt, el, fill, setTitle, submitOnEnter } from "./dom.js";
import { keepForm } from "./drafts.js";
import { refreshPast } from "./past.js";
import { pauseForm } from "./pause.js";
import { Progress } from "./progress.js";
import { reportElement } from "./reading.js";
import { setback } from "./setback.js";
import { toolbar } from "./toolbar.js";
import { versionBar } from "./versions.js";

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
  const report = run.result?.document && (await reportElement(run, context));
  fill(root, toolbar(context, run, alert), alert, versionBar(context, run), heading(run, report));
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
