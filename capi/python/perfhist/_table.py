"""What hists, streams, blocks and diffs share: they are sequences that own a snapshot."""
from __future__ import annotations

import collections
import functools
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, Union, overload

from ._calls import Borrowed, Resource

_Item = TypeVar("_Item")
_ITEMS_AT_ONCE = 1024


class Row(tuple[Any, ...]):
    """A named tuple, whose fields are the columns of its table."""
    __slots__ = ()

    if TYPE_CHECKING:
        count: Any

        def __getattr__(self, column: str) -> Any: ...

    def __hash__(self) -> int:
        return hash(tuple(self))  # Newer tuples cache their hash, which the extension cannot set up.

    def __reduce__(self) -> tuple[Any, ...]:
        return make_row, (self._fields, tuple(self))


@functools.lru_cache(maxsize=256)
def row_type(columns: tuple[str, ...]) -> Any:
    """A name that is no identifier gets underscores, and so does one that has come before."""
    names: list[str] = []
    for column in columns:
        name = re.sub(r"\W", "_", column, flags=re.ASCII)
        while name in names:
            name += "_"
        names.append(name)
    fields: Any = collections.namedtuple
    return type("Row", (fields("Row", names), Row), {"__slots__": ()})


def make_row(columns: tuple[str, ...], cells: Sequence[Any]) -> Row:
    row: Row = row_type(columns)._make(cells)
    return row


class Table(Resource, Sequence[_Item]):
    """Items are read when they are asked for, so the top of a large table is cheap."""

    def __init__(self, handle: Borrowed, size: int, scale: int) -> None:
        super().__init__(handle)
        self._size, self._scale = size, scale

    def _read(self, indices: range) -> list[_Item]:
        """The indices are in the table, with a step of 1."""
        raise NotImplementedError

    def _index(self, index: int) -> int:
        try:
            return range(self._size)[index]
        except IndexError:
            raise IndexError(f"there is no index {index} among {self._size}") from None

    def __len__(self) -> int:
        return self._size

    @overload
    def __getitem__(self, index: int) -> _Item: ...

    @overload
    def __getitem__(self, index: slice) -> list[_Item]: ...

    def __getitem__(self, index: Union[int, slice]) -> Union[_Item, list[_Item]]:
        if not isinstance(index, slice):
            at = self._index(index)
            return self._read(range(at, at + 1))[0]
        indices = range(self._size)[index]
        return self._read(indices) if indices.step == 1 else [self[at] for at in indices]

    def __iter__(self) -> Iterator[_Item]:
        return itertools.chain.from_iterable(self[first:first + _ITEMS_AT_ONCE]
                                             for first in range(0, self._size, _ITEMS_AT_ONCE))

    def __repr__(self) -> str:
        return f"<perfhist.{type(self).__name__} of {self._size}>"
