// The files that go with a form: chosen or dropped, listed, and held to the limits.

import { button, el, fill } from "./dom.js";
import { count, size } from "./words.js";

/**
 * The files are those of `draft`, from `openDraft`. With `one`, a new file replaces the last.
 * `onChange(files, before)` hears of every change. Without `drops`, the caller hands those to `add`.
 */
export function filePicker(context, alert, options) {
  const { draft, label = "+ Add documents", one, drops = true, onChange } = options;
  const { accept = context.offer.file_types } = options;
  const { files: most, upload_bytes: mostBytes } = context.offer.limits;
  const limits = `${count(most, "file")} and ${size(mostBytes)}`;
  const list = el("ul.files", { "aria-label": "Documents" });

  function set(files) {
    const before = draft.files;
    draft.keepFiles(files);
    draw();
    onChange?.(files, before);
  }

  function add(added) {
    const same = (a, b) => ["name", "size", "lastModified"].every((key) => a[key] === b[key]);
    const fresh = added.filter((file) => !draft.files.some((old) => same(old, file)));
    const next = one ? added.slice(0, 1) : [...draft.files, ...fresh];
    const fits = next.length <= most && next.reduce((sum, file) => sum + file.size, 0) < mostBytes;
    alert.textContent = fits ? "" : `Nothing was added: at most ${limits} can be sent at once.`;
    if (fits) set(next);
  }

  function draw() {
    const chip = (file) => {
      const known = accept.some((ending) => file.name.toLowerCase().endsWith(ending));
      return fileChip(file, !known && "may not be readable", () => {
        set(draft.files.filter((each) => each !== file));
        control[0].focus();
      });
    };
    fill(list, draft.files.map(chip));
  }

  const control = fileButton("button.quiet", label, { accept, one }, add);
  control[0].title = `Or drop ${one ? "it" : "them"} on the page. At most ${limits}.`;
  if (drops) takeDrops(context.signal, () => list.closest(".composer, form"), alert, add);
  if (draft.lostFiles.length) {
    alert.textContent = `This browser did not keep ${draft.lostFiles.join(", ")}. Add again.`;
  }
  draw();
  return { list, control, add, files: () => Promise.all(draft.files.map(unchanged)) };
}

export const fileChip = (file, warning, remove) =>
  el(
    "li",
    el("span", { dir: "auto" }, file.name),
    warning ? el("small.warning", warning) : file.size > 0 && el("small", size(file.size)),
    button("button.remove", "×", remove, { "aria-label": `Remove ${file.name}` }),
  );

/** The button, and the input that it opens. */
export function fileButton(name, label, { accept, one }, add) {
  const input = el("input", { type: "file", multiple: !one, hidden: true, accept: accept.join() });
  input.addEventListener("change", () => {
    if (input.files.length) add([...input.files]);
    input.value = "";
  });
  return [button(name, label, () => input.click()), input];
}

/** Files may be dropped anywhere on the page. `target()` is lit meanwhile. */
export function takeDrops(signal, target, alert, add) {
  for (const type of ["dragover", "dragleave", "drop"]) {
    const onDrag = (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      target()?.classList.toggle("dropping", type === "dragover");
      if (type !== "drop") return;
      const folder = [...event.dataTransfer.items].some(
        (item) => item.webkitGetAsEntry()?.isDirectory,
      );
      if (folder) alert.textContent = "Drop the files in a folder, not the folder itself.";
      else add([...event.dataTransfer.files]);
    };
    addEventListener(type, onDrag, { signal });
  }
}

/** A browser will not send a file that changed after it was chosen, and does not say why. */
async function unchanged(file) {
  try {
    await file.slice(0, 1).arrayBuffer();
    return file;
  } catch {
    throw new Error(`${file.name} has changed or moved. Remove it, and add it again.`);
  }
}
