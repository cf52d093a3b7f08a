"""Completes a page as a browser would show it: with Chromium, or with its frames and inline scripts."""
