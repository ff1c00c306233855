// Numbers and states, in words.

export const STATUSES = {
  created: "Not started",
  running: "Running",
  waiting: "Waiting for you",
  interrupted: "Stopped",
  completed: "Finished",
  failed: "Failed",
};

const SOURCES = {
  exa: "Exa",
  tavily: "Tavily",
  brave: "Brave",
  searxng: "SearXNG",
  ddgs: "Public search sites",
  wikipedia: "Wikipedia",
  openalex: "OpenAlex",
  arxiv: "arXiv",
  memory: "Sources of past runs",
};

export const sourceName = (name) => SOURCES[name] ?? name;

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const count = (number, noun) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const size = (bytes) =>
  bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${+(bytes / 1e6).toFixed(1)} MB`;

export const dotted = (...parts) => parts.flat().filter(Boolean).join(" · ");

export const dollars = (amount) => `$${amount.toFixed(amount < 1 ? 4 : 2)}`;

/** Tokens and cost. An unknown cost is not zero. */
export function spending({ model_calls, input_tokens, output_tokens, cost_usd }) {
  if (!model_calls && !cost_usd) return [];
  const cost = cost_usd === null ? "cost unknown" : dollars(cost_usd);
  return [model_calls && count(input_tokens + output_tokens, "token"), cost];
}

export function when(timestamp) {
  const date = new Date(timestamp);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(undefined, today ? { timeStyle: "short" } : { dateStyle: "medium" });
}
