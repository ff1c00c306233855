// Talks to the server. Everything goes through fetch, so that it can carry the access token.

import { keep, recall } from "./drafts.js";

const RETRY_MILLISECONDS = 1500;
let token = recall("token");

export function useToken(given) {
  token = given;
  keep("token", given);
}

/** Throws an Error with the server's words and `status`, which is missing if it is unreachable. */
export async function request(path, { headers, ...options } = {}) {
  if (token) headers = { ...headers, Authorization: `Bearer ${token}` };
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new Error("The server cannot be reached. Is “research serve” still running?");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  const error = new Error(detail ?? `The server answered with status ${response.status}.`);
  throw Object.assign(error, { status: response.status });
}

export const get = async (path) => (await request(`api/${path}`)).json();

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
export async function follow(runId, signal, onEvent, onConnection) {
  let last = "0";
  while (!signal.aborted) {
    try {
      const headers = { "Last-Event-ID": last };
      const response = await request(`api/runs/${runId}/events`, { headers, signal });
      onConnection(true);
      for await (const { id, event, data } of messages(response)) {
        if (event === "end") return;
        if (!id) continue;
        last = id;
        onEvent(JSON.parse(data));
      }
    } catch (error) {
      if (error.status < 500) throw error;
    }
    onConnection(false);
    await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
  }
}

async function* messages(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; !(chunk = await reader.read()).done;) {
    const blocks = (rest + chunk.value).split("\n\n");
    rest = blocks.pop();
    for (const block of blocks) {
      yield Object.fromEntries(block.split("\n").map((line) => line.split(/: (.*)/s)));
    }
  }
}
