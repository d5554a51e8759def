"""Stations, cameras, nights and frames, and the pages that show them."""
