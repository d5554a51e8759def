"""One module for each kind of job.

A step does its slow work outside any transaction, and returns a function that saves the results.
That function runs in the transaction that marks the job done, or not at all.
"""

from collections.abc import Callable

Save = Callable[[], None]
