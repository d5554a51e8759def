"""Recognizing errors that come from the machine, and not from a job or a request."""

from botocore.exceptions import ClientError, HTTPClientError
from botocore.exceptions import ConnectionError as StorageConnectionError
from django.db import InterfaceError, OperationalError

from classifier.readers.limits import is_machine_fault

CONNECTION_ERRORS = (OperationalError, InterfaceError, StorageConnectionError, HTTPClientError)


def is_outage(error: BaseException) -> bool:
    """Return whether the error means a full disk, or an unreachable database or bucket.

    The same work may then succeed later.
    """
    if isinstance(error, ClientError):
        return bool(error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0) >= 500)
    return isinstance(error, CONNECTION_ERRORS) or is_machine_fault(error)
