"""Reads the data in a page's scripts. Nothing is run."""
