// The report, as in the HTML export, with each sentence and source opening the side panel.

import { request } from "./api.js";
import { button, el } from "./dom.js";
import { citationsOf, showClaim, showSource } from "./panel.js";

// The only markup that the page accepts: the server's own, in which all text is escaped.
const asIs = { createHTML: (html) => html };
const trusted = globalThis.trustedTypes?.createPolicy("report", asIs) ?? asIs;

export async function reportElement(run) {
  const holder = el("div.reading");
  holder.innerHTML = trusted.createHTML(await (await request(`page/reports/${run.run_id}`)).text());
  // A browser will not open a file from a web page, but the panel has its text.
  for (const link of holder.querySelectorAll('a[href^="file:" i]')) {
    link.replaceWith(link.matches(".open") ? "" : link.textContent);
  }
  // A source that could not be read is cited with no passage.
  const cited = citationsOf(run).filter((each) => each.quote);
  const read = new Set(cited.map((each) => each.source_id));
  for (const entry of holder.querySelectorAll("[data-source-id]")) {
    if (!read.has(entry.dataset.sourceId)) continue;
    const open = (event) => showSource(run, entry.dataset.sourceId, event.target);
    entry.lastChild.append(" ", button("button.link", "Stored text", open));
  }
  holder.addEventListener("click", (event) => open(run, event));
  holder.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target.matches(".marker:not(a)")) open(run, event);
  });
  const tip = run.result.claims.length > 0 && el("p.tip", "Click a sentence to see its evidence.");
  if (tip) holder.querySelector("h1")?.after(tip);
  return holder;
}

function open(run, event) {
  const { target } = event;
  const marker = target.closest(".marker");
  const selecting = !marker && !getSelection().isCollapsed;
  if (selecting || (!marker && target.closest("a, .evidence"))) return;
  const claim = target.closest(".claim") ?? target.closest("tr")?.querySelector(".claim");
  if (!claim && !marker) return;
  event.preventDefault();
  event.stopPropagation(); // or the export's script would open its small card as well
  const cite = marker?.closest(".cite");
  cite?.classList.add("dismissed");
  if (claim) showClaim(run, claim, cite);
  else
    showSource(
      run,
      run.result.sources.find((each) => marker.hash === `#source-${each.number}`).id,
      marker,
    );
}
