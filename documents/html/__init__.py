"""HTML: a page is parsed, its main text found, and that walked into blocks."""
