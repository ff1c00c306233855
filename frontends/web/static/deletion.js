// Asks before deleting, says where copies of the documents remain, and offers to remove those too.

import { send } from "./api.js";
import { alertBox, attempt, button, el, tick } from "./dom.js";
import { forgetDraftsOf } from "./drafts.js";
import { count, dotted, when } from "./words.js";

const RUNS = "api/runs/";

export const deleteRun = (run) =>
  askToDelete({
    title: "Delete this run?",
    what:
      "Its report, its sources and the documents that it holds are removed." +
      (run.previous_version || run.next_versions.length ? " Its other versions stay." : ""),
    path: RUNS + run.run_id,
    copiesPath: `page/runs/${run.run_id}/copies`,
  });

/** Resolves to whether `path` was deleted. Copies go first, so that a failure can be tried again. */
export async function askToDelete({ title, what, verb = "Delete", path, copiesPath }) {
  const { runs, collections } = await send("GET", copiesPath ?? `${path}/copies`);
  const places = [
    inRuns(
      runs.filter((run) => !run.is_row),
      "run",
    ),
    inRuns(
      runs.filter((run) => run.is_row),
      "table row",
    ),
    ...collections.map(inCollection),
  ].filter(Boolean);
  const alert = alertBox();
  const onsubmit = attempt(alert, async () => {
    const chosen = places.filter(({ element }) => element.querySelector(":checked"));
    for (const each of [...chosen.flatMap(({ paths }) => paths), path]) {
      await send("DELETE", each).catch((error) => error.status === 404 || Promise.reject(error));
      if (each.startsWith(RUNS)) forgetDraftsOf(each.slice(RUNS.length));
    }
    dialog.close("deleted");
  });
  const dialog = el(
    "dialog.deletion",
    { "aria-label": title },
    el(
      "form.stack",
      { onsubmit },
      el("div", el("h2", { dir: "auto" }, title), el("p", what)),
      places.map(({ element }) => element),
      alert,
      el(
        "div.actions",
        button("button", "Cancel", () => dialog.close(), { autofocus: true }),
        el("button.primary.danger", verb),
      ),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  addEventListener("hashchange", () => dialog.close(), { once: true });
  await new Promise((resolve) => dialog.addEventListener("close", resolve));
  dialog.remove();
  return dialog.returnValue === "deleted";
}

function inRuns(runs, noun) {
  if (!runs.length) return null;
  const entry = ({ run_id: id, query, version, created_at: made }) =>
    el(
      "li",
      el("a", { href: `#/runs/${id}`, dir: "auto", title: query }, query.slice(0, 120)),
      el("small", dotted(version > 1 && `version ${version}`, when(made))),
    );
  const those = runs.length === 1 ? `that ${noun}` : `those ${count(runs.length, noun)}`;
  return {
    paths: runs.map((run) => RUNS + run.run_id),
    element: el(
      "section.copies",
      el("h3", `Copies remain in ${count(runs.length, noun)}, which can still quote them`),
      el("ul", runs.map(entry)),
      tick(`Delete ${those} too`),
    ),
  };
}

function inCollection({ collection_id: id, name, files }) {
  return {
    paths: files.map((file) => `page/collections/${id}/files/${encodeURIComponent(file)}`),
    element: el(
      "section.copies",
      el("h3", `Copies remain in the collection “${name}”`),
      el(
        "ul",
        files.map((file) => el("li", { dir: "auto" }, file)),
      ),
      tick(`Remove ${files.length === 1 ? "it" : "them"} from “${name}” too`),
    ),
  };
}
