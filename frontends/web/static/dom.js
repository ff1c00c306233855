// Builds elements. A string child is always text, so nothing shown can become markup.

const LOST = "The connection to the server is lost. Trying again…";

/** `el("p.note", {role: "status"}, "text")`. Children that are false, null or "" are left out. */
export function el(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key === "value") element.value = value;
    else if (value || value === 0) element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export const button = (name, text, onclick, attributes = {}) =>
  el(name, { type: "button", onclick, ...attributes }, text);

export const field = (label, control, hint) =>
  el("label.field", el("span", label), control, hint && el("small", hint));

export const tick = (label, attributes) =>
  el("label.tick", el("input", { type: "checkbox", ...attributes }), label);

/** Links to collections or tables, each given as `[href, name, detail]`. */
export function entries(title, links) {
  const entry = ([href, name, detail]) =>
    el("li", el("a", { href }, el("span", { dir: "auto" }, name), el("small", detail)));
  return links.length > 0 && [el("h2.entries-title", title), el("ul.entries", links.map(entry))];
}

export const alertBox = () => el("p.alert", { role: "alert" });

/** A handler that ignores clicks while `work` lasts, and shows its failure in `alert`. */
export function attempt(alert, work) {
  let busy = false;
  return async (event) => {
    event.preventDefault();
    if (busy) return;
    const control = event.submitter ?? event.currentTarget;
    busy = true;
    control.ariaBusy = "true";
    alert.textContent = "";
    try {
      await work(event);
    } catch (error) {
      alert.textContent = error.message;
      alert.scrollIntoView({ block: "nearest" });
    } finally {
      busy = false;
      control.ariaBusy = null;
    }
  };
}

/** Says that the server is out of reach for as long as it is, and clears no other message. */
export function showConnection(alert, connected) {
  if (!connected) alert.textContent = LOST;
  else if (alert.textContent === LOST) alert.textContent = "";
}

/** For a question's box: Enter sends it, and Shift+Enter starts a line. */
export function submitOnEnter(event) {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  const form = event.target.form;
  form.requestSubmit(form.querySelector(".primary"));
}

export function setTitle(text) {
  document.title = `${text.slice(0, 80)} · research-graph`;
}
