"""Word, PowerPoint, Excel and OpenDocument files, read from their XML."""
