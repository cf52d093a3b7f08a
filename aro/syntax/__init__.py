"""From a script's text to its syntax tree."""

from aro.syntax.parser import parse

__all__ = ["parse"]
