"""The prompt at which selectors, statements and expressions are tried on a page."""
