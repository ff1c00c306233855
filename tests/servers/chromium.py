"""Where Chromium is, for the tests and benchmarks that start it."""

import shutil

import pytest


def find_chromium():
    """The headless shell if there is one, since it opens a tab in a fraction of the time."""
    found = map(shutil.which, ("chromium-headless-shell", "chromium", "chromium-browser"))
    return next(filter(None, found), None) or pytest.skip("needs Chromium on PATH")
