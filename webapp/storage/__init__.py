"""Stored files, and the rules for when one may be removed."""
