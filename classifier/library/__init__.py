"""`classifier.analyze` and the nights that it returns, for notebooks and scripts."""
