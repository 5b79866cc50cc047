"""Pairs the items of two snapshots."""
from __future__ import annotations

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Generic, Optional, TypeVar

from . import _raw as raw
from ._calls import Borrowed, array, create, get, handle_of
from ._records import Figure, figure
from ._table import Table

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Change(Generic[_Item]):
    """A stream or block on both sides. A side has None if the item is not in its snapshot."""
    baseline: Optional[_Item]
    new: Optional[_Item]
    baseline_period: Figure
    period: Figure
    baseline_share: float
    share: float
    result: Optional[float]  # The change of a stream's share, or of a block's average cycles.


def create_diff(function: Any, baseline: Table[_Item], new: Table[_Item], *options: Any) -> tuple[Borrowed, int]:
    """The diff, and its size."""
    sides = handle_of(baseline, type(new)), new._handle
    addresses = array(ctypes.c_void_p, (side.address for side in sides))
    diff = create(function, raw.ph_diff__delete, addresses, len(sides), *options)
    return diff, get(raw.ph_diff__info, diff).nr_entries


def read_changes(diff: Borrowed, indices: range, baseline: Table[_Item], new: Table[_Item]) -> Iterator[Change[_Item]]:
    for index in indices:
        before, after = (get(raw.ph_diff__value, diff, index, side) for side in (0, 1))
        yield Change(None if before.index == raw.PH_NONE else baseline[before.index],
                     None if after.index == raw.PH_NONE else new[after.index],
                     figure(before.period, baseline._scale), figure(after.period, new._scale), before.share,
                     after.share, after.exact_result if after.flags & raw.PH_DIFF_VALUE_HAS_RESULT else None)


def changes(function: Any, baseline: Table[_Item], new: Table[_Item]) -> list[Change[_Item]]:
    diff, size = create_diff(function, baseline, new)
    return list(read_changes(diff, range(size), baseline, new))
