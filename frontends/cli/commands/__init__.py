"""One module per command, each light to import, with `add_arguments(parser)` and `run(args)`."""
