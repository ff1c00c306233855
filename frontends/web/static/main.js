// Starts the page, and shows the view that the address names.

import { get, hasToken, useToken } from "./api.js";
import { askView } from "./ask.js";
import { hasModel } from "./choices.js";
import { collectionsView, collectionView } from "./collections.js";
import { button, el, fill, setTitle } from "./dom.js";
import { recall } from "./drafts.js";
import { newTableView } from "./new_table.js";
import { closePanel } from "./panel.js";
import { clearPast, refreshPast } from "./past.js";
import { runView } from "./run.js";
import { signInForm } from "./sign_in.js";
import { tableView } from "./table.js";
import { verifyView } from "./verify.js";

// The first that matches is shown, and is given the pattern's groups.
const VIEWS = [
  [/^#\/runs\/(\w+)$/, runView],
  [/^#\/verify$/, verifyView],
  [/^#\/collections$/, collectionsView],
  [/^#\/collections\/(\w+)$/, collectionView],
  [/^#\/tables$/, newTableView],
  [/^#\/tables\/(\w+)$/, tableView],
  [/^#\/again\/(\w+)$/, askView],
  [/^/, askView],
];
const view = document.getElementById("view");
const menu = document.getElementById("menu");
const signOut = document.getElementById("sign-out");
let offer;
let leaving = new AbortController();

/** Each view gets an element of its own, so one that answers late cannot draw over the next. */
function newContext() {
  leaving.abort();
  leaving = new AbortController();
  const context = { root: el("div.page"), signal: leaving.signal, reload: route };
  fill(view, context.root);
  closePanel();
  menu.ariaExpanded = "false";
  return context;
}

async function route() {
  const context = newContext();
  document.body.classList.remove("signed-out");
  signOut.hidden = !hasToken();
  view.focus({ preventScroll: true });
  scrollTo(0, 0);
  for (const link of document.querySelectorAll(".place")) {
    const isHere = link.hash === (location.hash || "#/").split("/", 2).join("/");
    link.ariaCurrent = isHere ? "page" : null;
  }
  try {
    context.offer = offer ??= await get("server");
    document.getElementById("model").textContent = modelLine();
    refreshPast();
    const [pattern, show] = VIEWS.find(([pattern]) => pattern.test(location.hash));
    await show(context, ...pattern.exec(location.hash).slice(1));
  } catch (error) {
    if (!context.signal.aborted) fill(context.root, trouble(error));
  }
}

function modelLine() {
  if (!hasModel(offer)) return "No model: quotations only";
  return `Model: ${offer.model ?? "chosen by the workers"}`;
}

function trouble(error) {
  const gone = error.status === 404;
  const kind = /^#\/(collection|table)s/.exec(location.hash)?.[1] ?? "run";
  const title = gone ? `No such ${kind}` : "Something went wrong";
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

/** Nothing that the token gave access to stays on the screen. */
function askForToken() {
  if (document.body.classList.contains("signed-out")) return;
  const { root } = newContext();
  document.body.classList.add("signed-out");
  offer = undefined;
  clearPast();
  fill(root, signInForm(route));
  root.querySelector("input").focus();
}

function startOver(token) {
  useToken(token);
  offer = undefined;
  clearPast();
  route();
}

menu.addEventListener("click", () => (menu.ariaExpanded = String(menu.ariaExpanded !== "true")));
document.getElementById("side").addEventListener("click", (event) => {
  if (event.target.closest("a")) menu.ariaExpanded = "false";
});
document.getElementById("skip").addEventListener("click", () => view.focus());
signOut.addEventListener("click", () => startOver(null));
addEventListener("signed-out", askForToken);
// Signing in or out in one tab does so in all.
addEventListener("storage", ({ key }) => key === "token" && startOver(recall("token")));
addEventListener("hashchange", route);
route();
