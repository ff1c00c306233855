// The side panel: a sentence's verdict, and its passage within the whole stored source.

import { get } from "./api.js";
import { button, el, fill } from "./dom.js";
import { sourceText } from "./source.js";
import { dotted } from "./words.js";

const panel = document.getElementById("panel");
const narrow = matchMedia("(max-width: 56rem)");
let opener = null;
let latest = {}; // the source last fetched, which the next sentence often cites too

export const citationsOf = ({ result }) =>
  [...result.claims, ...Object.values(result.fields)].flatMap((each) => each.citations);

export function closePanel() {
  document.querySelector(".claim.chosen")?.classList.remove("chosen");
  keepingInPlace(opener, () => (panel.hidden = true));
  if (opener?.isConnected) {
    opener.focus({ preventScroll: true });
    opener.closest(".cite")?.classList.add("dismissed");
  }
  opener = null;
}

/** `cite` is the citation that was clicked, if it was one. */
export function showClaim(run, claim, cite) {
  const citations = citationsOf(run);
  const ids = (element) => element?.dataset.passageIds?.split(" ") ?? [];
  const cited = ids(claim).flatMap((id) => citations.find((each) => each.passage_id === id) ?? []);
  const first = cited.find((each) => ids(cite).includes(each.passage_id)) ?? cited[0];
  const sentence = ownText(claim);
  const body = el("div.source");
  const tabs = cited.map((citation, n) =>
    button("button", `Passage ${n + 1} [${citation.source}]`, () => choose(citation)),
  );
  function choose(citation) {
    tabs.forEach((tab, n) => (tab.ariaPressed = String(cited[n] === citation)));
    drawSource(body, run, citation.source_id, citation, sentence);
  }
  const head = [
    judgement(claim),
    el("p.sentence", { dir: "auto" }, sentence),
    tabs.length > 1 && el("div.tabs", tabs),
  ];
  open((cite ?? citeOf(claim))?.querySelector(".marker") ?? claim, head, body);
  claim.classList.add("chosen");
  if (first) choose(first);
  else fill(body, el("p.empty", "There is no passage to show for this sentence."));
}

export function showSource(run, sourceId, from) {
  const body = el("div.source");
  open(from, el("p.faint", "What this run kept of the source"), body);
  drawSource(body, run, sourceId);
}

function open(from, head, body) {
  document.querySelector(".claim.chosen")?.classList.remove("chosen");
  opener = from;
  const close = button("button.remove", "×", closePanel, { "aria-label": "Close the evidence" });
  fill(panel, el("header", close, head), body);
  keepingInPlace(from, () => (panel.hidden = false));
  panel.focus({ preventScroll: true });
  if (narrow.matches) scrollBy(0, from.getBoundingClientRect().bottom - innerHeight * 0.2);
}

/** The report reflows as the panel comes and goes, and the reader should not lose the line. */
function keepingInPlace(element, change) {
  const before = element?.getBoundingClientRect().top;
  change();
  if (element?.isConnected) scrollBy(0, element.getBoundingClientRect().top - before);
}

function ownText(claim) {
  const copy = claim.cloneNode(true);
  for (const cite of copy.querySelectorAll(".cite")) cite.remove();
  return copy.textContent.trim();
}

/** Sentences in a row that quote one passage share the citation after the last of them. */
function citeOf(claim) {
  return claim && (claim.querySelector(".cite") ?? citeOf(claim.nextElementSibling));
}

/** Taken from the export's card, which has it in the report's language. */
function judgement(claim) {
  const parts = [...(citeOf(claim)?.querySelector(".evidence").children ?? [])];
  const end = parts.findIndex((part) => part.matches(".exact"));
  const own = (end < 0 ? parts : parts.slice(0, end)).map((part) => part.cloneNode(true));
  return el("div.judgement", { "data-verdict": claim.dataset.verdict }, own);
}

async function drawSource(body, run, sourceId, citation, sentence) {
  const source = run.result.sources.find((each) => each.id === sourceId);
  const text = el(
    "div.text",
    { tabindex: 0, role: "region", "aria-label": "The source's text" },
    el("p.empty", "Loading…"),
  );
  fill(body, origin(source), text);
  try {
    sourceText(text, await passages(run, sourceId), citation, sentence);
  } catch (error) {
    sourceText(text, [], citation, sentence);
    text.prepend(el("p.alert", { role: "alert" }, error.message));
  }
}

async function passages(run, sourceId) {
  const path = `runs/${run.run_id}/sources/${sourceId}`;
  const source = latest.path === path ? latest.source : await get(path);
  latest = { path, source };
  return source.passages;
}

function origin({ number, title, url, author, published, teaser, paper, abstract_only }) {
  const address = /^https?:\/\//i.test(url)
    ? el("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, url)
    : url;
  const details = dotted(
    paper?.retracted && "⚠ retracted",
    author,
    published,
    paper?.venue,
    paper?.doi && `doi:${paper.doi}`,
    teaser && "search excerpt only",
    abstract_only && "abstract only",
  );
  return el(
    "div.origin",
    el("h2", { dir: "auto" }, `[${number}] ${title || url}`),
    el("small", details && `${details} · `, address),
  );
}

addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !panel.hidden) closePanel();
});
