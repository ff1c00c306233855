import io
import sys
from contextlib import closing

import pytest

from documents.formats import EXTENSIONS
from documents.workers import WorkerPool
from models.errors import UnreadableError
from tests.documents.pdf_samples import drawn, grid, lines, picture, scanned
from tests.documents.samples import read, texts
from tests.documents.worker_calls import ocr_threads

LEASE = drawn(
    lines(
        90,
        "The rent of the barn is 640 crowns a year, and it is paid to the",
        "owner in two halves.",
    )
    + grid(150, [50, 200, 300], "Month|Rent|Water", "March|320|18", "October|320|25")
)


@pytest.fixture
def without_ocr(monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)


@pytest.fixture
def with_ocr():
    pytest.importorskip("rapidocr", reason="needs the ocr extra")


def assert_is_the_lease(document):
    prose, table = document.passages[:2]
    assert prose.text.startswith("The rent of the barn is 640 crowns") and "the owner" in prose.text
    assert table.table.rows == [["March", "320", "18"], ["October", "320", "25"]]
    assert prose.ocr and table.ocr and not document.unread
    assert prose.boxes[0].box[:3] == pytest.approx((1, 50 / 612, 81 / 792), abs=0.01)


def test_a_scan_is_read_and_marked(with_ocr):
    assert_is_the_lease(read(scanned(picture(LEASE), "Copy 7"), "a.pdf"))


def test_a_photograph_is_turned_as_its_camera_says(with_ocr):
    image, buffer = picture(LEASE).rotate(91, expand=True, fillcolor="white"), io.BytesIO()
    exif = image.getexif()
    exif[0x0112] = 6
    image.save(buffer, "JPEG", exif=exif)
    assert texts(read(buffer.getvalue(), "a.JPG"))[1].endswith("October | 320 | 25")


@pytest.mark.parametrize("angle", [90, 180])
def test_a_page_that_was_scanned_turned(with_ocr, angle):
    image, buffer = picture(LEASE).crop((0, 100, 800, 420)).rotate(angle, expand=True), io.BytesIO()
    image.save(buffer, "PNG")
    prose, table = read(buffer.getvalue(), "a.png").passages
    assert prose.text.endswith("to the owner in two halves.") and table.kind == "table"
    assert prose.boxes[0].box.bottom > (0.8 if angle == 90 else 0.7)


def test_a_worker_recognises_in_one_thread(with_ocr):
    with closing(WorkerPool(1)) as pool:
        assert pool.submit(ocr_threads).result() == (1, 1)


def test_a_damaged_picture_is_refused(with_ocr):
    with pytest.raises(UnreadableError, match="corrupt"):
        read(b"\x89PNG\r\n\x1a\n and no more", "a.png")


def test_without_the_extra_a_scan_names_it(without_ocr):
    with pytest.raises(UnreadableError, match=r'scanned.*pip install ".\[ocr\]"'):
        read(scanned(picture(LEASE)), "a.pdf")
    with pytest.raises(UnreadableError, match=r'picture.*pip install ".\[ocr\]"'):
        read(b"\x89PNG\r\n\x1a\n", "a.png")
    assert not EXTENSIONS[".png"].is_installed()


def test_a_typed_stamp_does_not_hide_a_scan(without_ocr):
    document = read(scanned(picture(LEASE), "Filed by the clerk"), "a.pdf")
    assert texts(document) == ["Filed by the clerk"]
    assert document.unread[0].startswith("page 1: scanned")


def test_a_blank_page_is_no_scan(without_ocr):
    assert read(drawn(lines(90, "Words."), "", "1 g 0 0 612 792 re f"), "a.pdf").unread == []
    with pytest.raises(UnreadableError, match=r"^no text$"):
        read(scanned(picture(drawn(""))), "a.pdf")
