"""Recording to WARC files, and replaying from them."""
