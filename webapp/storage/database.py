"""What Django's ORM has no quick or portable way to ask."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from django.db import connection, models


def update_rows(
    model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[object]]
) -> None:
    """Each row is plain values for those columns, then its id. `bulk_update` is 50 times slower."""
    quote = connection.ops.quote_name
    settings = ", ".join(f"{quote(column)} = %s" for column in columns)
    with connection.cursor() as cursor:
        statement = f"UPDATE {quote(model._meta.db_table)} SET {settings} WHERE id = %s"
        cursor.executemany(statement, list(rows))  # type: ignore[arg-type]


@contextmanager
def frozen_view() -> Iterator[None]:
    """Every read inside sees the same moment. Unlike `atomic` on SQLite, it holds up no writer."""
    if connection.in_atomic_block:
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute("BEGIN")
        if connection.vendor == "postgresql":
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")  # it locks no rows
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")
