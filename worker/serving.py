"""The web server."""

from importlib import import_module

import waitress
from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.db import Error as DatabaseError
from django.db import connection
from django.http import parse_cookie
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser, ParsingError

from classifier.readers.limits import MAX_FILE_BYTES
from webapp.accounts.models import Token, digest
from webapp.wsgi import application

MAX_ANONYMOUS_BODY_BYTES = 4 << 20


class BodyLimitParser(HTTPRequestParser):
    """Refuses a large request body unless its sender is signed in or has a token.

    Waitress saves a whole body before Django sees it, so a stranger could otherwise fill the disk.
    """

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        large = self.chunked or self.content_length > MAX_ANONYMOUS_BODY_BYTES
        if large and not _is_known(self.headers):
            raise ParsingError("Sign in, or give a valid token, to send this much")


def _is_known(headers: dict[str, str]) -> bool:
    key = parse_cookie(headers.get("COOKIE", "")).get(settings.SESSION_COOKIE_NAME)
    secret = headers.get("AUTHORIZATION", "").rpartition(" ")[2]
    try:
        session = import_module(settings.SESSION_ENGINE).SessionStore(key)
        return SESSION_KEY in session or Token.objects.filter(sha256=digest(secret)).exists()
    except DatabaseError:
        connection.close()
        return True  # Django then answers that the request should be sent again.


def serve(host: str, port: int) -> None:
    HTTPChannel.parser_class = BodyLimitParser
    # Behind a proxy, trust that one proxy to report the visitor's address and scheme.
    proxy = {"trusted_proxy": "*", "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"}
    waitress.serve(
        application,
        host=host,
        port=port,
        threads=8,
        connection_limit=500,
        asyncore_use_poll=True,
        max_request_body_size=MAX_FILE_BYTES + 1,
        **(proxy if settings.PUBLIC_URL else {}),
    )
