"""Rows of cells, and the tables in them: of CSV files, sheets and documents alike."""
