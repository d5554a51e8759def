"""The registry of model versions, and the runs that make them."""
