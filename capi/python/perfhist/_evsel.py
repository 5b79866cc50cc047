"""One event of an evlist."""
from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, Optional, Union

from . import _native, _raw as raw
from ._annotation import Annotate, AnnotatedFunction, read_annotation, to_annotation_options
from ._blocks import Blocks
from ._calls import Borrowed, call, create, decode, flags, get, make, not_zero, several
from ._errors import InvalidError
from ._hists import Hists
from ._records import Figure, figure
from ._samples import Context, ContextId, to_sample
from ._streams import Streams
from ._timeline import Timeline, read_timeline
from ._view import View, to_view

if TYPE_CHECKING:
    from ._evlist import Evlist

Keys = Union[str, Sequence[str], None]


def joined(keys: Keys) -> Optional[str]:
    return None if keys is None else ",".join(several(keys))


class Evsel(_native.Adder):
    """It comes from its evlist, and keeps that alive. A snapshot of it stays as it is while samples keep coming."""

    def __init__(self, evlist: Evlist, *, _address: int) -> None:
        self._evlist, self._address = evlist, _address
        self._attach(evlist._held, _address)

    @property
    def _handle(self) -> Borrowed:
        return Borrowed(self._evlist._handle.owner, self._address)

    def _info(self) -> Any:
        handle = self._handle
        return get(raw.ph_evsel__info, handle, lock=[handle])

    def _create(self, function: Any, delete: Any, options: Any) -> Borrowed:
        handle = self._handle
        return create(function, delete, handle, options, lock=[handle])

    def _add_sample(self, sample: Any) -> None:
        handle = self._handle
        call(raw.ph_evsel__add_samples, handle, sample, 1, 0, lock=[handle])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Evsel) and (self._evlist, self._address) == (other._evlist, other._address)

    def __hash__(self) -> int:
        return self._address

    def __repr__(self) -> str:
        return f"<perfhist.Evsel {self.name!r}>" if self._evlist._held else "<perfhist.Evsel of a closed Evlist>"

    @property
    def name(self) -> str:
        return decode(self._info().name)

    @property
    def unit(self) -> str:
        return decode(self._info().unit)

    @property
    def count(self) -> Figure:
        info = self._info()
        return figure(info.count, info.scale)

    @property
    def period(self) -> Figure:
        info = self._info()
        return figure(info.period, info.scale)

    def _add(self, stack: Sequence[Any], *, count: int = 1, period: Optional[int] = None, time: int = 0,
             context: Union[Context, ContextId, None] = None) -> None:
        """`add` comes here unless it has only ids and the evlist is free."""
        self._add_sample(to_sample(stack, raw.PH_SAMPLE_FRAME_IDS, count, period, time, context))

    def add_addresses(self, addresses: Sequence[int], *, count: int = 1, period: Optional[int] = None, time: int = 0,
                      context: Union[Context, ContextId, None] = None, call_sites: bool = False) -> None:
        """As `add`, for run-time addresses. Those of callers are return addresses, unless they are `call_sites`."""
        self._add_sample(to_sample(addresses, flags("PH_SAMPLE_", call_sites=call_sites), count, period, time, context,
                                   are_numbers=True))

    def hists(self, sort: Keys = "comm,dso,symbol", *, order: Keys = None, view: Optional[View] = None,
              children: bool = False, hierarchy: bool = False,
              callchains: Optional[Literal["caller", "callee"]] = None) -> Hists:
        """Groups the samples by the keys of `perf report --sort`, or by "label:KEY".

        With `children`, a sample also counts for each of its callers. `callchains` keeps the rows' call trees, and
        says which end is their top.
        """
        if callchains not in (None, "caller", "callee"):
            raise InvalidError(f"{callchains!r} is not one of: caller, callee")
        options = make(raw.ph_hists_opts, sort=joined(sort), order=joined(order), view=to_view(view),
                       flags=flags("PH_HISTS_", children=children, hierarchy=hierarchy, callchains=callchains,
                                   callee=callchains == "callee"))
        return Hists(self._create(raw.ph_evsel__create_hists, raw.ph_hists__delete, options), bool(children),
                     bool(hierarchy), self._evlist._has_distributions)

    def streams(self, limit: int = 5, *, view: Optional[View] = None) -> Streams:
        """The hottest whole paths."""
        evlist = self._evlist._handle
        index = self._evlist.evsels.index(self)
        streams = create(raw.ph_evlist__create_streams, raw.ph_evlist_streams__delete, evlist, limit, to_view(view),
                         lock=[evlist])
        return Streams(Borrowed(streams.owner, get(raw.ph_evlist_streams__entry, streams, index)))

    def blocks(self, *, view: Optional[View] = None) -> Blocks:
        """Cycles by basic block, for a recording with branch stacks."""
        return Blocks(self._create(raw.ph_evsel__create_block_hists, raw.ph_block_hists__delete, to_view(view)))

    def annotation(self, options: Annotate = Annotate(), *, view: Optional[View] = None) -> list[AnnotatedFunction]:
        """The lines and instructions of functions, hottest function first."""
        return read_annotation(self._create(raw.ph_evsel__create_annotation, raw.ph_annotation__delete,
                                            to_annotation_options(options, to_view(view))))

    def timeline(self, *, nr_slices: int = 100, max_listed: int = 8, view: Optional[View] = None) -> Timeline:
        """Activity and spikes over time, with `max_listed` threads by themselves. The evlist needs `time_log`."""
        options = make(raw.ph_timeline_opts, view=to_view(view), **not_zero(nr_slices=nr_slices, max_listed=max_listed))
        return read_timeline(self._create(raw.ph_evsel__create_timeline, raw.ph_timeline__delete, options))
