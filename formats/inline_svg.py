"""Matplotlib's SVG, fit to stand in a page that allows no inline style and has a dark mode."""

from lxml import etree

from formats.charts import COLOURS, INK, RULE

_CLASSES = {INK: "ink", RULE: "rule", "#ffffff": "paper"} | {
    colour: f"series-{number}" for number, colour in enumerate(COLOURS, 1)
}


def inline_svg(drawing: bytes, description: str) -> str:
    svg = etree.fromstring(drawing, etree.XMLParser(remove_comments=True, remove_blank_text=True))
    etree.strip_elements(svg, "{*}metadata", "{*}style")
    for element in svg.iter():
        rules = (rule.partition(":") for rule in str(element.attrib.pop("style", "")).split(";"))
        style = {name.strip(): value.strip() for name, _, value in rules if value}
        style.pop("font-family", None)  # the page's own has the reader's fonts
        element.attrib.update([*style.items()])
        painted = [each for each in ("fill", "stroke") if style.get(each) in _CLASSES]
        if painted:
            element.set("class", " ".join([_CLASSES[style[painted[0]]], *painted]))
        if etree.QName(element).localname == "g":
            element.attrib.pop("id", "")  # every chart has the same
    for size in ("width", "height"):
        del svg.attrib[size]
    svg.attrib.update({"role": "img", "aria-label": description})
    etree.cleanup_namespaces(svg)
    return etree.tostring(svg, encoding="unicode")
