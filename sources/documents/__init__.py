"""Files and pages, read into passages and indexed."""
