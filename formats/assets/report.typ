// The report arrives as JSON, and a string is always shown as it is, never read as markup.
#let report = json(bytes(sys.inputs.report))
#let (accent, faint, rule, tint) = (rgb("1b5e9b"), rgb("5d646c"), rgb("dedad2"), rgb("f3f1ec"))
#let (bad, bad-tint) = (rgb("a8261b"), rgb("fdeae7"))
#let (warn, warn-tint) = (rgb("7a5200"), rgb("fdf3d9"))
#let start = if report.rtl { "right" } else { "left" }

#set document(title: report.title, date: datetime(..report.date))
#set text(font: report.fonts, size: 10pt, fill: rgb("1e2226"), lang: report.language)
#set text(dir: if report.rtl { rtl } else { ltr })
#set page(paper: "a4", margin: (x: 2.4cm, y: 2.4cm), footer: context align(
  center, text(8pt, faint, dir: ltr, counter(page).display("1 / 1", both: true)),
))
#set par(leading: 0.75em, spacing: 1.5em)
#show heading: set block(above: 1.7em, below: 0.9em)
#show heading: set text(11pt)
#show heading.where(level: 1): set text(21pt)
#show heading.where(level: 2): set text(13.5pt)
#show heading.where(level: 2): set block(width: 100%, inset: (bottom: 0.45em), stroke: (bottom: 0.5pt + rule))
// Any smaller, and a line that is all inline code would be read back as a listing.
#show raw: set text(1.14em)
// Left at the end of a line, a minus sign would pass for a dash.
#let with-signs(content) = {
  show regex("\\B-[$€£¥][\\d.,]*\\d"): box
  content
}
// A long word would run off the page, or into the next cell.
#let breakable(longest, body) = {
  show regex("[\\x21-\\x7e]{" + str(longest) + ",}"): word => word.text.clusters().chunks(4).map(array.join).join(box())
  body
}

#let span((content, style, target)) = {
  if style == "bold" { strong(content) }
  else if style == "italic" { emph(content) }
  else if style == "code" { raw(content) }
  else if style == "link" { link(target, text(accent, content)) }
  else if style == "citation" { link(label("source-" + target.split(" ").first()), box(text(0.85em, accent, content))) }
  else if style == "note" { text(0.85em, faint, content) }
  else if style == "mark" { box(fill: bad-tint, outset: (y: 2.5pt), inset: (x: 2pt), radius: 2pt, text(0.95em, bad, strong(content))) }
  else if style == "unjudged" { box(fill: warn-tint, outset: (y: 2.5pt), inset: (x: 2pt), radius: 2pt, text(0.95em, warn, content)) }
  else if style == "accepted" { highlight(fill: rgb("e4eef8"), extent: 1pt, text(accent, content)) }
  else { with-signs(content) }
}
#let line(spans) = spans.map(span).join(default: "")
#let quotation(body) = block(inset: ((start): 1em, y: 0.3em), stroke: ((start): 2pt + rule), body)

#let grid-of(rows, numeric) = {
  let width = rows.first().len()
  set text(if width > 5 { 7.5pt } else { 9pt })
  // Wordy columns get more room, though not so much that the others are crushed.
  let length(cell) = cell.map(span => span.first().len()).sum(default: 0)
  let shares = range(width).map(x => calc.sqrt(calc.clamp(calc.max(..rows.map(row => length(row.at(x)))), 6, 120)))
  let longest-word(x) = calc.max(5, int(75 * shares.at(x) / shares.sum()))
  table(
    columns: shares.map(share => share * 1fr),
    align: numeric.map(is-numeric => if is-numeric { right } else { auto }),
    inset: (x: if width > 5 { 3pt } else { 6pt }, y: 7pt),
    stroke: 0.4pt + rule, // with every line drawn, a reader of the PDF can tell the cells
    fill: (_, y) => if y == 0 { tint } else if rows.at(y).last().any(s => s.at(1) == "mark") { bad-tint },
    table.header(..rows.first().enumerate().map(((x, cell)) => breakable(longest-word(x), strong(line(cell))))),
    ..rows.slice(1).map(row => row.enumerate().map(((x, cell)) => breakable(longest-word(x), line(cell)))).join(),
  )
}

// Long lines are set smaller, so that few have to wrap.
#let listing(code) = {
  let longest = calc.max(..code.split("\n").map(line => line.clusters().len()), 1)
  show raw: set text(calc.clamp(720 / longest, 6.5, 8.5) * 1pt, dir: ltr)
  set par(leading: 0.6em)
  block(width: 100%, above: 0.9em, fill: tint, inset: 10pt, radius: 4pt, align(left, breakable(100, raw(code, block: true))))
}

// Only what would leave a large gap is split between pages.
#let kept-together(body) = layout(room => block(
  breakable: measure(body, width: room.width).height > 8cm, body,
))

#for part in report.parts {
  let body = breakable(60, line(part.spans))
  if part.kind == "heading" { heading(level: part.level, body) }
  else if part.kind == "table" { kept-together(grid-of(part.rows, part.numeric)) }
  else if part.kind == "code" { kept-together({ block(sticky: true, below: 0.6em, text(8.5pt, faint, body)); listing(part.code) }) }
  else if part.kind == "chart" {
    block(breakable: false, { image(bytes(part.svg), width: 100%, alt: part.alt); text(8.5pt, faint, body) })
  } else if part.kind == "working" { block(spacing: 0.85em, text(9pt, par(hanging-indent: 1.5em, body))) }
  else if part.kind == "bullet" { block(above: 1.1em, list(body)) }
  else if part.kind == "step" { block(above: 1.1em, enum(start: part.number, body)) }
  else if part.kind == "quote" { quotation(body) }
  else if part.kind == "passage" { pad(x: 1em, quotation(text(9pt, faint, body))) }
  else if part.kind == "note" {
    block(width: 100%, fill: warn-tint, inset: 9pt, radius: 4pt, text(9.5pt, warn, body))
  } else if part.kind == "source" {
    let entry = grid(columns: (2.4em, 1fr), text(faint, "[" + str(part.number) + "]"), body)
    [#block(spacing: 0.95em, text(9pt, entry))#label("source-" + str(part.number))]
  } else if part.kind == "account" {
    block(spacing: 0.75em, text(9pt, faint, if part.level > 1 { list(indent: 1em, body) } else { body }))
  } else { par(body) }
}
