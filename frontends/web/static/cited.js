// The body of the side panel: one cited passage at a time, on its page or in the stored text.

import { get } from "./api.js";
import { button, el, fill } from "./dom.js";
import { originalPages } from "./original.js";
import { marked, placeName, sourceText } from "./source.js";
import { dotted } from "./words.js";

const LEAD = 30; // characters that are shown before the first marked word
let latest = {}; // the source last fetched, which the next sentence often cites too
let prefersText = false;

/** Returns how to show a passage, by its place in the view, with only an `input` marked if any. */
export function cited(body, run, { passages }) {
  const sourceOf = ({ source_id }) => run.result.sources.find((each) => each.id === source_id);
  const unread = passages.filter((each) => each.citation.unread).map((each) => each.citation);
  const tabs = passages.map(
    ({ citation }, at) =>
      !citation.unread &&
      button("button", dotted(`[${citation.source}]`, shortPlace(citation, at)), () => choose(at)),
  );
  const shown = el("div.source");
  fill(
    body,
    unread.map((citation) => deadSource(sourceOf(citation), citation)),
    tabs.filter(Boolean).length > 1 && el("div.tabs", { "aria-label": "Passages" }, tabs),
    shown,
  );

  function choose(at, input) {
    const passage = passages[at];
    if (!passage?.citation.quote) {
      return fill(shown, !unread.length && el("p.empty", "There is no passage to show."));
    }
    tabs.forEach((tab, n) => tab && (tab.ariaPressed = String(n === at)));
    const marks = input && {
      words: [input.words],
      on_page: passage.on_page && { ...passage.on_page, words: input.boxes },
    };
    drawPassage(shown, run, sourceOf(passage.citation), { ...passage, ...marks });
  }
  return choose;
}

export function storedText(body, run, sourceId) {
  const source = run.result.sources.find((each) => each.id === sourceId);
  fill(body, el("div.origin", origin(source)), text(run, source));
}

function drawPassage(holder, run, source, passage, trouble) {
  const onPage = passage.on_page && !prefersText && !trouble;
  const turn = (name, toText) => {
    const onclick = () => {
      prefersText = toText;
      drawPassage(holder, run, source, passage);
      holder.querySelector(".views [aria-pressed=true]").focus();
    };
    return button("button", name, onclick, { "aria-pressed": String(toText !== onPage) });
  };
  const path = `page/runs/${run.run_id}/sources/${source.id}/pages`;
  const asText = (error) => drawPassage(holder, run, source, passage, error.message);
  fill(
    holder,
    el(
      "div.origin",
      origin(source, passage.citation),
      passage.on_page && el("div.views", turn("Page", false), turn("Text", true)),
    ),
    trouble && el("p.alert", { role: "alert" }, trouble),
    gist(passage, onPage),
    onPage ? originalPages(path, passage.on_page, asText) : text(run, source, passage),
  );
}

/** The marked cells by name. On a phone, where a page is small, else the marked words in type. */
function gist({ citation, lines, words }, onPage) {
  const cells = citation.cells.filter((cell) => words.some(([start]) => start === cell.start));
  const letters = [...citation.quote];
  const named = ({ row, column, start, end }) =>
    el("span", dotted(row, column), " ", el("mark", letters.slice(start, end).join("")));
  if (cells.length) return el("p.gist.cells", { dir: "auto" }, cells.map(named));
  const [from, to] = lines[0] ?? [];
  const first = words.find(([start]) => start >= from && start < to);
  const isVerbatim = first?.[0] === from && first?.[1] >= to;
  if (!onPage || !first || isVerbatim) return null;
  const start = first[0] - from > 2 * LEAD ? letters.indexOf(" ", first[0] - LEAD) + 1 : from;
  const shown = marked(letters, words, Math.min(start, first[0]), to);
  return el("p.gist.words", { dir: "auto" }, start > from && "… ", shown);
}

function text(run, source, passage) {
  const holder = el(
    "div.text",
    { tabindex: 0, role: "region", "aria-label": "The source's text" },
    el("p.empty", "Loading…"),
  );
  passagesOf(run, source).then(
    (passages) => sourceText(holder, passages, passage),
    (error) => {
      holder.before(el("p.alert", { role: "alert" }, error.message));
      sourceText(holder, [], passage);
    },
  );
  return holder;
}

async function passagesOf(run, source) {
  const path = `runs/${run.run_id}/sources/${source.id}`;
  const passages = latest.path === path ? latest.passages : (await get(path)).passages;
  latest = { path, passages };
  return passages;
}

const shortPlace = ({ page, page_label, place }, at) =>
  page && !place ? `p. ${page_label ?? page}` : (place ?? `Passage ${at + 1}`);

const isOnTheWeb = (url) => /^https?:\/\//i.test(url);

const address = (url) =>
  isOnTheWeb(url) ? el("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, url) : url;

const deadSource = ({ number, url }, { unread }) =>
  el("p.dead", `[${number}] `, address(url), ` could not be read: ${unread}`);

function origin(source, citation = {}) {
  const { number, title, url, author, published, teaser, paper, abstract_only } = source;
  const details = dotted(
    paper?.retracted && "⚠ retracted",
    author,
    published,
    paper?.venue,
    paper?.doi && `doi:${paper.doi}`,
    teaser && "search excerpt only",
    abstract_only && "abstract only",
  );
  const place = placeName(citation);
  return el(
    "div",
    el("h2", { dir: "auto" }, `[${number}] ${title || url}`),
    el(
      "small",
      place && [el("strong", place), " · "],
      // The line may be cut short, and a file is best known by its name.
      isOnTheWeb(url) ? [details && `${details} · `, address(url)] : dotted(url, details),
    ),
  );
}
