"""PDF files from three producers: drawn by hand, typeset by Typst, and printed by Chromium."""

import io
import subprocess

import pytest

from documents.blocks import Table
from documents.options import ReadingOptions
from documents.reading import raw_file, read_content, tidied
from documents.tidying import Tidier
from tests.servers.chromium import find_chromium

FONTS = b"/F << /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>"
FONTS += b" /B << /Subtype /Type1 /BaseFont /Helvetica-Bold /Encoding /WinAnsiEncoding >>"
FONTS += b" /C << /Subtype /Type1 /BaseFont /Courier >>"


def at(x, y, text, size=10, font="F"):
    """Words whose baseline begins at so many points from the top left corner."""
    shown = text.encode("cp1252").hex()
    return f"BT /{font} {size} Tf {x} {792 - y} Td <{shown}> Tj ET "


def lines(y, *texts, x=50, **style):
    return "".join(at(x, y + 12 * number, text, **style) for number, text in enumerate(texts))


def grid(y, places, *rows, **style):
    """Each row is its cells, divided by "|"."""
    return "".join(
        at(x, y + 13 * number, cell, **style)
        for number, row in enumerate(rows)
        for x, cell in zip(places, row.split("|"), strict=False)
        if cell
    )


def drawn(*pages, page=b"", catalog=b"", info=b"", extra=b"null"):
    """`page` goes into the dictionary of every page. `extra` is object 4."""
    kids = b" ".join(b"%d 0 R" % (5 + 2 * index) for index in range(len(pages)))
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R %s >>" % catalog,
        b"<< /Type /Pages /Kids [%s] /Count %d >>" % (kids, len(pages)),
        b"<< %s >>" % info,
        extra,
    ]
    for stream in pages:
        objects += [
            b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents %d 0 R %s"
            b" /Resources << /Font << %s >> >> >>" % (len(objects) + 2, page, FONTS),
            b"<< /Length %d >>\nstream\n%s\nendstream" % (len(stream), stream.encode()),
        ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % each for each in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer\n<< /Root 1 0 R /Info 3 0 R >>\n%%EOF\n"


def typeset(source):
    return pytest.importorskip("typst", reason="needs the pdf extra").compile(source.encode())


def printed(html, folder):
    chromium = find_chromium()
    page, output = folder / "page.html", folder / "page.pdf"
    page.write_text(f"<meta charset=utf-8>{html}", encoding="utf-8")
    flags = [
        "--headless",
        "--no-sandbox",
        "--no-pdf-header-footer",
        "--host-resolver-rules=MAP * ~NOTFOUND",
    ]
    places = [f"--user-data-dir={folder / 'profile'}", f"--print-to-pdf={output}", page.as_uri()]
    subprocess.run([chromium, *flags, *places], check=True, capture_output=True, timeout=120)
    return output.read_bytes()


def picture(data):
    """The first page, as a scanner would see it."""
    import pypdfium2

    pytest.importorskip("PIL", reason="needs the ocr extra")
    return pypdfium2.PdfDocument(data)[0].render(2).to_pil()


def scanned(image, stamp=""):
    """A file that shows the picture, with `stamp` typed onto it."""
    import pypdfium2

    pdf = pypdfium2.PdfDocument(drawn(at(50, 770, stamp) if stamp else ""))
    scan, page, buffer = pypdfium2.PdfImage.new(pdf), pdf[0], io.BytesIO()
    scan.set_bitmap(pypdfium2.PdfBitmap.from_pil(image))
    scan.set_matrix(pypdfium2.PdfMatrix().scale(612, 792))
    page.insert_obj(scan)
    page.gen_content()
    pdf.save(buffer)
    return buffer.getvalue()


def blocks_of(data, *kinds):
    file = raw_file(data, "file:///a.pdf", ReadingOptions())
    return [b for b in tidied(read_content(file), Tidier({})).blocks if isinstance(b, kinds)]


def tables_of(data):
    """Each table as its caption, its columns' names and its rows, with "|" between cells."""
    return [
        [table.caption, *map("|".join, [table.columns, *table.rows])]
        for table in blocks_of(data, Table)
    ]
