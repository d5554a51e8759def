"""Measuring a camera's geometry, its clock and the cloud above it from the stars in its frames."""
