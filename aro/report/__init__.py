"""A run as one self-contained HTML page."""

from aro.report.page import Story, write_report

__all__ = ["Story", "write_report"]
