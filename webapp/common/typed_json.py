"""Keeping dataclasses in JSON columns."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

Value = TypeVar("Value")

_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)  # making one takes a while


def to_json(value: object) -> Any:
    return None if value is None else _adapter(type(value)).dump_python(value, mode="json")


def from_json(kind: type[Value], stored: object) -> Value:
    value: Value = _adapter(kind).validate_python(stored)
    return value
