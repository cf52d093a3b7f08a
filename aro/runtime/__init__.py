"""Walks the syntax tree. Each node is bound once, as a closure; no concrete verb is known here."""
