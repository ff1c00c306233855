// The plan that a run waits with, to be edited, approved or sent back.

import { alertBox, attempt, button, el, field } from "./dom.js";
import { keep, recall } from "./drafts.js";
import { count } from "./words.js";

const UNSENT =
  "Your change is not in this plan yet. Choose “Plan again”, or clear it to approve the plan as it is.";

export function planForm(run, reply) {
  const key = `plan ${run.run_id}`;
  const proposed = JSON.stringify(run.pause.plan);
  const most = run.pause.most_tasks ?? Infinity;
  const saved = recall(key);
  // A wish that was typed for an earlier plan may hold for this one too.
  const fresh = { proposed, plan: JSON.parse(proposed), feedback: saved?.feedback ?? "" };
  const draft = saved?.proposed === proposed ? saved : fresh;
  const alert = alertBox();
  const tally = el("span.faint", { role: "status" });

  function changed() {
    keep(key, draft);
    alert.textContent = "";
    showTally();
  }

  function showTally() {
    const tasks = draft.plan.phases.flatMap((phase) => phase.worker_tasks);
    const kept = tasks.filter((task) => !task.removed).length;
    tally.textContent =
      most < Infinity ? `${kept} of at most ${count(most, "task")}` : count(kept, "task");
    for (const each of form.querySelectorAll(".adds-task")) each.disabled = kept >= most;
  }

  async function send(wish) {
    const edits = JSON.stringify(draft.plan) === proposed ? {} : { plan: tidied(draft.plan) };
    await reply({ ...edits, ...wish });
    keep(key, null);
  }

  const feedback = el("input", {
    required: true,
    dir: "auto",
    value: draft.feedback,
    oninput: () => (draft.feedback = feedback.value),
  });
  const replan = attempt(alert, () => {
    if (!draft.feedback.trim()) throw new Error("Say what to change first.");
    return send({ feedback: draft.feedback });
  });
  const approve = attempt(alert, () => {
    if (!draft.feedback.trim()) return send({});
    feedback.focus({ preventScroll: true });
    feedback.scrollIntoView({ block: "center" });
    throw new Error(UNSENT);
  });
  const form = el(
    "div.pause.stack",
    { oninput: changed },
    el(
      "div",
      el("h2", "Check the plan"),
      el("p.faint", { dir: "auto" }, draft.plan.summary),
      el("small", "Every line can be edited."),
    ),
    draft.plan.phases.map((phase) => phaseEditor(phase, changed)),
    el(
      "form.replan.inline",
      { onsubmit: replan },
      field("Or say what to change", feedback),
      el("button", "Plan again"),
    ),
    el(
      "div.dock",
      alert,
      el("div.actions", button("button.primary", "Approve and start", approve), tally),
    ),
  );
  showTally();
  return form;
}

function phaseEditor(phase, changed) {
  const tasks = el(
    "div.stack",
    phase.worker_tasks.map((task) => taskEditor(task, changed)),
  );
  const adder = button("button.quiet.adds-task", "+ Add a task", () => {
    const task = { task_id: "", name: "", description: "", queries: [] };
    phase.worker_tasks.push(task);
    tasks.append(taskEditor(task, changed));
    tasks.lastChild.querySelector(".name").focus();
    changed();
  });
  return el("fieldset", el("legend", phase.name), tasks, el("div", adder));
}

/** A removed task keeps its place, so nothing moves under the pointer and it can be put back. */
function taskEditor(task, changed) {
  const box = (name, label, value, set) =>
    el(name, {
      value,
      rows: 1,
      dir: "auto",
      "aria-label": label,
      placeholder: label,
      oninput: (event) => set(event.target.value),
    });
  const setRemoved = (removed) => {
    task.removed = removed || undefined;
    show();
    changed();
    (removed ? undo : remove).focus({ preventScroll: true });
  };
  const show = () => {
    fields.inert = Boolean(task.removed);
    notice.hidden = !task.removed;
    remove.ariaLabel = `Remove the task ${task.name}`;
    undo.ariaLabel = `Undo removing the task ${task.name}`;
  };
  const remove = button("button.remove", "×", () => setRemoved(true));
  const undo = button("button.adds-task", "Undo", () => setRemoved(false));
  const notice = el("div.removed", "Removed", undo);
  const name = box("textarea.name", "Task", task.name, (text) => {
    task.name = text.replace(/\s+/g, " ");
    show();
  });
  name.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.isComposing) event.preventDefault();
  });
  const fields = el(
    "div.fields",
    name,
    remove,
    el("small", { "aria-hidden": "true" }, "Find out"),
    box("textarea", "What to find out", task.description, (text) => (task.description = text)),
    el("small", { "aria-hidden": "true" }, "Search for"),
    box(
      "textarea",
      "Searches, one a line",
      task.queries.join("\n"),
      (text) => (task.queries = text.split("\n")),
    ),
  );
  show();
  return el("div.task", fields, notice);
}

/** Removed and empty tasks go, and what a task leaves out is taken from the rest of it. */
function tidied(plan) {
  const complete = ({ removed, ...task }) => {
    const queries = task.queries.map((query) => query.trim()).filter(Boolean);
    const name = task.name.trim() || task.description.trim() || queries[0];
    if (removed || !name) return [];
    return {
      ...task,
      name,
      description: task.description.trim() || name,
      queries: queries.length ? queries : [name],
    };
  };
  return {
    ...plan,
    phases: plan.phases.map((phase) => ({
      ...phase,
      worker_tasks: phase.worker_tasks.flatMap(complete),
    })),
  };
}
