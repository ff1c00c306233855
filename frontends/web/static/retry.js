// Doing what failed, or what a cap cut, offered where the report says that it is missing.

import { send } from "./api.js";
import { alertBox, attempt, el, field } from "./dom.js";
import { openVersion } from "./versions.js";

// By the `stop_reason` of a run that met the cap.
const CAPS = {
  max_cost: "Cost cap (US$)",
  max_time: "Time cap (seconds)",
  max_tokens: "Token cap",
  max_iter: "Cap on searches and reads",
};

/** In place of the terminal's command in the report's note. */
export function offerRetry(context, run, report) {
  const command = run.result.document.account.retry_command;
  const shown = [...report.querySelectorAll(".note code")].find((it) => it.textContent === command);
  if (!shown) return;
  if (run.result.retryable) return shown.replaceWith(retryForm(context, run));
  if (run.status === "interrupted") return shown.replaceWith("choose Resume, above.");
  // A revision keeps the note of the version that the work was left in.
  const href = `#/runs/${command.match(/resume (\w+)/)[1]}`;
  shown.replaceWith(el("a", { href }, "open the version that it was left in"));
}

export function retryForm({ offer }, run) {
  const alert = alertBox();
  const name = run.notes.stop_reason;
  const cap = name in CAPS && capInput(name, run.notes.caps[name], offer.caps[name]);
  const onsubmit = attempt(alert, async () => {
    const caps = cap ? { [name]: cap.valueAsNumber } : {};
    openVersion(await send("POST", `page/runs/${run.run_id}/retries`, caps));
  });
  return el(
    "form.retry",
    { onsubmit, lang: "en", dir: "ltr" },
    cap && field(CAPS[name], cap),
    el("button.primary", cap ? "Go on in a new version" : "Try again in a new version"),
    el("small", cap && "This cap ended the run. ", "Finished work is not paid for again."),
    alert,
  );
}

function capInput(name, earlier, most) {
  const value = Math.min(2 * earlier, most ?? Infinity);
  const step = ["max_cost", "max_time"].includes(name) ? "any" : 1;
  return el("input", { type: "number", required: true, min: 0, max: most, step, value });
}
