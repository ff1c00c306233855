// Starts the page, and shows the view that the address names.

import { get, useToken } from "./api.js";
import { askView } from "./ask.js";
import { alertBox, attempt, button, el, field, fill, setTitle } from "./dom.js";
import { closePanel } from "./panel.js";
import { refreshPast } from "./past.js";
import { runView } from "./run.js";
import { verifyView } from "./verify.js";

// The first that matches is shown, and is given the pattern's groups.
const VIEWS = [
  [/^#\/runs\/(\w+)$/, runView],
  [/^#\/verify$/, verifyView],
  [/^/, askView],
];
const view = document.getElementById("view");
const menu = document.getElementById("menu");
let offer;
let leaving = new AbortController();

/** Each view gets an element of its own, so one that answers late cannot draw over the next. */
async function route() {
  leaving.abort();
  leaving = new AbortController();
  const context = { root: el("div.page"), signal: leaving.signal, reload: route };
  fill(view, context.root);
  closePanel();
  menu.ariaExpanded = "false";
  view.focus({ preventScroll: true });
  scrollTo(0, 0);
  for (const link of document.querySelectorAll(".place")) {
    link.ariaCurrent = link.hash === (location.hash || "#/") ? "page" : null;
  }
  try {
    context.offer = offer ??= await get("server");
    document.getElementById("model").textContent = modelLine();
    refreshPast();
    const [pattern, show] = VIEWS.find(([pattern]) => pattern.test(location.hash));
    await show(context, ...pattern.exec(location.hash).slice(1));
  } catch (error) {
    fill(context.root, error.status === 401 ? signIn() : trouble(error));
    context.root.querySelector("input")?.focus();
  }
}

function modelLine() {
  if (offer.model === "none") return "No model: quotations only";
  return `Model: ${offer.model ?? "chosen by the workers"}`;
}

function trouble(error) {
  const gone = error.status === 404;
  const title = gone ? "No such run" : "Something went wrong";
  setTitle(title);
  const way = gone
    ? el("a.button", { href: "#/" }, "Start new research")
    : button("button", "Try again", route);
  return el(
    "section.opening",
    el("h1", title),
    el("p.lead", { role: "alert" }, error.message),
    way,
  );
}

function signIn() {
  setTitle("Access token");
  const alert = alertBox();
  const token = el("input", { type: "password", required: true, pattern: "\\s*[!-~]+\\s*" });
  const onsubmit = attempt(alert, async () => {
    useToken(token.value.trim());
    await get("server").catch((error) => {
      throw error.status === 401 ? new Error("That is not this server's token.") : error;
    });
    await route();
  });
  return el(
    "form.opening.stack",
    { onsubmit },
    el("h1", "This server needs its token"),
    field("Access token", token, "The value of RESEARCH_SERVE_TOKEN. This browser remembers it."),
    alert,
    el("div.actions", el("button.primary", "Continue")),
  );
}

menu.addEventListener("click", () => (menu.ariaExpanded = String(menu.ariaExpanded !== "true")));
document.getElementById("side").addEventListener("click", (event) => {
  if (event.target.closest("a")) menu.ariaExpanded = "false";
});
document.getElementById("skip").addEventListener("click", () => view.focus());
addEventListener("hashchange", route);
route();
