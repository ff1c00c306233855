// CSS opens a citation's card. This marks the deciding words in it, places it, and lets Escape
// close it. The listeners are on the document, so a report added later needs no set-up.
(() => {
  const NARROW = 640;
  const MARGIN = 12;
  const citeOf = (event) => event.target.closest?.(".report .cite");
  const openCites = () => document.querySelectorAll(".report .cite:is(:hover, :focus-within)");

  function place(cite) {
    const card = cite.querySelector(".evidence");
    const width = document.documentElement.clientWidth;
    card.classList.toggle("placed", width > NARROW);
    const marker = cite.querySelector(".marker").getBoundingClientRect();
    const above = marker.top - MARGIN;
    const below = innerHeight - marker.bottom - MARGIN;
    const goesBelow = below >= Math.min(card.scrollHeight, above);
    card.style.setProperty("--room", `${goesBelow ? below : above}px`);
    // It touches the marker, so the pointer can cross to its link.
    const top = goesBelow ? marker.bottom - 1 : marker.top - card.offsetHeight + 1;
    const left = Math.min(marker.left - card.offsetWidth / 2, width - card.offsetWidth - MARGIN);
    card.style.setProperty("--top", `${top}px`);
    card.style.setProperty("--left", `${Math.max(left, MARGIN)}px`);
  }

  // data-marks has the places, in code points, at which marking starts and ends by turns.
  function markWords(passage) {
    const letters = [...passage.textContent];
    const edges = [0, ...passage.dataset.marks.split(" ").map(Number)];
    const parts = edges.map((edge, n) => {
      const textContent = letters.slice(edge, edges[n + 1]).join("");
      return n % 2 ? Object.assign(document.createElement("mark"), { textContent }) : textContent;
    });
    passage.replaceChildren(...parts);
    delete passage.dataset.marks;
  }

  function open(cite) {
    const card = cite.querySelector(".evidence");
    card.querySelectorAll("[data-marks]").forEach(markWords);
    cite.classList.remove("dismissed");
    place(cite);
    const mark = card.querySelector("mark");
    if (mark && mark.offsetTop + mark.offsetHeight > card.clientHeight) {
      card.scrollTop = mark.offsetTop - card.clientHeight / 3;
    }
  }

  for (const type of ["mouseover", "focusin"]) {
    document.addEventListener(type, (event) => {
      const cite = citeOf(event);
      if (cite && !cite.contains(event.relatedTarget)) open(cite);
    });
  }
  document.addEventListener("click", (event) => {
    const cite = citeOf(event);
    if (!cite || !event.target.matches(".marker")) return;
    event.preventDefault();
    event.target.focus(); // Safari does not focus a link that is tapped
    open(cite);
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    for (const cite of openCites()) {
      if (cite.matches(":focus-within")) cite.querySelector(".marker").focus();
      cite.classList.add("dismissed");
    }
  });
  for (const type of ["scroll", "resize"]) {
    addEventListener(type, () => openCites().forEach(place), { passive: true });
  }
})();
