"""Finds selectors: for `aro new`, for the summary of a suspect run, and for the REPL."""
