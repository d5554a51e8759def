"""The sky in a picture: its disc, the lens, contrast, and the Sun and Moon."""
