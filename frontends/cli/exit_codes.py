"""Exit codes that more than one module gives."""

EXIT_INTERRUPTED = 130
