// The side panel: a sentence's verdict, and where its passages stand in their sources.

import { getPage } from "./api.js";
import { cited, storedText } from "./cited.js";
import { claimSummary } from "./claim.js";
import { button, el, fill } from "./dom.js";

const panel = document.getElementById("panel");
const narrow = matchMedia("(max-width: 56rem)");
let opener = null;
let goingBack = false; // from the entry that opening the panel put in the history

export const citationsOf = ({ result }) =>
  [...result.claims, ...Object.values(result.fields)].flatMap((each) => each.citations);

/**
 * `id` is a sentence's, or the name of a typed field, and `from` gets the focus back.
 * The clicked `passageIds` or `column` are shown first. `steps` and `actions` frame the evidence.
 */
export async function showEvidence(run, id, from, { passageIds, column, steps, actions } = {}) {
  const summary = el("div.summary", el("p.empty", "Loading…"));
  const body = el("div.source");
  open(run, from, [steps, summary], body, actions);
  try {
    const query = new URLSearchParams({ sentence_id: id });
    const view = await getPage(`runs/${run.run_id}/evidence?${query}`);
    if (!body.isConnected) return;
    const citations = view.passages.map((each) => each.citation);
    const first = citations.findIndex(
      ({ passage_id, columns, unread }) =>
        !unread && (passageIds?.includes(passage_id) ?? columns.includes(column)),
    );
    const read = citations.findIndex((each) => !each.unread);
    const choose = cited(body, run, view);
    fill(summary, claimSummary(view, column, choose));
    choose(first < 0 ? read : first);
  } catch (error) {
    fill(summary, el("p.alert", { role: "alert" }, error.message));
  }
}

export function showSource(run, sourceId, from) {
  const body = el("div.source");
  open(run, from, el("p.faint", "What this run kept of the source"), body);
  storedText(body, run, sourceId);
}

export const isPanelOpen = () => !panel.hidden;

export function closePanel() {
  if (panel.hidden) return;
  hide();
  goingBack = Boolean(history.state?.panel);
  if (goingBack) history.back();
}

function hide() {
  document.querySelector(".chosen")?.classList.remove("chosen");
  keepingInPlace(opener, () => (panel.hidden = true));
  fill(panel);
  if (opener?.isConnected) {
    opener.focus({ preventScroll: true });
    opener.closest(".cite")?.classList.add("dismissed");
  }
  opener = null;
}

function open(run, from, head, body, actions) {
  document.querySelector(".chosen")?.classList.remove("chosen");
  const sentence = from.closest(".report tr") ?? from.closest(".claim, [data-sentence-id]");
  sentence?.classList.add("chosen");
  opener = from;
  const close = button("button.remove", "×", closePanel, { "aria-label": "Close the evidence" });
  fill(panel, el("header", close, head), body, actions);
  keepingInPlace(from, () => {
    panel.classList.toggle(
      "wide",
      citationsOf(run).some((each) => each.page),
    );
    panel.hidden = false;
  });
  panel.focus({ preventScroll: true });
  const { top, bottom } = from.getBoundingClientRect();
  if (narrow.matches) scrollBy(0, bottom - panel.offsetTop + 8);
  else if (top < 0 || bottom > innerHeight * 0.85) scrollBy(0, top - innerHeight / 3);
  if (!history.state?.panel) history.pushState({ panel: true }, "");
}

/** The report reflows as the panel comes and goes, and the reader should not lose the line. */
function keepingInPlace(element, change) {
  const before = element?.getBoundingClientRect().top;
  change();
  if (element?.isConnected) scrollBy(0, element.getBoundingClientRect().top - before);
}

history.scrollRestoration = "manual"; // or Back would also jump to where the panel was opened
addEventListener("popstate", () => {
  if (goingBack && !panel.hidden)
    history.pushState({ panel: true }, ""); // opened again meanwhile
  else if (!panel.hidden) hide();
  goingBack = false;
});
addEventListener("keydown", (event) => {
  if (event.key === "Escape") closePanel();
});
