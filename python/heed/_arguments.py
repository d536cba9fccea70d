"""Checks what a caller gives, and turns it into what the C++ library takes. `name` stands in the message."""

import json
import numbers
import os
import reprlib
from collections.abc import Callable, Iterable, Mapping, Set
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

if TYPE_CHECKING:

    class InputError(ValueError): ...
else:
    from heed._core import InputError

AnyPath = str | os.PathLike[str]
Settings = Mapping[str, Any]
T = TypeVar("T")


def refuse(name: str, wanted: str, value: object) -> NoReturn:
    raise InputError(f"{name} must be {wanted}, not the {type(value).__name__} {reprlib.repr(value)}")


def text(value: object, name: str) -> str:
    if not isinstance(value, str):
        refuse(name, "a str", value)
    if not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError as error:
            raise InputError(
                f"{name} has a lone surrogate at index {error.start}; decode its file with the right encoding"
            ) from None
    return value


def word(value: object, name: str) -> str:
    """Takes the name of something, where None means the default."""
    checked = "" if value is None else text(value, name)
    if "\0" in checked:
        refuse(name, "free of NUL", value)
    return checked


def path(value: object, name: str) -> str:
    if not isinstance(value, str | bytes | os.PathLike):
        refuse(name, "a path", value)
    try:
        encoded = os.fsencode(value)
    except (TypeError, UnicodeEncodeError):
        encoded = b""
    if not encoded or b"\0" in encoded:
        refuse(name, "a name that a file can have", value)
    return os.fsdecode(encoded)


def optional_path(value: object, name: str) -> str:
    return "" if value is None else path(value, name)


def each(values: object, name: str, check: Callable[[Any, str], T]) -> list[T]:
    # Iterating over these would give letters, keys, column names or an order of chance.
    misleads = isinstance(values, str | bytes | Mapping | Set) or getattr(values, "ndim", 1) != 1
    if misleads or not isinstance(values, Iterable):
        refuse(name, "a list", values)
    return [check(value, f"{name}[{index}]") for index, value in enumerate(values)]


def texts(values: object, name: str) -> list[str]:
    return each(values, name, text)


def paths(values: object, name: str) -> list[str]:
    """Takes one path too."""
    return [path(values, name)] if isinstance(values, str | os.PathLike) else each(values, name, path)


def members(values: object, name: str, check: Callable[[Any, str], T]) -> list[tuple[str, T]]:
    if values is None:
        return []
    if not isinstance(values, Mapping):
        refuse(name, "a dict", values)
    return [(word(key, f"a key of {name}"), check(value, f"{name}[{key!r}]")) for key, value in values.items()]


def whole(value: object, name: str, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or not least <= int(value) < 2**31:
        refuse(name, f"a whole number from {least} to {2**31 - 1}", value)
    return int(value)


def optional_whole(value: object, name: str) -> int | None:
    return None if value is None else whole(value, name)


def optional_number(value: Any, name: str) -> float | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not value < 1e30 or value <= -1e30:
        refuse(name, "a finite number", value)
    return float(value)


def flag(value: object, name: str) -> bool:
    if type(value).__name__ not in ("bool", "bool_"):
        refuse(name, "True or False", value)
    return bool(value)


def _plain(value: Any) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"it holds a {type(value).__name__}")


def as_json(value: object, name: str) -> str:
    try:
        return text(json.dumps(value, default=_plain, allow_nan=False, ensure_ascii=False), name)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{name} cannot be written as JSON: {error}") from None


def settings(values: object) -> list[str]:
    return [f"{key}={value}" for key, value in members(values, "settings", as_json)]


def config(value: object) -> tuple[str, str | None]:
    """Returns a file and None, or else a name for a dict and its JSON. A dict's paths start from the working folder."""
    if isinstance(value, Mapping):
        return "config", as_json(value, "config")
    if not isinstance(value, str | os.PathLike):
        refuse("config", "a path or a dict", value)
    return path(value, "config"), None
