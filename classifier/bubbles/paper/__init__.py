"""The bubble paper's experiment, on any labelled frames."""
