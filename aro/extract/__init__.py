"""Takes data out of documents: metadata, main content, tables, forms and feeds."""
