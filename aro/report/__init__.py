"""A run as one self-contained HTML page."""

from aro.report.page import ReportData, write_report

__all__ = ["ReportData", "write_report"]
