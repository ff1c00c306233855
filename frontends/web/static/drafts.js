// What has been typed or dropped but not yet sent, kept in this browser across reloads.
// A browser may refuse to store anything, and the page must work all the same.

const PREFIX = "draft ";
const KEPT_MILLISECONDS = 30 * 24 * 3600 * 1000;
const ownDrafts = new Map(); // by name

export function recall(key, storage = "localStorage") {
  try {
    return JSON.parse(window[storage].getItem(key));
  } catch {
    return null;
  }
}

export function keep(key, value, storage = "localStorage") {
  try {
    if (value === null) window[storage].removeItem(key);
    else window[storage].setItem(key, JSON.stringify(value));
  } catch {}
}

/** Restores the form's named controls, and keeps them as they change. Returns how to forget. */
export function keepForm(key, form) {
  restoreForm(form, recall(key) ?? {});
  form.addEventListener("input", () => keep(key, formValues(form)));
  return () => keep(key, null);
}

/** An unsent edit holds the report's text, which should not outlive its run. */
export function forgetDraftsOf(runId) {
  for (const key of storedKeys()) if (key.split(" ").includes(runId)) keep(key, null);
}

function storedKeys() {
  try {
    return Object.keys(localStorage);
  } catch {
    return [];
  }
}

export const isTick = (control) => ["checkbox", "radio"].includes(control.type);
const named = (form) => [...form.elements].filter((control) => control.name);
const id = (control) => (isTick(control) ? `${control.name}=${control.value}` : control.name);
const property = (control) => (isTick(control) ? "checked" : "value");

export const formValues = (form) =>
  Object.fromEntries(named(form).map((each) => [id(each), each[property(each)]]));

export function restoreForm(form, values) {
  for (const control of named(form)) {
    control[property(control)] = values[id(control)] ?? control[property(control)];
    if (control.selectedIndex < 0) control.selectedIndex = 0;
  }
}

/**
 * This tab's own draft of a form that takes files, which no other tab can change or clear.
 * A new tab takes over the last one that a closed tab left unsent.
 */
export function openDraft(name) {
  if (!ownDrafts.has(name)) ownDrafts.set(name, Draft.claim(name));
  return ownDrafts.get(name);
}

class Draft {
  files = [];
  #key;
  #record;

  static async claim(name) {
    const left = storedDrafts().filter(([, it]) => it.name === name && it.unsent && !it.open);
    const from = recall(PREFIX + name, "sessionStorage") ?? left.at(-1)?.[0];
    const found = from && recall(PREFIX + from);
    const draft = new Draft();
    // One that is open is that of the tab which this one duplicates.
    draft.#key = found && !found.open ? from : crypto.getRandomValues(new Uint32Array(2)).join("-");
    draft.#record = { values: {}, ...found, name };
    keep(PREFIX + name, draft.#key, "sessionStorage");
    const mark = (open) => recall(PREFIX + draft.#key) && draft.#write({ open });
    addEventListener("pagehide", () => mark(false));
    addEventListener("pageshow", () => mark(true));
    if (found) {
      draft.#write({ open: true });
      draft.files = (await withFiles((store) => store.get(from))) ?? [];
      if (draft.#key !== from) await draft.keepFiles(draft.files);
    }
    return draft;
  }

  get values() {
    return this.#record.values;
  }

  /** The names of those that the browser would not store. */
  get lostFiles() {
    const has = (name) => this.files.some((file) => file.name === name);
    return (this.#record.names ?? []).filter((name) => !has(name));
  }

  keepValues(values) {
    this.#write({ values: { ...this.values, ...values }, unsent: true });
  }

  keepFiles(files) {
    this.files = files;
    this.#write({ names: files.map((file) => file.name), unsent: true });
    return withFiles((store) => store.put(files, this.#key));
  }

  /** `values` stay for this tab's next use of the form. */
  clear(values = {}) {
    this.files = [];
    this.#write({ values, names: [], unsent: false });
    return withFiles((store) => store.delete(this.#key));
  }

  #write(changes) {
    this.#record = { ...this.#record, open: true, at: Date.now(), ...changes };
    keep(PREFIX + this.#key, this.#record);
  }
}

/** Each key with its record, oldest first. */
function storedDrafts() {
  return storedKeys()
    .filter((key) => key.startsWith(PREFIX))
    .map((key) => [key.slice(PREFIX.length), recall(key)])
    .sort(([, a], [, b]) => a.at - b.at);
}

const result = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

async function withFiles(use) {
  try {
    const opening = indexedDB.open("drafts");
    opening.onupgradeneeded = () => opening.result.createObjectStore("files");
    const database = await result(opening);
    const request = use(database.transaction("files", "readwrite").objectStore("files"));
    return await result(request).finally(() => database.close());
  } catch {
    return null;
  }
}

// An earlier release had one draft for all tabs, with its files under the same key.
if (recall("ask")) {
  keep(`${PREFIX}ask`, { name: "ask", values: recall("ask"), unsent: true, at: Date.now() });
  keep("ask", null);
}
for (const [key, { at }] of storedDrafts()) {
  if (Date.now() - at < KEPT_MILLISECONDS) continue;
  keep(PREFIX + key, null);
  withFiles((store) => store.delete(key));
}
