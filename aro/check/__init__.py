"""Finds a program's mistakes without running it, and learns what the runner must know beforehand."""

from aro.check.analysis import Analysis
from aro.check.program import check

__all__ = ["Analysis", "check"]
