"""Small tools that the rest of the science uses."""
