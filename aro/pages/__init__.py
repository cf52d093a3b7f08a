"""Reading pages without a script: what `fetch`, `batch`, `browse` and `mcp` share."""
