"""Why a step fails."""

from aro.errors import AroError


class CannotAct(AroError):
    """`failures.py` adds which step it was, and where."""
