"""An interpreter for declarative crawl scripts in the ARO language."""

__version__ = "0.1.0"
