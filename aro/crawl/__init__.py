"""Takes pages from the frontier, fetches them, and commits what their handlers did."""
