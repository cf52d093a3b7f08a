"""Whole commands, timed side by side. Run `python -m benchmarks --help`."""
