"""Giving, undoing, importing and exporting people's labels, and choosing frames to review."""
