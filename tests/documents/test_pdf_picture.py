import io

import pytest

from documents.options import ReadingOptions
from documents.pdf import picture
from documents.pdf.picture import LONGEST_SIDE, page_picture
from documents.pdf.word_boxes import WordBoxes
from documents.reading import read_document
from models.errors import UnreadableError
from tests.documents.pdf_samples import at, drawn

Image = pytest.importorskip("PIL.Image", reason="needs the serve extra")

BEFORE, WORD = "A little mill will fill ", "WAREHOUSE"
# One line, of which only WORD is red.
LINE = f"BT /F 12 Tf 120 600 Td ({BEFORE}) Tj 1 0 0 rg ({WORD}) Tj 0 g ( nine in all.) Tj ET"


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
@pytest.mark.parametrize("crop", [b"", b"/CropBox [100 400 450 700]"])
def test_a_word_is_boxed_where_the_picture_has_it(turn, crop):
    from PIL import ImageChops

    data = drawn(LINE, page=b"/Rotate %d %s" % (turn, crop))
    [passage] = read_document(data, "file:///a.pdf", ReadingOptions()).passages
    [box] = WordBoxes(data).of(passage, [(len(BEFORE), len(BEFORE + WORD))])
    image = Image.open(io.BytesIO(page_picture(data, 1)))
    red = ImageChops.subtract(*image.split()[:2]).getbbox()
    assert box[1:] == pytest.approx(
        [edge / side for edge, side in zip(red, image.size * 2, strict=True)], abs=0.012
    )


def test_a_passage_that_starts_within_a_line_has_only_its_end():
    data = drawn(LINE)
    [whole] = read_document(data, "file:///a.pdf", ReadingOptions()).passages
    text = whole.text[len(BEFORE) :]
    rest = whole.model_copy(
        update={"text": text, "boxes": [whole.boxes[0]._replace(end=len(text))]}
    )
    boxes = WordBoxes(data)
    assert boxes.of(rest, [(0, len(text))]) == boxes.of(whole, [(len(BEFORE), len(whole.text))])


def test_a_huge_page_makes_no_larger_picture():
    data = drawn(at(50, 50, "Plan")).replace(b"612 792", b"14400 3")
    assert Image.open(io.BytesIO(page_picture(data, 1))).size == (LONGEST_SIDE, 1)


def test_a_missing_page_and_an_endless_drawing_are_refused(monkeypatch):
    data = drawn("0 0 m 600 700 l S " * 500)
    with pytest.raises(UnreadableError, match="Page 2 is missing"):
        page_picture(data, 2)
    monkeypatch.setattr(picture, "_MOST_SECONDS", -1)
    with pytest.raises(UnreadableError, match="too intricate"):
        page_picture(data, 1)
