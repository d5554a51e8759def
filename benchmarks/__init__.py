"""Measurements for the manual. `make bench` runs them all; each prints Markdown."""
