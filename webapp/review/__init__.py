"""People's labels: giving them, undoing them, choosing frames for them, and their tables."""
