"""Cycles by basic block, from branch stacks."""
from __future__ import annotations

from dataclasses import dataclass
from typing import Optional

from . import _raw as raw
from ._calls import Borrowed, call, get, make
from ._diff import Change, changes
from ._records import Figure, record, share
from ._samples import Frame, from_frame
from ._table import Table


@dataclass(frozen=True)
class Block:
    """All runs that ended on one branch."""
    start: Optional[Frame]  # The lowest that is known.
    end: Frame
    count: Figure
    cycles: Figure
    share: float  # Of all cycles.
    average_cycles: float


class Blocks(Table[Block]):
    """Most cycles first."""

    def __init__(self, handle: Borrowed) -> None:
        info = get(raw.ph_block_hists__info, handle)
        super().__init__(handle, info.nr_blocks, info.scale)
        self._cycles = info.cycles

    def _read(self, indices: range) -> list[Block]:
        handle, blocks = self._handle, []
        for index in indices:
            block, start, end = get(raw.ph_block_hists__block, handle, index), make(raw.ph_frame), make(raw.ph_frame)
            call(raw.ph_block_hists__range, handle, index, start, end)
            blocks.append(record(Block, block, self._scale, end=from_frame(end),
                                 start=from_frame(start) if block.flags & raw.PH_BLOCK_HAS_START else None,
                                 share=share(block.cycles, self._cycles), average_cycles=block.exact_average_cycles))
        return blocks

    def diff(self, baseline: Blocks) -> list[Change[Block]]:
        """Pairs blocks by object, function and offset. A change's periods and shares are those of its function."""
        return changes(raw.ph_block_hists__create_diff, baseline, self)
