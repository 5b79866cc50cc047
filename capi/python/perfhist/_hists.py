"""perf's tables, and the diff of two."""
from __future__ import annotations

import ctypes
from collections.abc import Iterator
from typing import Literal, NamedTuple, Optional

from . import _native, _raw as raw
from ._callchain import Node, read_tree
from ._calls import Borrowed, array, constant, decode, flags, get, make, not_zero
from ._diff import create_diff, read_changes
from ._records import figure
from ._table import Row, Table, row_type

_KINDS = {raw.PH_KEY_TEXT: "t", raw.PH_KEY_SYMBOL: "s", raw.PH_KEY_OFFSET: "o"}


class _Column(NamedTuple):
    """See _native.rows."""
    name: str
    kind: str
    place: int = 0


def _key_columns(hists: Borrowed, nr_keys: int) -> Iterator[_Column]:
    for index in range(nr_keys):
        key = get(raw.ph_hists__sort_key, hists, index)
        name = decode(key.name)
        yield _Column(name, "l" if ":" in name else _KINDS.get(key.type, "n"), index)
        if key.type == raw.PH_KEY_THREAD:
            yield _Column(f"{name}_name", "t", index)


def _figure_columns(prefix: str) -> list[_Column]:
    count, period = (getattr(raw.ph_hist_value, prefix + name).offset for name in ("count", "period"))
    return [_Column(prefix + "count", "f", count), _Column(prefix + "period", "f", period),
            _Column(prefix + "share", "%", period)]


class Hists(Table[Row]):
    """An event's samples, grouped by sort keys, hottest first. `pandas.DataFrame(hists)` takes its rows.

    A row has its keys, and its own `count`, `period` and `share`, where 1 is all. `columns` names them all.
    """

    def __init__(self, handle: Borrowed, children: bool, hierarchy: bool, distributions: bool) -> None:
        info = get(raw.ph_hists__info, handle)
        super().__init__(handle, info.nr_entries, info.scale)
        self.total_count = figure(info.count, info.scale)  # These two include the hidden samples.
        self.total_period = figure(info.period, info.scale)
        self.visible_count = figure(info.visible_count, info.scale)
        self.visible_period = figure(info.visible_period, info.scale)
        self.unresolved_period = figure(info.unresolved_period, info.scale)
        self.unmapped_period = figure(info.unmapped_period, info.scale)

        columns = [_Column("level", "d")] * hierarchy + list(_key_columns(handle, info.nr_keys))
        self._nr_key_columns = len(columns)
        columns += _figure_columns("") + _figure_columns("children_") * children
        columns += [_Column(name, "i", getattr(raw.ph_hist_value, name).offset)
                    for name in ("min", "p50", "p99", "max") if distributions]
        self._row_type = row_type(tuple(column.name for column in columns))
        self._kinds = "".join(column.kind for column in columns)
        self._places = bytes(array(ctypes.c_uint32, (column.place for column in columns)))
        self.columns: tuple[str, ...] = self._row_type._fields

    def _read(self, indices: range) -> list[Row]:
        return _native.rows(self._handle.owner, indices.start, len(indices), self._row_type, self._kinds, self._places)

    def callchain(self, index: int, *, mode: Literal["graph", "fractal", "flat"] = "graph", min_percent: float = 0,
                  limit: Optional[int] = None, max_depth: Optional[int] = None) -> list[Node]:
        """The top nodes of a row's call tree, hottest first. The hists must have been made with `callchains`."""
        options = make(raw.ph_callchain_opts, mode=constant("PH_CALLCHAIN_", mode), min_percent=min_percent,
                       **not_zero(limit=limit, max_depth=max_depth))
        return read_tree(raw.ph_hists__create_callchain, self._handle, self._index(index), options, scale=self._scale)

    def diff(self, baseline: Hists, *, compute: Literal["delta_abs", "delta", "ratio", "wdiff"] = "delta_abs",
             baseline_weight: int = 1, weight: int = 1, baseline_only: bool = False) -> Diff:
        """Pairs its rows with the baseline's. For two builds or runs, make both hists with `View(by_name=True)`."""
        options = make(raw.ph_diff_opts, compute=constant("PH_DIFF_", compute), order=1,
                       flags=flags("PH_DIFF_FLAG_", baseline_only=baseline_only),
                       **not_zero(baseline_weight=baseline_weight, weight=weight))
        return Diff(*create_diff(raw.ph_hists__create_diff, baseline, self, options), baseline, self)


class Diff(Table[Row]):
    """A row has its keys, `baseline_period`, `period`, `baseline_share`, `share` and `result`, largest result first.

    If the hists have children, these figures include them. A ratio or wdiff is None where the baseline has no row.
    """

    def __init__(self, handle: Borrowed, size: int, baseline: Hists, new: Hists) -> None:
        super().__init__(handle, size, new._scale)
        self._sides = [baseline._twin(), new._twin()]  # They have the keys.
        self._baseline_scale, self._nr_key_columns = baseline._scale, new._nr_key_columns
        unpaired = get(raw.ph_diff__side, handle, 1)
        self.only_in_baseline: float = unpaired.only_in_baseline  # The shares that found no partner.
        self.only_in_new: float = unpaired.only_here
        self._row_type = row_type((*new.columns[:self._nr_key_columns], "baseline_period", "period", "baseline_share",
                                   "share", "result"))
        self.columns: tuple[str, ...] = self._row_type._fields

    def _read(self, indices: range) -> list[Row]:
        sides = self._sides
        return [self._row_type(*(change.new or change.baseline or ())[:self._nr_key_columns], change.baseline_period,
                               change.period, change.baseline_share, change.share, change.result)
                for change in read_changes(self._handle, indices, *sides)]

    def callchain(self, index: int, *, min_percent: float = 0, limit: Optional[int] = None,
                  max_depth: Optional[int] = None) -> list[Node]:
        """A row's two call trees as one tree of changes, of the nodes that changed by `min_percent` points."""
        options = make(raw.ph_callchain_opts, min_percent=min_percent, **not_zero(limit=limit, max_depth=max_depth))
        return read_tree(raw.ph_diff__create_callchain, self._handle, self._index(index), 1, options,
                         scale=self._scale, baseline_scale=self._baseline_scale)

    def close(self) -> None:
        super().close()
        self._sides = []
