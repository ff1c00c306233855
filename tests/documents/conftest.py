import pytest


@pytest.fixture
def coarse_ocr(monkeypatch):
    """For a `SCAN`, which has no words to find at any resolution."""
    monkeypatch.setattr("documents.pdf.ocr.LONGEST_SIDE", 800)
