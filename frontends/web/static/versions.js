// Above a report: its versions, and the three ways to make another.

import { getPage, post } from "./api.js";
import { passageChange, unreadSource } from "./changes.js";
import { hasModel } from "./choices.js";
import { alertBox, attempt, button, el, field, fill, submitOnEnter } from "./dom.js";
import { keepForm } from "./drafts.js";
import { count, dotted, STATUSES, when } from "./words.js";

const canRefresh = ({ status, result }) =>
  status === "completed" &&
  result?.document &&
  result.document.kind !== "verification" &&
  !result.document.rows.length;

export const canRevise = (run) => canRefresh(run) && !Object.keys(run.result.fields).length;

/** The history's entry for an open panel is of no use once the view is left. */
export function openVersion({ run_id }) {
  location[history.state?.panel ? "replace" : "assign"](`#/runs/${run_id}`);
}

export function versionBar({ offer }, run) {
  const opened = el("div.version-tool");
  const tool = (name, make) => {
    const control = button("button.quiet", name, () => {
      const opens = control.ariaExpanded !== "true";
      tools.forEach((each) => (each.ariaExpanded = String(opens && each === control)));
      fill(opened, opens && make(run));
      opened.querySelector("textarea")?.focus();
    });
    control.ariaExpanded = "false";
    return control;
  };
  const tools = [
    canRevise(run) && hasModel(offer) && tool("Revise…", reviseForm),
    canRevise(run) && tool("Edit the text…", editForm),
    canRefresh(run) && tool("Refresh…", refreshForm),
  ].filter(Boolean);
  const hasOthers = run.previous_version || run.next_versions.length > 0;
  if (!hasOthers && !tools.length) return null;
  const links = el("nav", { "aria-label": "Versions" }, `Version ${run.version}`);
  if (hasOthers) listVersions(links, run).catch((error) => links.append(` · ${error.message}`));
  return el("section.versions", el("div.actions", links, tools), opened);
}

async function listVersions(links, run) {
  const versions = await getPage(`runs/${run.run_id}/versions`);
  const link = (each) => {
    // Two that were made from one version have the same number.
    const twins = versions.filter((other) => other.version === each.version);
    const name = `${each.version}${twins.length > 1 ? `.${twins.indexOf(each) + 1}` : ""}`;
    const attributes = {
      href: `#/runs/${each.run_id}`,
      title: dotted(when(each.created_at), STATUSES[each.status]),
      "aria-label": `Version ${name}`,
      "aria-current": each.run_id === run.run_id && "page",
      "data-status": each.status,
    };
    return el("a", attributes, name);
  };
  const isLatest = versions.findLast((each) => each.status === "completed")?.run_id === run.run_id;
  const note = run.status === "completed" && !isLatest && el("span.older", "Not the latest");
  fill(links, "Version", versions.map(link), note);
}

function reviseForm(run) {
  const control = el("textarea", {
    name: "instruction",
    rows: 2,
    placeholder: "Drop the last section, and say more about the costs",
    onkeydown: submitOnEnter,
  });
  const hint = "Only what changes is written and checked again. This version stays as it is.";
  return revisionForm(run, control, field("What should change", control, hint));
}

function editForm(run) {
  const control = el("textarea.markdown", { name: "markdown", rows: 16, value: run.result.report });
  control.setSelectionRange(0, 0);
  const hint = "Sentences that you change or add are checked, and never reworded.";
  return revisionForm(run, control, field("The report, as Markdown", control, hint));
}

function revisionForm(run, control, labelled) {
  const alert = alertBox();
  Object.assign(control, { required: true, dir: "auto" });
  const onsubmit = attempt(alert, async () => {
    openVersion(await post(`runs/${run.run_id}/revisions`, { [control.name]: control.value }));
    forget();
  });
  const actions = el("div.actions", el("button.primary", "Make a new version"));
  const form = el("form.stack", { onsubmit }, labelled, alert, actions);
  const forget = keepForm(`${control.name} ${run.run_id}`, form);
  return form;
}

function refreshForm(run) {
  const [alert, findings] = [alertBox(), el("div.findings", { role: "status" })];
  const refresh = async () => openVersion(await post(`runs/${run.run_id}/refreshes`));
  const check = async () => fill(findings, found(await post(`runs/${run.run_id}/source-checks`)));
  return el(
    "div.stack",
    el(
      "p.faint",
      "A refresh reads the cited sources again, looks for newer ones, and makes a new version. ",
      "A check only says which passages have changed, and costs nothing.",
    ),
    alert,
    el(
      "div.actions",
      button("button.primary", "Refresh", attempt(alert, refresh)),
      button("button", "Only check the sources", attempt(alert, check)),
    ),
    findings,
  );
}

function found({ sources, stale, unread }) {
  const outcome = stale.length
    ? `The passages of ${count(stale.length, "claim")} have changed.`
    : "No cited passage has changed.";
  return [
    el("strong", `${sources - unread.length} of ${count(sources, "source")} checked. ${outcome}`),
    el(
      "ul",
      stale.map((each) => el("li", { dir: "auto" }, each.text, each.passages.map(passageChange))),
      unread.map(unreadSource),
    ),
  ];
}
