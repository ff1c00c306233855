// The controls that shape a run. Each is named after its field in the API.

import { el, field, tick } from "./dom.js";
import { capital, count, sourceName } from "./words.js";

const DEPTHS = {
  quick: "A few searches, in one round",
  standard: "Up to 15 tasks, in two rounds",
  deep: "Up to 30 tasks, in four rounds, following links",
};
const CAPS = [
  ["max_cost", "Cost (US$)", 0.0001],
  ["max_time", "Time (seconds)", 1],
  ["max_tokens", "Tokens", 1],
  ["max_iter", "Searches and reads", 1],
];
const CAPS_ON_A_MODEL = ["max_cost", "max_tokens"];

export const hasModel = (offer) => offer.model !== "none";

export function depthChoice(usual) {
  const option = ([value, title]) =>
    el(
      "label",
      { title },
      el("input", { type: "radio", name: "depth", value, checked: value === usual }),
      capital(value),
    );
  return el(
    "div.segments",
    { role: "radiogroup", "aria-label": "Depth" },
    Object.entries(DEPTHS).map(option),
  );
}

export function collectionChoice(collections, none) {
  const option = ({ collection_id: value, name, file_count: files }) =>
    el("option", { value }, `${name} (${count(files, "file")})`);
  return el(
    "select",
    { name: "collection", "aria-label": "Collection" },
    el("option", { value: "" }, none),
    collections.map(option),
  );
}

export function moreChoices(offer) {
  const group = (legend, ...controls) => el("fieldset", el("legend", legend), controls);
  const caps = CAPS.filter(([name]) => hasModel(offer) || !CAPS_ON_A_MODEL.includes(name));
  return el(
    "details.more",
    el("summary", "Sources, report and budget"),
    group("Sources", sources(offer)),
    group("Report", report(offer)),
    group(
      "Spend at most",
      el(
        "div.row",
        caps.map((cap) => capField(offer, ...cap)),
      ),
    ),
  );
}

function sources(offer) {
  const source = (value) =>
    tick(sourceName(value), {
      name: "search",
      value,
      checked: offer.default_sources.includes(value),
    });
  const domains = (name, placeholder) => el("input", { name, placeholder, autocapitalize: "off" });
  return [
    el("div.ticks", offer.sources.map(source)),
    el(
      "div.row.domains",
      field("Only these domains", domains("include_domains", "who.int, nature.com")),
      field("Never these domains", domains("exclude_domains", "")),
    ),
  ];
}

function report(offer) {
  const template = el(
    "select",
    { name: "template" },
    el("option", { value: "" }, "Default"),
    offer.templates.map((value) => el("option", { value }, capital(value.replace("-", " ")))),
    el("option", { value: "own" }, "My own outline"),
  );
  const example = "## Summary\n## Risks\nWhat could go wrong, most serious first.";
  const outline = el("textarea", { name: "outline", rows: 5, placeholder: example });
  return [
    el(
      "div.row",
      hasModel(offer) && field("Template", template),
      field(
        "Language",
        el("input", { name: "language", maxlength: 40, placeholder: "The question's" }),
      ),
      field(
        "Words",
        el("input", {
          name: "words",
          type: "number",
          min: 20,
          max: 20000,
          placeholder: "By depth",
        }),
      ),
    ),
    hasModel(offer) &&
      el(
        "div.outline",
        field("Outline", outline, "Markdown headings. Text under one guides the writer."),
      ),
  ];
}

function capField(offer, name, label, least) {
  const max = offer.caps[name];
  const placeholder = max ? `Up to ${max.toLocaleString("en")}` : "No cap";
  const step = name === "max_cost" ? "any" : 1;
  return field(label, el("input", { name, type: "number", min: least, max, step, placeholder }));
}
