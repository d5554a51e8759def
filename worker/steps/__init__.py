"""What each kind of job does.

A step does its slow work outside any transaction, and returns a function that saves the results.
That function runs in the transaction that marks the job done, or not at all.
"""

from collections.abc import Callable

Save = Callable[[], None]


class HopelessError(Exception):
    """Another attempt would end the same way. The message is for whoever asked for the job."""


class NoLongerWantedError(Exception):
    """The job was cancelled, or another attempt has taken over."""
