"""Repeating the comparison of the aurora paper on any labelled frames."""
