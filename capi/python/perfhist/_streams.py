"""The hottest whole paths of an event."""
from __future__ import annotations

from dataclasses import dataclass

from . import _raw as raw
from ._calls import Borrowed, call, get
from ._diff import Change, changes
from ._records import Figure, record
from ._samples import Frame, get_frames
from ._table import Table


@dataclass(frozen=True)
class Stream:
    """One whole path, whichever threads ran it."""
    frames: tuple[Frame, ...]  # Leaf first.
    count: Figure
    period: Figure
    share: float
    cycles: int  # Of a branch history.


class Streams(Table[Stream]):
    """Hottest first."""

    def __init__(self, handle: Borrowed) -> None:
        info = get(raw.ph_evsel_streams__info, handle)
        super().__init__(handle, call(raw.ph_evsel_streams__nr_streams, handle), info.scale)
        self.nr_paths: int = info.nr_paths  # All distinct paths, of which these are the hottest.

    def _read(self, indices: range) -> list[Stream]:
        handle = self._handle
        structs = ((index, get(raw.ph_evsel_streams__stream, handle, index)) for index in indices)
        return [record(Stream, stream, self._scale,
                       frames=get_frames(raw.ph_evsel_streams__frame, handle, index, size=stream.nr_frames))
                for index, stream in structs]

    def diff(self, baseline: Streams) -> list[Change[Stream]]:
        """Pairs equal paths. One that is not among a side's hottest still has its true period and share there."""
        return changes(raw.ph_evsel_streams__create_diff, baseline, self)
