"""The tables of the user's CSV and XLSX files, as a database to query."""
