"""Receiving files and sorting their frames into nights."""
