// What has been typed or dropped but not yet sent, kept in this browser across reloads.
// A browser may refuse to store anything, and the page must work all the same.

export function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

export function keep(key, value) {
  try {
    if (value === null) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
  } catch {}
}

/** Restores the form's named controls, and keeps them as they change. Returns how to forget. */
export function keepForm(key, form) {
  const controls = [...form.elements].filter((control) => control.name);
  const ticks = (control) => ["checkbox", "radio"].includes(control.type);
  const id = (control) => (ticks(control) ? `${control.name}=${control.value}` : control.name);
  const property = (control) => (ticks(control) ? "checked" : "value");
  const saved = recall(key) ?? {};
  for (const control of controls) {
    control[property(control)] = saved[id(control)] ?? control[property(control)];
  }
  form.addEventListener("input", () => {
    keep(key, Object.fromEntries(controls.map((each) => [id(each), each[property(each)]])));
  });
  return () => keep(key, null);
}

const result = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

async function withFiles(use) {
  const opening = indexedDB.open("drafts");
  opening.onupgradeneeded = () => opening.result.createObjectStore("files");
  const database = await result(opening);
  const request = use(database.transaction("files", "readwrite").objectStore("files"));
  return result(request).finally(() => database.close());
}

export const recallFiles = () => withFiles((store) => store.get("ask")).catch(() => null);

export const keepFiles = (files) => withFiles((store) => store.put(files, "ask")).catch(() => null);
