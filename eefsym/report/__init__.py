"""Results for people: terminal text, JSON, LaTeX, HTML, PDF and notebook cells."""

from eefsym.report.notebook import notebook_view

__all__ = ["notebook_view"]
