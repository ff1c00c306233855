// The report, as in the HTML export, with each sentence and source opening the side panel.

import { request } from "./api.js";
import { whatChanged } from "./changes.js";
import { decisions } from "./decisions.js";
import { button, el } from "./dom.js";
import { citationsOf, closePanel, isPanelOpen, showEvidence, showSource } from "./panel.js";
import { offerRetry } from "./retry.js";
import { Stepper } from "./stepper.js";

const SENTENCE = "[data-claim-id], [data-sentence-id]";

// The only markup that the page accepts: the server's own, in which all text is escaped.
const asIs = { createHTML: (html) => html };
const trusted = globalThis.trustedTypes?.createPolicy("report", asIs) ?? asIs;

const idOf = ({ dataset }) => dataset.claimId ?? dataset.sentenceId;

export async function reportElement(run, context) {
  const { offer, signal } = context;
  const holder = el("div.reading");
  const stepper = new Stepper(run, show, signal);

  async function draw() {
    const html = await (await request(`page/reports/${run.run_id}`)).text();
    holder.innerHTML = trusted.createHTML(html);
    linkSources(holder, run);
    offerRetry(context, run, holder);
    holder.querySelector("h1").after(stepper.counts(), whatChanged(run, elementOf, show));
  }

  function elementOf(id) {
    return [...holder.querySelectorAll(SENTENCE)].find((each) => idOf(each) === id);
  }

  async function onAcceptance(id, { result }) {
    run.result = result;
    await draw();
    if (isPanelOpen() && stepper.current === id && !signal.aborted) show(id);
  }

  function show(id, from = elementOf(id) ?? holder.querySelector("h1"), clicked = {}) {
    const opener = from.querySelector(".marker") ?? from;
    if (!opener.matches(".marker")) opener.tabIndex = -1;
    const actions = decisions(run, id, offer, (changed) => onAcceptance(id, changed));
    showEvidence(run, id, opener, { ...clicked, steps: stepper.at(id), actions });
  }

  function open(event) {
    const { target } = event;
    const marker = target.closest(".marker");
    const inNewTab = marker?.href && (event.ctrlKey || event.metaKey || event.shiftKey);
    const isControl = target.closest("a, button, form, .evidence, .counts, .changes");
    if (inNewTab) return event.stopPropagation();
    if (!marker && (isControl || !getSelection().isCollapsed)) return;
    const sentence = target.closest(SENTENCE) ?? target.closest("tr")?.querySelector(SENTENCE);
    if (!sentence && !marker) return closePanel();
    event.preventDefault();
    event.stopPropagation(); // or the export's script would open its small card as well
    const cite = marker?.closest(".cite");
    cite?.classList.add("dismissed");
    if (!sentence) return showSource(run, marker.dataset.opens, marker);
    const passageIds = cite?.dataset.passageIds?.split(" ");
    const column = target.closest("td")?.cellIndex;
    show(idOf(sentence), marker ?? sentence, { passageIds, column });
  }

  holder.addEventListener("click", open);
  holder.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target.matches(".marker:not(a)")) open(event);
  });
  await draw();
  return holder;
}

function linkSources(holder, run) {
  // A browser will not open a file from a web page, but the panel has its text.
  for (const link of holder.querySelectorAll('a[href^="file:" i]')) {
    link.replaceWith(link.matches(".open") ? "" : link.textContent);
  }
  // In a new tab, the export's #source-1 would name no view.
  const sources = new Map(run.result.sources.map((each) => [`#source-${each.number}`, each.id]));
  for (const marker of holder.querySelectorAll("a.marker")) {
    marker.dataset.opens = sources.get(marker.hash);
    marker.href = `#/runs/${run.run_id}`;
  }
  // A source that could not be read is cited with no passage.
  const cited = citationsOf(run).filter((each) => each.quote);
  const read = new Set(cited.map((each) => each.source_id));
  for (const entry of holder.querySelectorAll("[data-source-id]")) {
    if (!read.has(entry.dataset.sourceId)) continue;
    const open = (event) => showSource(run, entry.dataset.sourceId, event.target);
    entry.lastChild.append(" ", button("button.link", "Stored text", open));
  }
}
