// The list of stored runs, the command line's too.

import { getPage } from "./api.js";
import { button, el, fill } from "./dom.js";
import { dotted, STATUSES, when } from "./words.js";

const PAGE = 50;
const MOST = 1000;
const LOOK_AGAIN_MILLISECONDS = 4000;
const list = document.getElementById("past");
const search = document.getElementById("search");
let limit = PAGE;
let latest = 0;
let drawn;
let timer;

export async function refreshPast() {
  const turn = ++latest;
  clearTimeout(timer);
  const asked = new URLSearchParams({ search: search.value, limit });
  const runs = await getPage(`runs?${asked}`).catch((error) => error);
  if (turn !== latest) return;
  if (runs instanceof Error) return showFailure(runs);
  if (runs.some((run) => ["running", "created"].includes(run.status))) {
    timer = setTimeout(refreshPast, LOOK_AGAIN_MILLISECONDS);
  }
  const state = JSON.stringify([`${asked}`, location.hash, runs.map((r) => r.run_id + r.status)]);
  if (state !== drawn) draw(runs);
  drawn = state;
}

export function clearPast() {
  latest++;
  clearTimeout(timer);
  drawn = undefined;
  search.value = "";
  fill(list);
}

/** In place of the list, which would pass for the answer to the search. */
function showFailure({ message }) {
  if (drawn !== message) fill(list, el("p.alert", { role: "status" }, message));
  drawn = message;
  timer = setTimeout(refreshPast, LOOK_AGAIN_MILLISECONDS);
}

function draw(runs) {
  const focused = list.querySelector("a:focus")?.hash;
  const nothing = search.value.trim() ? "No run matches." : "Your runs will be listed here.";
  const showMore = () => {
    limit = Math.min(limit * 2, MOST);
    refreshPast();
  };
  fill(
    list,
    runs.length ? el("ul", runs.map(entry)) : el("p.empty", nothing),
    runs.length === limit && limit < MOST && button("button.quiet", "Show older runs", showMore),
  );
  if (focused) list.querySelector(`a[href="${focused}"]`)?.focus();
}

function entry(run) {
  const href = `#/runs/${run.run_id}`;
  const status = run.status !== "completed" && STATUSES[run.status];
  const version = run.version > 1 && `version ${run.version}`;
  return el(
    "li",
    el(
      "a",
      { href, "aria-current": href === location.hash && "page" },
      el("span.question", { dir: "auto" }, run.query.slice(0, 200)),
      el(
        "small",
        { "data-status": run.status },
        dotted(status, when(run.created_at), run.follows && "follow-up", version),
      ),
    ),
  );
}

search.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(refreshPast, 150);
});
document.addEventListener("visibilitychange", () => !document.hidden && drawn && refreshPast());
