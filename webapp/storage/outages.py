"""Telling the machine's faults from those of a job or a request."""

from botocore.exceptions import ClientError, HTTPClientError
from botocore.exceptions import ConnectionError as StorageConnectionError
from django.db import InterfaceError, OperationalError

from classifier.readers.limits import is_machine_fault

AWAY = (OperationalError, InterfaceError, StorageConnectionError, HTTPClientError)


def is_outage(error: BaseException) -> bool:
    """A full disk, or a database or bucket that is away. The same work may succeed later."""
    if isinstance(error, ClientError):
        return bool(error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0) >= 500)
    return isinstance(error, AWAY) or is_machine_fault(error)
