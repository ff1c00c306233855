"""PDF files and scans: words and rules on a page, then lines, then blocks."""
