"""A report as Markdown, HTML, PDF, DOCX, BibTeX, JSON or a bundle."""
