// Talks to the server. Everything goes through fetch, so that it can carry the access token.

import { keep, recall } from "./drafts.js";

const MILLISECONDS_BETWEEN_LOOKS = 500;
let token = recall("token");

export const hasToken = () => Boolean(token);

/** With null, the token is forgotten. */
export function useToken(given) {
  token = given;
  keep("token", given);
}

/**
 * Throws an Error with the server's words and `status`, which is missing if it is unreachable.
 * A refused token also raises the window's event "signed-out".
 */
export async function request(path, { headers, ...options } = {}) {
  const sent = token;
  if (sent) headers = { ...headers, Authorization: `Bearer ${sent}` };
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new Error("The server cannot be reached. Is “research serve” still running?");
  });
  if (response.ok) return response;
  if (response.status === 401 && sent === token) dispatchEvent(new Event("signed-out"));
  const { detail, message = detail } = await response.json().catch(() => ({}));
  const error = new Error(message ?? `The server answered with status ${response.status}.`);
  throw Object.assign(error, { status: response.status });
}

export const get = async (path) => (await request(`api/${path}`)).json();

export const getPage = async (path) => (await request(`page/${path}`)).json();

export const post = (path, data) => send("POST", `api/${path}`, data);

/** `data` is a FormData, or goes as JSON. Gives the answer's JSON, if it has any. */
export async function send(method, path, data) {
  const asJson = { body: JSON.stringify(data), headers: { "Content-Type": "application/json" } };
  const body = data && !(data instanceof FormData) ? asJson : { body: data };
  const response = await request(path, { method, ...body });
  return response.status === 204 ? null : response.json();
}

/** Saves the answer under the name that the server gives it. */
export async function download(path) {
  const response = await request(path);
  const link = document.createElement("a");
  link.download = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Hands over each of a run's events once, across lost connections, until the run is at rest. */
export function follow(runId, signal, onEvent, onConnection) {
  let last = 0;
  const onAnswer = ({ events }) => {
    for (const [number, event] of events) onEvent(event, (last = number));
  };
  return poll(() => `runs/${runId}/events?after=${last}`, signal, onAnswer, onConnection);
}

/** Asks the page's route `path()` again and again, until its answer is no longer `active`. */
export async function poll(path, signal, onAnswer, onConnection = () => {}) {
  while (!signal.aborted) {
    const answer = await getPage(path()).catch((error) => {
      if (error.status < 500) throw error;
    });
    onConnection(Boolean(answer));
    if (answer) onAnswer(answer);
    if (answer && !answer.active) return;
    const wait = MILLISECONDS_BETWEEN_LOOKS * (answer && !document.hidden ? 1 : 4);
    await new Promise((resolve) => setTimeout(resolve, wait));
  }
}
