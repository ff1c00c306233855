// The pages of a PDF themselves, with the cited lines marked and in view.

import { request } from "./api.js";
import { button, el, fill } from "./dom.js";
import { placeName } from "./source.js";

const READABLE_WIDTH = 900; // pixels, of a page
const SMALL_WIDTH = 560; // below which a page's margins are not worth their room
const MARGINS = 0.12; // of a page's width, left in view around the marked lines
let isClose = false; // the reader has zoomed in
let latest = {}; // the picture last fetched, on which the next sentence often stands too

/** A box is `[page, left, top, right, bottom]`, in shares of the page's size. */
export function originalPages(path, { lines, words, page_count, labels }, onFailure) {
  const focus = words[0] ?? lines[0];
  const numbers = [...lines, ...words].map(([page]) => page);
  const pages = el("div.pages", el("p.empty", "Loading…"));
  const scroller = el(
    "div.scroller",
    { tabindex: 0, role: "region", "aria-label": "The original pages" },
    pages,
  );
  const zoomer = button("button.zoom", "Zoom", () => {
    isClose = !isClose;
    if (pages.querySelector(".sheet")) zoom();
  });
  const holder = el("div.original", scroller, zoomer);
  const fail = (error) => holder.isConnected && onFailure(error);

  async function sheet(number) {
    const name = placeName({ page: number, page_label: labels[number] });
    const marks = (boxes, kind) => boxes.filter(([page]) => page === number).map(boxAs(kind));
    const picture = await canvas(`${path}/${number}`, name);
    return el(
      "figure",
      { "data-page": number },
      el("figcaption", el("span", name)),
      el("div.sheet", picture, marks(lines, "span.line"), marks(words, "mark")),
    );
  }

  function further(number, step) {
    if (number < 1 || number > page_count) return "";
    const add = async () => {
      const added = await sheet(number);
      const parts = [added, further(number + step, step)];
      more.replaceWith(...(step < 0 ? parts.reverse() : parts));
      scroller.scrollTop = added.offsetTop;
      scroller.focus();
    };
    const more = button("button.quiet", step < 0 ? "Previous page" : "Next page", () =>
      add().catch(fail),
    );
    return more;
  }

  /** Sizes the pages for the room that they have, and brings the marks into view. */
  function zoom() {
    const [page, , top, , bottom] = focus;
    const all = bounds(lines.filter((box) => box[0] === page).concat([focus]));
    const [room, height] = [scroller.clientWidth, scroller.clientHeight];
    const readable = READABLE_WIDTH / room;
    const fitted = room < SMALL_WIDTH ? Math.min(1 / (all.width + MARGINS), readable) : 1;
    const scale = isClose ? Math.max(readable, fitted * 1.5) : Math.max(fitted, 1);
    zoomer.ariaPressed = String(isClose);
    pages.style.width = `${scale * 100}%`;
    const sheet = pages.querySelector(`[data-page="${page}"] .sheet`);
    const [across, down] = [sheet.offsetWidth, sheet.offsetHeight];
    const x = isClose ? bounds([focus]).x : all.x;
    const y = all.height * down < height * 0.8 ? all.y : (top + bottom) / 2;
    scroller.scrollTo(x * across - room / 2, sheet.offsetTop + y * down - height * 0.52);
  }

  const [first, last] = [Math.min(...numbers), Math.max(...numbers)];
  const wanted = Array.from({ length: last - first + 1 }, (_, n) => first + n);
  Promise.all(wanted.map(sheet)).then((sheets) => {
    fill(pages, further(first - 1, -1), sheets, further(last + 1, 1));
    new ResizeObserver(() => scroller.isConnected && zoom()).observe(holder);
  }, fail);
  return holder;
}

/** On a canvas, since an <img> could not send the access token. */
async function canvas(path, name) {
  const file = latest.path === path ? latest.file : await (await request(path)).blob();
  latest = { path, file };
  const picture = await createImageBitmap(file);
  const element = el("canvas", { role: "img", "aria-label": name });
  element.style.aspectRatio = picture.width / picture.height;
  // A browser loses thin strokes when it shrinks a canvas to less than half.
  const paint = () => {
    const scale = Math.min((2 * devicePixelRatio * element.clientWidth) / picture.width, 1);
    Object.assign(element, { width: picture.width * scale, height: picture.height * scale });
    const context = Object.assign(element.getContext("2d"), { imageSmoothingQuality: "high" });
    context.drawImage(picture, 0, 0, element.width, element.height);
  };
  new ResizeObserver(paint).observe(element);
  return element;
}

const boxAs =
  (name) =>
  ([, left, top, right, bottom]) => {
    const element = el(name);
    const edges = [top, 1 - right, 1 - bottom, left];
    element.style.inset = edges.map((share) => `${share * 100}%`).join(" ");
    return element;
  };

/** The middle and the size of the rectangle around some boxes. */
function bounds(boxes) {
  const edge = (most, at) => most(...boxes.map((box) => box[at]));
  const [left, top] = [edge(Math.min, 1), edge(Math.min, 2)];
  const [width, height] = [edge(Math.max, 3) - left, edge(Math.max, 4) - top];
  return { x: left + width / 2, y: top + height / 2, width, height };
}
