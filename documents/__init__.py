"""Bytes to blocks to passages, with one reader for each format."""
