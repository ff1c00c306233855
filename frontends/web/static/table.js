// One table, as its rows come in. Each value opens its evidence.

import { download, get, poll, send } from "./api.js";
import { askToDelete } from "./deletion.js";
import { alertBox, attempt, button, el, fill, setTitle, showConnection } from "./dom.js";
import { showEvidence } from "./panel.js";
import { capital, count, dollars, dotted, STATUSES } from "./words.js";

const ROW_STATUSES = {
  completed: "Finished",
  partial: "Cut short",
  failed: "No answer",
  interrupted: "Stopped",
  pending: "Waiting",
  skipped: "Skipped",
  working: "Working",
};
const SHORT = 16; // characters, up to which a value such as a date is not broken
const SOUND = ["quoted", "supported"];

export async function tableView({ root, signal, reload }, id) {
  const path = `page/tables/${id}`;
  let table = await send("GET", path);
  if (signal.aborted) return;
  const alert = alertBox();
  const state = el("span.state", { role: "status" });
  const facts = el("span.facts");
  const actions = el("div.actions");
  const cause = el("p.faint");
  const names = [...table.header, ...table.columns, "status"];
  const rows = table.rows.map(() => el("tr"));
  const drawn = new Map(); // what each element shows: redrawing all would take the focus away

  function draw() {
    const redraw = (element, value, children) => {
      if (drawn.get(element) !== JSON.stringify(value)) fill(element, children());
      drawn.set(element, JSON.stringify(value));
    };
    table.rows.forEach((row, n) => redraw(rows[n], row, () => cells(row, names, alert)));
    const wanted = table.rows.filter((row) => row.status !== "skipped");
    const answered = wanted.filter((row) => ["completed", "partial"].includes(row.status)).length;
    const unfinished = wanted.some((row) => ["pending", "interrupted"].includes(row.status));
    const status = table.active ? "running" : unfinished ? "interrupted" : "completed";
    state.dataset.status = status;
    state.textContent = STATUSES[status];
    const cost = table.cost_usd > 0 && dollars(table.cost_usd);
    facts.textContent = dotted(`${answered} of ${count(wanted.length, "row")} answered`, cost);
    cause.textContent = status === "interrupted" ? table.stopped_because : "";
    const goOn = answered < wanted.length && (unfinished ? "Resume" : "Try the rest again");
    redraw(actions, [table.active, goOn], () => buttons(goOn));
  }

  function buttons(goOn) {
    const act = (name, text, work) => button(name, text, attempt(alert, work));
    const save = (text, format) => act("button", text, () => download(`${path}/table.${format}`));
    return [
      table.active
        ? act("button", "Stop", () => send("POST", `${path}/stop`))
        : goOn && act("button", goOn, () => send("POST", `${path}/resume`).then(reload)),
      save("Download Excel", "xlsx"),
      save("CSV", "csv"),
      !table.active && act("button.quiet", "Delete", remove),
    ];
  }

  async function remove() {
    const title = "Delete this table?";
    const what = "Its rows are removed, with the documents that they hold.";
    if (await askToDelete({ title, what, path })) location.hash = "#/tables";
  }

  setTitle(table.title);
  root.classList.add("wide");
  const head = el(
    "tr",
    names.map((name) => el("th", { scope: "col" }, capital(name))),
  );
  fill(
    root,
    el("div.toolbar", state, facts, actions),
    alert,
    el("h1.asked", { dir: "auto" }, table.title),
    cause,
    el("div.filled", el("table", el("thead", head), el("tbody", rows))),
  );
  draw();
  const onAnswer = (answer) => {
    table = answer;
    draw();
  };
  const onConnection = (connected) => showConnection(alert, connected);
  if (table.active) await poll(() => `tables/${id}`, signal, onAnswer, onConnection);
}

function cells(row, names, alert) {
  const isOver = ["completed", "partial", "failed"].includes(row.status);
  const finding = ({ id, text, verdict, reason }) => {
    if (!text) return isOver && el("span.empty", { title: reason }, "Not found");
    const open = attempt(alert, async () => {
      await showEvidence(await get(`runs/${row.run_id}`), id, value);
      value.classList.add("chosen");
    });
    const flag = verdict && !SOUND.includes(verdict) && el("small", verdict.replace("_", " "));
    const name = text.length > SHORT ? "button.value" : "button.value.short";
    const value = button(name, [text, flag], open, { "data-verdict": verdict, dir: "auto" });
    return value;
  };
  const label = ROW_STATUSES[row.status];
  const status = el(
    "div",
    { "data-status": row.status },
    row.run_id
      ? el("a", { href: `#/runs/${row.run_id}`, title: "Open this row's run" }, label)
      : label,
    row.note && row.status !== "completed" && el("small", row.note),
  );
  const contents = [...row.given, ...row.found.map((found) => found.map(finding)), status];
  return contents.map((content, n) =>
    el("td", { "data-column": capital(names[n]) }, el("div", { dir: "auto" }, content)),
  );
}
