"""Office files from the XML that their programs write."""

import io
import zipfile

OOXML = "http://schemas.openxmlformats.org/"
NAMESPACES = " ".join(
    f'xmlns:{prefix}="{OOXML}{path}"'
    for prefix, path in {
        "w": "wordprocessingml/2006/main",
        "r": "officeDocument/2006/relationships",
        "m": "officeDocument/2006/math",
        "a": "drawingml/2006/main",
        "dgm": "drawingml/2006/diagram",
        "wp": "drawingml/2006/wordprocessingDrawing",
        "p": "presentationml/2006/main",
        "mc": "markup-compatibility/2006",
    }.items()
)
ODF = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in {
        "office": "office",
        "text": "text",
        "style": "style",
        "table": "table",
        "draw": "drawing",
    }.items()
)


def archive(parts):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as package:
        for name, data in parts.items():
            package.writestr(name, data)
    return buffer.getvalue()


def parts_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        return {name: package.read(name) for name in package.namelist()}


def strict(data):
    def renamed(xml):
        for name in (b"wordprocessingml", b"spreadsheetml", b"presentationml", b"drawingml"):
            xml = xml.replace(
                OOXML.encode() + name + b"/2006", b"http://purl.oclc.org/ooxml/" + name
            )
        old = OOXML.encode() + b"officeDocument/2006"
        return xml.replace(old, b"http://purl.oclc.org/ooxml/officeDocument")

    return archive({name: renamed(xml) for name, xml in parts_of(data).items()})


def linked(name, root, inner, related):
    """A part, and those that it refers to: each by its kind, which is also the relation's id."""
    folder, _, base = name.rpartition("/")
    relations = "".join(
        f'<Relationship Id="{kind}" Type="{OOXML}x/{kind.rstrip("2")}" Target="{kind}-{base}"/>'
        for kind in related
    )
    return {
        name: f"<{root} {NAMESPACES}>{inner}</{root.split()[0]}>",
        f"{folder}/_rels/{base}.rels": f"<Relationships>{relations}</Relationships>",
    } | {f"{folder}/{k}-{base}": f"<w:x {NAMESPACES}>{xml}</w:x>" for k, xml in related.items()}


def docx(body, **related):
    return archive(linked("word/document.xml", "w:document", f"<w:body>{body}</w:body>", related))


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs, settings=""):
    inner = "".join(each if each.startswith("<") else run(each) for each in runs)
    return f"<w:p><w:pPr>{settings}</w:pPr>{inner}</w:p>"


def pptx(*slides, **related):
    """A slide is its shapes, or those and the parts that it refers to."""
    parts, entries, relations = {}, "", ""
    for number, slide in enumerate(slides):
        shapes, own = (slide, {}) if isinstance(slide, str) else slide
        root = 'p:sld show="0"' if own.pop("hidden", False) else "p:sld"
        tree = f"<p:cSld><p:spTree>{shapes}</p:spTree></p:cSld>"
        parts |= linked(f"ppt/slide{number}.xml", root, tree, own)
        entries += f'<p:sldId r:id="s{number}"/>'
        relations += (
            f'<Relationship Id="s{number}" Type="x/slide" Target="/ppt/slide{number}.xml"/>'
        )
    listed = f"<p:sldIdLst>{entries}</p:sldIdLst>"
    parts |= linked("ppt/presentation.xml", "p:presentation", listed, related)
    name = "ppt/_rels/presentation.xml.rels"
    return archive(parts | {name: parts[name].replace(">", ">" + relations, 1)})


def shape(paragraphs, role="", about=""):
    if not paragraphs.startswith("<"):
        paragraphs = f"<a:p><a:r><a:t>{paragraphs}</a:t></a:r></a:p>"
    placeholder = f'<p:ph type="{role}"/>' * bool(role)
    return (
        f"<p:sp><p:nvSpPr><p:cNvPr {about}/><p:nvPr>{placeholder}</p:nvPr></p:nvSpPr>"
        f"<p:txBody>{paragraphs}</p:txBody></p:sp>"
    )


def odt(body, styles="", **parts):
    content = (
        f"<office:document-content {ODF}><office:automatic-styles>{styles}"
        f"</office:automatic-styles><office:body><office:text>{body}</office:text></office:body>"
        "</office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.text"
    return archive({"mimetype": kind, "content.xml": content} | parts)


def raw_xlsx(sheet, **related):
    """One sheet, from what stands inside its <worksheet>."""
    listed = '<sheets><sheet name="S" r:id="s"/></sheets>'
    parts = linked("xl/workbook.xml", "workbook", listed, related)
    name = "xl/_rels/workbook.xml.rels"
    relation = '><Relationship Id="s" Type="x/worksheet" Target="sheet.xml"/>'
    parts[name] = parts[name].replace(">", relation, 1)
    return archive(parts | {"xl/sheet.xml": f"<worksheet>{sheet}</worksheet>"})
