"""Sending a file for the browser to save."""

import io
from typing import IO

from django.http import FileResponse


def download(contents: IO[bytes] | bytes, name: str) -> FileResponse:
    stream = io.BytesIO(contents) if isinstance(contents, bytes) else contents
    return FileResponse(stream, as_attachment=True, filename=name)
