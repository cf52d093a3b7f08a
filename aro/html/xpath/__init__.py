"""XPath 1.0 on Lexbor's tree.

A library's engine would need a second tree of its own, and could not be stopped on a hostile page.
"""
