"""Run from a checkout: `python main.py "your question"`."""

from frontends.cli.app import main

if __name__ == "__main__":
    raise SystemExit(main())
