"""Splits by night, metrics, the training loop and model files."""
