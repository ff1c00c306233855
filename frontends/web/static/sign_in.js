// Asks for the server's access token.

import { get, hasToken, useToken } from "./api.js";
import { alertBox, attempt, el, field, setTitle } from "./dom.js";

export function signInForm(onSignedIn) {
  setTitle("Access token");
  const alert = alertBox();
  const token = el("input", { type: "password", required: true, pattern: "\\s*[!-~]+\\s*" });
  const onsubmit = attempt(alert, async () => {
    useToken(token.value.trim());
    await get("server").catch((error) => {
      throw error.status === 401 ? new Error("That is not this server's token.") : error;
    });
    await onSignedIn();
  });
  return el(
    "form.opening.stack",
    { onsubmit },
    el("h1", "This server needs its token"),
    hasToken() && el("p.faint", "The one that this browser had is no longer accepted."),
    field(
      "Access token",
      token,
      "The server's RESEARCH_SERVE_TOKEN. This browser remembers it until you sign out.",
    ),
    alert,
    el("div.actions", el("button.primary", "Continue")),
  );
}
