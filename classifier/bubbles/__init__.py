"""Equatorial plasma bubbles: 2DPCA with ranked components on a view of the frame."""
