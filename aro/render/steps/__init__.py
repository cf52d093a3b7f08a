"""Drives a page in Chromium by a script's steps: typing, clicking, scrolling and waiting."""
