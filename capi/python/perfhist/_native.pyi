"""The extension. It trusts its arguments, but for those of `Adder.add`."""
from collections.abc import Sequence
from typing import Any, Optional, TypeVar, Union

from ._samples import Context, ContextId, Frame, FrameId

_Row = TypeVar("_Row")

# The addresses of callbacks whose `ctx` is the id() of an object. Each calls that object's method of its own name.
# What the method raises stops the work, and `call` raises it.
WRITE: int  # write(data: bytes)
WARN: int  # warn(text: bytes)
PROGRESS: int  # progress(done: int, total: int)
RESOLVE: int  # resolve(address_of_frame: int)

class Handle:
    """Owns a handle of the library, and gives it to the C function at `destroy` when the last reference goes."""
    def __init__(self, destroy: int) -> None: ...
    @property
    def slot(self) -> int:
        """The address of its pointer, which starts as NULL."""

def call(function: Any, arguments: tuple[Any, ...], locked: tuple[Handle, ...]) -> Any:
    """Holds the handles' locks, in their order, for just the call. So a signal handler finds them free."""

class Adder:
    def _attach(self, held: list[Handle], evsel: int) -> None: ...
    def add(self, stack: Sequence[Union[str, Frame, FrameId]], *, count: int = 1,
            period: Optional[int] = None, time: int = 0, context: Union[Context, ContextId, None] = None) -> None:
        """Adds `count` samples of a stack, leaf first, of names and Frames or of interned frames.

        `period` is their total, by default `count`. `time` is in nanoseconds.
        """

def rows(hists: Handle, first: int, size: int, row_type: type[_Row], kinds: str, places: bytes) -> list[_Row]:
    """Reads entries as tuples. Each column has a letter in `kinds` and a uint32_t in `places`.

    The place is a key's index for t (text), l (label), n (number), s (symbol) and o (symbol and offset). It is an
    offset in ph_hist_value for f (scaled figure), i (integer) and % (share). d is the entry's level.
    """
