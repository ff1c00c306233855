// Stored documents: whether each was read, and what was left out of it.

import { el } from "./dom.js";
import { capital, count, dotted, size } from "./words.js";

const MOST_NAMED = 3;

/** What a run holds, folded to one line that counts any files which were not read. */
export function heldDocuments({ files, on_disk: onDisk }) {
  if (!files.length && !onDisk.length) return "";
  const names = [...files.map((file) => file.name), ...onDisk];
  const lying = (name) =>
    el("li", el("div", el("span", name), el("small", "On the server's disk")));
  return el(
    "details.held",
    el(
      "summary",
      names.length > MOST_NAMED
        ? count(names.length, "document")
        : `Documents: ${names.join(", ")}`,
      shortfalls(files).map((text) => [" · ", el("span.warning", text)]),
    ),
    el(
      "ul.documents",
      files.toSorted(shortfallsFirst).map((file) => documentItem(file)),
      onDisk.map(lying),
    ),
  );
}

const shortfallsFirst = (a, b) => (b.left_out.length > 0) - (a.left_out.length > 0);

export function shortfalls(files) {
  const unread = files.filter((file) => file.is_readable === false).length;
  const partly = files.filter((file) => file.is_readable && file.left_out.length).length;
  return [unread && `${unread} not read`, partly && `${partly} read in part`].filter(Boolean);
}

export function documentItem(file, control) {
  const [state, label] = stateOf(file);
  const details = dotted(file.pages && count(file.pages, "page"), file.size && size(file.size));
  return el(
    "li",
    { "data-state": state },
    el(
      "div",
      el("span", { dir: "auto" }, file.name),
      el("small", label && el("strong", label), label && details && " · ", details),
      file.left_out.map((reason) => el("small", capital(reason))),
    ),
    control,
  );
}

function stateOf({ is_readable: readable, left_out: leftOut }) {
  if (readable === null) return ["unknown", ""];
  if (!readable) return ["unread", "Not read"];
  return leftOut.length ? ["partly", "Read in part"] : ["read", "Read"];
}
