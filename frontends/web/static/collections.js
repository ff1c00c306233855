// Collections: files that are uploaded once under a name, and asked about many times.

import { getPage, send } from "./api.js";
import { askAbout } from "./ask.js";
import { askToDelete } from "./deletion.js";
import { documentItem, shortfalls } from "./documents.js";
import { alertBox, attempt, button, el, entries, field, fill, setTitle } from "./dom.js";
import { refreshPast } from "./past.js";
import { tableOf } from "./new_table.js";
import { fileButton, takeDrops } from "./uploads.js";
import { count, dotted, size } from "./words.js";

// Files are sent a few at a time, so that each shows soon and a failure costs little.
const FILES_AT_ONCE = 8;
const BYTES_AT_ONCE = 10e6;

const nameInput = (attributes) =>
  el("input", { required: true, maxlength: 100, dir: "auto", ...attributes });

export async function collectionsView({ root }) {
  const collections = await getPage("collections");
  const alert = alertBox();
  const name = nameInput({ placeholder: "Supplier contracts" });
  const onsubmit = attempt(alert, async () => {
    const made = await send("POST", "page/collections", { name: name.value });
    location.hash = `#/collections/${made.collection_id}`;
  });
  const links = collections.map((each) => [
    `#/collections/${each.collection_id}`,
    each.name,
    count(each.file_count, "file"),
  ]);
  setTitle("Collections");
  fill(
    root,
    el(
      "section.opening",
      el("h1", "Collections"),
      el("p.lead", "Upload files once, and ask about them again and again."),
      el(
        "div.stack",
        el(
          "form.inline",
          { onsubmit },
          field("New collection", name),
          el("button.primary", "Create"),
        ),
        alert,
      ),
      entries("Your collections", links),
    ),
  );
}

export async function collectionView({ root, offer, signal }, id) {
  const path = `page/collections/${id}`;
  let collection = await send("GET", path);
  if (signal.aborted) return;
  const alert = alertBox();
  const list = el("ul.documents", { "aria-label": "Files" });
  const tally = el("p.lead", { role: "status" });
  const uses = [
    button("button.primary", "Ask a question", () => askAbout(id)),
    button("button", "Fill a table", () => tableOf(id)),
  ];
  const waiting = [];

  function draw() {
    const { files } = collection;
    const remover = ({ name }) =>
      button(
        "button.remove",
        "×",
        attempt(alert, () => remove(name)),
        { "aria-label": `Remove ${name}` },
      );
    const unsent = ({ name }) => el("li", el("div", el("span", name), el("small", "Reading…")));
    fill(
      list,
      waiting.map(unsent),
      files.map((file) => documentItem(file, remover(file))),
    );
    const total = files.reduce((sum, file) => sum + file.size, 0);
    tally.textContent = dotted(
      files.length ? [count(files.length, "file"), size(total)] : "No files yet",
      shortfalls(files),
      waiting.length && `${waiting.length} to go`,
    );
    for (const use of uses) use.hidden = !files.length;
    if (!signal.aborted) setTitle(collection.name);
  }

  async function add(files) {
    const isSending = waiting.length > 0;
    waiting.push(...files);
    alert.textContent = "";
    draw();
    while (!isSending && waiting.length) {
      const some = firstFew(waiting);
      try {
        collection = await sendFiles(path, some, offer.limits.upload_bytes);
      } catch (error) {
        alert.append(`Not added: ${some.map((file) => file.name).join(", ")}. ${error.message} `);
      }
      waiting.splice(0, some.length);
      draw();
    }
  }

  async function remove(name) {
    const removed = await askToDelete({
      title: `Remove ${name}?`,
      what: "Later questions about this collection will not read it.",
      verb: "Remove",
      path: `${path}/files/${encodeURIComponent(name)}`,
      copiesPath: `${path}/copies?${new URLSearchParams({ name })}`,
    });
    if (!removed) return;
    collection = await send("GET", path);
    draw();
    adder[0].focus();
    refreshPast();
  }

  const deleteAll = attempt(alert, async () => {
    const title = `Delete “${collection.name}”?`;
    const what = "The collection and its files are removed.";
    if (await askToDelete({ title, what, path })) {
      location.hash = "#/collections";
    }
  });
  const name = nameInput({
    value: collection.name,
    "aria-label": "The collection's name",
    onchange: attempt(alert, async () => {
      collection = await send("PATCH", path, { name: name.value });
      draw();
    }),
  });
  const adder = fileButton("button", "Add files", { accept: offer.file_types }, add);
  const zone = el("div.dropzone", adder, el("span.faint", "or drop them on this page"));
  takeDrops(signal, () => zone, alert, add);
  addEventListener("beforeunload", (event) => waiting.length && event.preventDefault());
  const actions = el(
    "div.actions",
    uses,
    button("button.quiet.last", "Rename", () => name.select()),
    button("button.quiet", "Delete", deleteAll),
  );
  draw();
  fill(
    root,
    el(
      "section.opening.collection",
      el("h1", name),
      tally,
      el("div.stack", actions, zone, alert, list),
    ),
  );
}

function firstFew(files) {
  let bytes = 0;
  const fits = (file, n) => (bytes += file.size) <= BYTES_AT_ONCE || n === 0;
  return files.slice(0, FILES_AT_ONCE).filter(fits);
}

function sendFiles(path, files, mostBytes) {
  if (files[0].size >= mostBytes) throw new Error(`A file may have at most ${size(mostBytes)}.`);
  const form = new FormData();
  for (const file of files) form.append("files", file);
  return send("POST", `${path}/files`, form);
}
