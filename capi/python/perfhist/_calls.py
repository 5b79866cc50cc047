"""Calls into the library: checked arguments on the way in, and exceptions on the way out."""
from __future__ import annotations

import ctypes
import functools
import operator
import os
from collections.abc import Iterable
from typing import Any, NamedTuple, NoReturn, Optional, TypeVar, Union

from . import _errors, _native, _raw as raw

Path = Union[str, "os.PathLike[str]", "os.PathLike[bytes]"]
_Self = TypeVar("_Self", bound="Resource")

_ERRORS = {raw.PH_ERR_INVALID: _errors.InvalidError, raw.PH_ERR_NOMEM: _errors.NoMemoryError,
           raw.PH_ERR_UNSUPPORTED: _errors.UnsupportedError, raw.PH_ERR_IO: _errors.FileError,
           raw.PH_ERR_FORMAT: _errors.FormatError, raw.PH_ERR_TRUNCATED: _errors.TruncatedError,
           raw.PH_ERR_LIMIT: _errors.LimitError, raw.PH_ERR_OVERFLOW: _errors.TotalOverflowError,
           raw.PH_ERR_NOT_KEPT: _errors.NotKeptError}
_INTEGERS = {ctypes.c_int32, ctypes.c_uint32, ctypes.c_int64, ctypes.c_uint64}


class Borrowed(NamedTuple):
    """A pointer that is good for as long as its owner lives."""
    owner: _native.Handle
    address: Optional[int]


def decode(text: bytes) -> str:
    return text.decode(errors="surrogateescape")


def encode_path(path: Optional[Path]) -> Optional[bytes]:
    return None if path is None else os.fsencode(path)


def to_c(kind: Any, value: Any, name: str) -> Any:
    """Raises where ctypes would wrap an integer, cut a text, or take an integer for a text's address."""
    if kind in _INTEGERS:
        value = operator.index(value)
        if kind(value).value != value:
            raise OverflowError(f"{name} is out of range: {value}")
    elif kind is ctypes.c_char_p:
        if isinstance(value, str):
            value = value.encode(errors="surrogateescape")
        elif not isinstance(value, bytes):
            raise TypeError(f"{name} must be a str, not {type(value).__name__}")
        if b"\0" in value:
            raise _errors.InvalidError(f"{name} has a NUL in it: {value!r}")
    elif isinstance(value, ctypes.Structure):
        return ctypes.pointer(value)
    elif isinstance(value, Borrowed):
        return value.address
    elif isinstance(value, int) and hasattr(kind, "_argtypes_"):  # The address of a callback.
        return kind(value)
    return value


@functools.cache
def _members(struct: Any) -> dict[str, Any]:
    return dict(struct._fields_)


def make(struct: Any, /, **members: Any) -> Any:
    """A struct that keeps what it points to alive, but for handles. A member that is None stays zero."""
    made, kinds = struct(ctypes.sizeof(struct)), _members(struct)
    for name, value in members.items():
        if value is not None:
            setattr(made, name, to_c(kinds[name], value, name))
    return made


def array(kind: Any, values: Iterable[Any], name: str = "") -> Any:
    """Structs are taken as they are. Other values are checked, under that name."""
    values = [to_c(kind, value, name) for value in values] if name else list(values)
    return (kind * len(values))(*values)


def several(values: Any) -> list[Any]:
    """For an option that takes one value, or any iterable of them."""
    is_one = isinstance(values, (str, bytes, range)) or not isinstance(values, Iterable)
    return [] if values is None else [values] if is_one else list(values)


def texts(values: Any, name: str) -> Any:
    """A list that ends in NULL, or None for an empty one."""
    encoded = [to_c(ctypes.c_char_p, value, name) for value in several(values)]
    return array(ctypes.c_char_p, [*encoded, None]) if encoded else None


def constant(prefix: str, word: str) -> int:
    """The value of an enum, from the end of its name in lower case."""
    known = _constants(prefix)
    if word not in known:
        raise _errors.InvalidError(f"{word!r} is not one of: {', '.join(known)}")
    return known[word]


def word_of(prefix: str, value: int) -> str:
    return next((word for word, known in _constants(prefix).items() if known == value), "unknown")


@functools.cache
def _constants(prefix: str) -> dict[str, int]:
    return {name[len(prefix):].lower(): value for name, value in vars(raw).items() if name.startswith(prefix)}


def flags(prefix: str, **wanted: object) -> int:
    return sum(constant(prefix, word) for word, is_wanted in wanted.items() if is_wanted)


def not_zero(**options: Optional[int]) -> dict[str, Optional[int]]:
    """For the members whose 0 the library would take for their default."""
    for name, value in options.items():
        if value == 0:
            raise _errors.InvalidError(f"{name} cannot be 0; None is the default")
    return options


def call(function: Any, *arguments: Any, lock: Iterable[Borrowed] = ()) -> int:
    """`lock` has the evlists and runs that the call uses. A snapshot is only read, and needs none."""
    converted = tuple(value if value is None and kind not in _INTEGERS else to_c(kind, value, "an argument")
                      for kind, value in zip(function.argtypes, arguments))
    result: int = _native.call(function, converted, tuple(sorted({used.owner for used in lock}, key=id)))
    if result < 0:
        raise _ERRORS.get(result, _errors.Error)(raw.ph_last_error().decode(errors="backslashreplace"))
    return result


def get(function: Any, handle: Borrowed, *arguments: Any, lock: Iterable[Borrowed] = ()) -> Any:
    """Returns what the function stores through its last parameter. A struct keeps alive the owner of its texts."""
    kind = function.argtypes[-1]._type_
    is_struct = issubclass(kind, ctypes.Structure)
    result = make(kind) if is_struct else kind()
    result._owner = handle.owner
    call(function, handle, *arguments, ctypes.byref(result), lock=lock)
    return result if is_struct else result.value


def create(function: Any, delete: Any, *arguments: Any, lock: Iterable[Borrowed] = ()) -> Borrowed:
    """The library stores the pointer straight in its owner, so that no exception can leak it."""
    owner = _native.Handle(ctypes.cast(delete, ctypes.c_void_p).value or 0)
    slot = ctypes.c_void_p.from_address(owner.slot)
    call(function, *arguments, ctypes.byref(slot), lock=lock)
    return Borrowed(owner, slot.value)


class Resource:
    """Holds a handle until it is closed or collected. A call that is under way keeps the handle until it ends."""

    def __init__(self, handle: Borrowed) -> None:
        self._held, self._address = [handle.owner], handle.address

    @property
    def _handle(self) -> Borrowed:
        try:
            return Borrowed(self._held[0], self._address)
        except IndexError:
            raise _errors.ClosedError(f"the {type(self).__name__} is closed") from None

    def _twin(self: _Self) -> _Self:
        """The same, but it stays open when this one is closed."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _held=[self._handle.owner])
        return twin

    def close(self) -> None:
        """Frees its memory. What was made from it stays good."""
        self._held.clear()

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"{type(self).__name__} objects cannot be copied or pickled")


def handle_of(resource: Any, kind: type[Any]) -> Borrowed:
    """For an argument. In C, a handle of another kind would crash."""
    if not isinstance(resource, kind):
        raise TypeError(f"expected {kind.__name__}, not {type(resource).__name__}")
    handle: Borrowed = resource._handle
    return handle
