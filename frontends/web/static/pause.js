// What a waiting run asks for: answers to its questions, or a verdict on its plan.

import { alertBox, attempt, el, field } from "./dom.js";
import { keepForm } from "./drafts.js";
import { planForm } from "./plan.js";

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
