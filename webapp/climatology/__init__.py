"""Rates over many nights, and frozen snapshots of them for papers."""
