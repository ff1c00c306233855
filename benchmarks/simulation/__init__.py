"""A simulated model, search engine and web, and the means to measure a program against them."""
