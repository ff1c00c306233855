// The foot of the side panel: accept a sentence with a note, edit it, or have it revised.

import { post, send } from "./api.js";
import { hasModel } from "./choices.js";
import { alertBox, attempt, button, el, field, fill, submitOnEnter } from "./dom.js";
import { keep, keepForm, recall } from "./drafts.js";
import { needsReview, sentencesOf } from "./stepper.js";
import { canRevise, openVersion } from "./versions.js";

const LONGEST_QUOTE = 1000; // of the sentence, in an instruction

/** `onAcceptance` gets the run as it is after an acceptance was given or taken back. */
export function decisions(run, id, offer, onAcceptance) {
  const sentence = sentencesOf(run).find((each) => each.id === id);
  const block = run.result.document.blocks.find((each) => each.sentences.includes(sentence));
  const acceptance = `api/runs/${run.run_id}/claims/${encodeURIComponent(id)}/acceptance`;
  const [footer, alert] = [el("footer"), alertBox()];

  /** What is typed is kept, should the reviewer look at another sentence first. */
  function ask(name, controls, work) {
    const cancel = (event) => {
      event.stopPropagation(); // Escape closes the form, and leaves the panel open
      forget();
      offerActions();
      footer.querySelector("button").focus();
    };
    const onsubmit = attempt(alert, () => work().then(forget));
    const form = el(
      "form.stack",
      { onsubmit, onkeydown: (event) => event.key === "Escape" && cancel(event) },
      controls,
      alert,
      el("div.actions", el("button.primary", name), button("button.quiet", "Cancel", cancel)),
    );
    const forget = keepForm(`${name} ${run.run_id} ${id}`, form);
    fill(footer, form);
    form.elements[0].focus();
  }

  function accept() {
    const note = box("note", { required: true, maxlength: 500 });
    const by = el("input", { required: true, maxlength: 100, value: recall("reviewer") ?? "" });
    ask("Accept", [field("Why you accept it", note), field("Your name", by)], async () => {
      const changed = await send("PUT", acceptance, { by: by.value, note: note.value });
      keep("reviewer", by.value);
      await onAcceptance(changed);
    });
  }

  function edit() {
    const isRow = sentence.cells.length > 0;
    const boxes = (isRow ? sentence.cells : [sentence.text]).map((value, at) =>
      box(`text ${at}`, { value, rows: 1 }),
    );
    const label = (at) => (isRow ? block.columns[at] || `Column ${at + 1}` : "The sentence");
    const controls = [
      el(
        "div.row",
        boxes.map((each, at) => field(label(at), each)),
      ),
      el("small", "Your words are checked, and make a new version. Left blank, it is removed."),
    ];
    ask("Save as a new version", controls, async () => {
      const texts = boxes.map((each) => each.value);
      openVersion(await send("POST", `page/runs/${run.run_id}/edits`, { id, texts }));
    });
  }

  function revise() {
    const value = needsReview(sentence) ? "Make it say only what the sources support." : "";
    const wish = box("wish", { required: true, value });
    ask("Make a new version", field("What should change in it", wish), async () => {
      const instruction = [
        `Revise only this sentence: “${sentence.text.slice(0, LONGEST_QUOTE)}”`,
        sentence.reason && `Its check found: ${sentence.reason}`,
        wish.value,
      ];
      const asked = { instruction: instruction.filter(Boolean).join("\n") };
      openVersion(await post(`runs/${run.run_id}/revisions`, asked));
    });
  }

  function offerActions() {
    const action = (name, text, key, onclick) =>
      button(name, [text, el("kbd", { "aria-hidden": "true" }, key)], onclick, {
        "aria-keyshortcuts": key,
      });
    const undo = attempt(alert, async () => onAcceptance(await send("DELETE", acceptance)));
    const mayAccept = run.status === "completed" && sentence.verdict && needsReview(sentence);
    const actions = [
      mayAccept && !sentence.acceptance && action("button.primary", "Accept…", "A", accept),
      mayAccept && sentence.acceptance && action("button", "Undo", "U", undo),
      canRevise(run) && action("button", "Edit…", "E", edit),
      canRevise(run) && hasModel(offer) && action("button", "Have it revised…", "R", revise),
    ];
    alert.textContent = "";
    fill(footer, alert, el("div.actions", actions));
    footer.hidden = !actions.some(Boolean);
  }

  offerActions();
  return footer;
}

const box = (name, attributes) =>
  el("textarea", { name, rows: 2, dir: "auto", onkeydown: submitOnEnter, ...attributes });
