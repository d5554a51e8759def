"""The error for input that a person can mend."""


class InputError(ValueError):
    """Something that the user gave makes no sense. The message says what, and is shown as it is."""
