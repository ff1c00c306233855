// What a waiting run asks for: answers to its questions, or a verdict on its plan.

import { alertBox, attempt, button, el, field, fill } from "./dom.js";
import { keep, keepForm, recall } from "./drafts.js";

export const pauseForm = (run, reply) => (run.pause.plan ? planForm : questionsForm)(run, reply);

function questionsForm(run, reply) {
  const alert = alertBox();
  const answers = run.pause.questions.map((_, n) =>
    el("input", { name: `answer${n}`, dir: "auto" }),
  );
  const onsubmit = attempt(alert, async () => {
    await reply({ answers: answers.map((answer) => answer.value) });
    forget();
  });
  const form = el(
    "form.pause.stack",
    { onsubmit },
    el(
      "div",
      el("h2", "A few questions first"),
      el("p.faint", "Leave any of them empty to skip it."),
    ),
    run.pause.questions.map((question, n) => field(question, answers[n])),
    alert,
    el("div.actions", el("button.primary", "Continue")),
  );
  const forget = keepForm(`answers ${run.run_id}`, form);
  return form;
}

function planForm(run, reply) {
  const key = `plan ${run.run_id}`;
  const proposed = JSON.stringify(run.pause.plan);
  const saved = recall(key);
  const draft =
    saved?.proposed === proposed ? saved : { proposed, plan: JSON.parse(proposed), feedback: "" };
  const save = () => keep(key, draft);
  const alert = alertBox();
  const send = (makeReply) =>
    attempt(alert, async () => {
      await reply(makeReply());
      keep(key, null);
    });
  const edits = () => (JSON.stringify(draft.plan) === proposed ? {} : { plan: tidied(draft.plan) });
  const approve = send(edits);
  const replan = send(() => ({ ...edits(), feedback: draft.feedback }));
  const feedback = el("input", {
    required: true,
    dir: "auto",
    value: draft.feedback,
    oninput: () => (draft.feedback = feedback.value),
  });
  return el(
    "div.pause.stack",
    { oninput: save },
    el(
      "div",
      el("h2", "Check the plan"),
      el("p.faint", { dir: "auto" }, draft.plan.summary),
      el("small", "Every line can be edited."),
    ),
    draft.plan.phases.map((phase) => phaseEditor(phase, save)),
    el(
      "form.replan",
      { onsubmit: replan },
      field("Or say what to change", feedback),
      el("button", "Plan again"),
    ),
    el(
      "div.dock",
      alert,
      el("div.actions", button("button.primary", "Approve and start", approve)),
    ),
  );
}

function phaseEditor(phase, save) {
  const tasks = el("div.stack");
  const change = (next) => {
    phase.worker_tasks = next;
    save();
    draw();
  };
  const remove = (task) => {
    change(phase.worker_tasks.filter((each) => each !== task));
    adder.focus();
  };
  const draw = () =>
    fill(
      tasks,
      phase.worker_tasks.map((task) => taskEditor(task, remove)),
    );
  const adder = button("button.quiet", "+ Add a task", () => {
    change([...phase.worker_tasks, { task_id: "", name: "", description: "", queries: [] }]);
    tasks.lastChild.querySelector("input").focus();
  });
  draw();
  return el("fieldset", el("legend", phase.name), tasks, el("div", adder));
}

function taskEditor(task, remove) {
  const bound = (name, label, value, set) =>
    el(name, {
      value,
      rows: 1,
      dir: "auto",
      "aria-label": label,
      placeholder: label,
      oninput: (event) => set(event.target.value),
    });
  return el(
    "div.task",
    bound("input.name", "Task", task.name, (text) => (task.name = text)),
    button("button.remove", "×", () => remove(task), {
      "aria-label": `Remove the task ${task.name}`,
    }),
    el("small", { "aria-hidden": "true" }, "Find out"),
    bound("textarea", "What to find out", task.description, (text) => (task.description = text)),
    el("small", { "aria-hidden": "true" }, "Search for"),
    bound(
      "textarea",
      "Searches, one a line",
      task.queries.join("\n"),
      (text) => (task.queries = text.split("\n")),
    ),
  );
}

/** Empty tasks go, and what a task leaves out is taken from the rest of it. */
function tidied(plan) {
  const complete = (task) => {
    const queries = task.queries.map((query) => query.trim()).filter(Boolean);
    const name = task.name.trim() || task.description.trim() || queries[0];
    if (!name) return [];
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
