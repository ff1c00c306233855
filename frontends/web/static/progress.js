// What a run's events add up to: its stage, its tasks, its sources and its cost.

import { el, fill } from "./dom.js";
import { count, dotted, spending } from "./words.js";

const STAGES = {
  planning: "Plan",
  executing: "Research",
  evaluating: "Evaluate",
  synthesizing: "Write and check",
};
const STAGES_OF_VERIFYING = { executing: "Read its sources", evaluating: "Check its claims" };
const TASKS = { pending: "Waiting", in_progress: "Working", completed: "Done", failed: "Failed" };
const VERBS = {
  search: "Searching",
  search_and_fetch: "Searching",
  search_in: "Searching",
  fetch: "Fetching",
  outline: "Looking at the outline",
  open_part: "Opening",
  read_on: "Reading on",
  read_whole: "Reading whole",
  query_tables: "Querying",
};
const MOST_LISTED = 12;

export class Progress {
  #stage = null;
  #indexing = null;
  #usage = {};
  #plans = new Map(); // by round
  #statuses = new Map(); // by task
  #activities = new Map(); // by task
  #sources = new Map(); // titles by address
  #sections = new Set();
  #gaps = [];
  #notices = new Set();
  #frame = 0;

  constructor({ live, verifying }) {
    this.live = live;
    this.stages = verifying ? STAGES_OF_VERIFYING : STAGES;
    this.element = el(live ? "section.progress.live" : "section.progress", {
      "aria-label": "Progress",
    });
    this.#draw();
  }

  apply(event) {
    this.#note(event);
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.#draw());
  }

  /** What stopped a run is past once it goes on. What still matters is in its report. */
  forgetProblems() {
    this.#notices.clear();
  }

  #note(event) {
    switch (event.type) {
      case "run_started":
        this.forgetProblems();
        return (this.#stage ??= "planning");
      case "stage_changed":
        return (this.#stage = event.status);
      case "indexing":
        return (this.#indexing = event);
      case "usage_changed":
        return (this.#usage = event.usage);
      case "plan_made":
        return this.#plans.set(event.round, event.plan);
      case "task_changed":
        this.#statuses.set(event.task_id, event.status);
        return this.#activities.set(event.task_id, event.detail);
      case "action_started":
        return this.#activities.set(
          event.task_id,
          [VERBS[event.tool] ?? event.tool, event.subject].filter(Boolean).join(": "),
        );
      case "source_read":
        this.#sources.set(event.url, event.title || event.url);
        return this.#activities.set(event.task_id, `Reading ${event.title || event.url}`);
      case "evaluated":
        return (this.#gaps = event.evaluation.gaps);
      case "section_checked":
        return this.#sections.add(event.heading || "The answer");
      case "problem_met":
        return this.#notices.add(`${event.problem.subject}: ${event.problem.reason}`);
      case "notice":
        return this.#notices.add(event.message);
    }
  }

  #draw() {
    const phases = [...this.#plans.values()].flatMap((plan) => plan.phases);
    fill(
      this.element,
      this.#stages(),
      el("p.faint", this.#totals()),
      phases.map((phase) => [
        el("h2", phase.name),
        el(
          "ul.tasks",
          phase.worker_tasks.map((task) => this.#task(task)),
        ),
      ]),
      listing("Still open", this.#gaps),
      listing("Written and checked", [...this.#sections]),
      listing("Sources read", [...this.#sources.values()]),
      listing("Problems", [...this.#notices]),
    );
  }

  #stages() {
    const stages = Object.keys(this.stages);
    const at = ["completed", "failed"].includes(this.#stage)
      ? stages.length
      : stages.indexOf(this.#stage);
    const step = (stage, n) =>
      el(n < at ? "li.done" : "li", { "aria-current": n === at && "step" }, this.stages[stage]);
    return el("ol.stages", stages.map(step));
  }

  #totals() {
    if (!this.#stage) return this.live && "Waiting for its turn…";
    const { done, total, skipped } = this.#indexing ?? {};
    if (done < total) return `Reading your documents: ${done} of ${total}`;
    const documents = total && (skipped ? `${total - skipped} of ` : "") + count(total, "document");
    return dotted(documents, `${count(this.#sources.size, "source")} read`, spending(this.#usage));
  }

  #task({ task_id, name }) {
    let status = this.#statuses.get(task_id) ?? "pending";
    if (!this.live && status === "in_progress") status = "pending";
    return el(
      "li",
      { "data-status": status },
      el("span.sign", { role: "img", "aria-label": TASKS[status] }),
      el("span", { dir: "auto" }, name),
      status !== "pending" && el("small", { dir: "auto" }, this.#activities.get(task_id)),
    );
  }
}

function listing(title, lines) {
  const earlier = lines.length - MOST_LISTED;
  const shown = [...lines.slice(-MOST_LISTED), ...(earlier > 0 ? [`and ${earlier} earlier`] : [])];
  return (
    lines.length > 0 && [
      el("h2", title),
      el(
        "ul.lines",
        shown.map((line) => el("li", { dir: "auto" }, line)),
      ),
    ]
  );
}
