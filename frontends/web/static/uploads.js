// The documents that go with a question: chosen or dropped, listed, and held to the limits.

import { button, el, fill } from "./dom.js";
import { keepFiles, recallFiles } from "./drafts.js";
import { count, size } from "./words.js";

/** `onChange(any)` hears of the first file added and of the last one removed. */
export async function uploads({ offer, signal }, alert, onChange) {
  const { files: most, upload_bytes: mostBytes } = offer.limits;
  const limits = `${count(most, "file")} and ${size(mostBytes)}`;
  const list = el("ul.files", { "aria-label": "Documents" });
  let files = (await recallFiles()) ?? [];

  function set(next) {
    if (!files.length !== !next.length) onChange(next.length > 0);
    files = next;
    keepFiles(files);
    draw();
  }

  function add(added) {
    const same = (a, b) => ["name", "size", "lastModified"].every((key) => a[key] === b[key]);
    const next = [...files, ...[...added].filter((file) => !files.some((old) => same(old, file)))];
    const fits = next.length <= most && next.reduce((sum, file) => sum + file.size, 0) < mostBytes;
    alert.textContent = fits ? "" : `Nothing was added: a run may have at most ${limits}.`;
    if (fits) set(next);
  }

  function draw() {
    const remove = (file) => {
      set(files.filter((each) => each !== file));
      adder.focus();
    };
    const chip = (file) =>
      el(
        "li",
        el("span", file.name),
        el("small", size(file.size)),
        button("button.remove", "×", () => remove(file), { "aria-label": `Remove ${file.name}` }),
      );
    fill(list, files.map(chip));
  }

  const picker = el("input", {
    type: "file",
    multiple: true,
    hidden: true,
    accept: offer.file_types.join(),
  });
  picker.addEventListener("change", () => {
    add(picker.files);
    picker.value = "";
  });
  const adder = button("button.quiet", "+ Add documents", () => picker.click(), {
    title: `Or drop them on the page. At most ${limits}.`,
  });

  for (const type of ["dragover", "dragleave", "drop"]) {
    const onDrag = (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      list.closest(".composer").classList.toggle("dropping", type === "dragover");
      if (type !== "drop") return;
      const folder = [...event.dataTransfer.items].some(
        (item) => item.webkitGetAsEntry()?.isDirectory,
      );
      if (folder) alert.textContent = "Drop the files in a folder, not the folder itself.";
      else add(event.dataTransfer.files);
    };
    addEventListener(type, onDrag, { signal });
  }
  draw();
  return { list, control: [adder, picker], files: () => Promise.all(files.map(readable)) };
}

/** A browser will not send a file that changed after it was chosen, and does not say why. */
async function readable(file) {
  try {
    await file.slice(0, 1).arrayBuffer();
    return file;
  } catch {
    throw new Error(`${file.name} has changed or moved. Remove it, and add it again.`);
  }
}
