"""Small files of each format, made on the spot."""

import io
import zipfile

from documents.reading import read_document

SCAN = object()
LOCK = b"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <%s> /U <%s> >> /ID [<00> <00>]" % (
    b"11" * 32,
    b"22" * 32,
)


def read(content, name, **options):
    data = content.encode() if isinstance(content, str) else content
    return read_document(data, name if "://" in name else f"file:///{name}", **options)


def texts(document):
    return [passage.text for passage in document.passages]


def pdf(pages, trailer=b"", bookmark=None):
    """Each page is its lines of text, or SCAN for one that is only drawn."""
    kids = b" ".join(b"%d 0 R" % (6 + 2 * index) for index in range(len(pages)))
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R %s >>" % (b"/Outlines 4 0 R" if bookmark else b""),
        b"<< /Type /Pages /Kids [%s] /Count %d >>" % (kids, len(pages)),
        b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
        b"<< /First 5 0 R /Last 5 0 R >>",
        b"<< /Title (%s) /Parent 4 0 R /Dest [6 0 R /Fit] >>" % (bookmark or "").encode(),
    ]
    for page in pages:
        stream = b"0 0 99 99 re f"
        if page is not SCAN:
            shown = b"".join(b"(%s) ' " % line.encode() for line in page.splitlines())
            stream = b"BT /F 10 Tf 12 TL 40 760 Td %s ET" % shown
        objects += [
            b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents %d 0 R"
            b" /Resources << /Font << /F 3 0 R >> >> >>" % (len(objects) + 2),
            b"<< /Length %d >>\nstream\n%s\nendstream" % (len(stream), stream),
        ]
    data, table = bytearray(b"%PDF-1.4\n"), b"0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    size = len(objects) + 1
    end = b"xref\n0 %d\n%strailer\n<< /Size %d /Root 1 0 R %s >>\nstartxref\n%d\n%%%%EOF\n"
    return bytes(data) + end % (size, table, size, trailer, len(data))


def saved(office_file):
    buffer = io.BytesIO()
    office_file.save(buffer)
    return buffer.getvalue()


def xlsx(**sheets):
    from openpyxl import Workbook

    workbook = Workbook()
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(workbook)


def zipped(name, data):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr(name, data)
    return buffer.getvalue()
