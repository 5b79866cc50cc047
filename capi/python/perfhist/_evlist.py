"""A profile: its events, and all that fills, changes and writes it."""
from __future__ import annotations

import threading
import types
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any, Literal, Optional, Union

from . import _native, _raw as raw
from ._annotation import Annotate, to_annotation_options
from ._calls import (Borrowed, Path, Resource, array, call, constant, create, decode, encode_path, flags, get,
                     handle_of, make, not_zero, several, texts)
from ._errors import InvalidError
from ._evsel import Evsel, Keys, joined
from ._output import Output, Sink
from ._records import record
from ._requests import Requests, read_requests
from ._samples import Context, ContextId, Frame, FrameId, Span, to_context, to_frame, to_span
from ._view import Texts, View, to_view

Subject = Literal["entries", "streams", "blocks", "lines", "assembly", "timeline", "requests", "summary"]


@dataclass(frozen=True)
class ProfileWarning:
    """A sentence that a user should see. Its `code`, such as "missing_file", is stable, and its text is not."""
    text: str
    code: str
    path: str  # These three tell which object it is about, if any.
    build_id: str
    pid: int
    count: int  # It is about `count` of `total` samples, stacks or records, unless that is 0.
    total: int

    def __str__(self) -> str:
        return self.text


class _Resolver:
    """The `ctx` of an evlist."""

    def __init__(self, function: Callable[[str, int], Union[str, Frame, None]]) -> None:
        self._function, self._last = function, threading.local()

    def resolve(self, address: int) -> None:
        place = raw.ph_frame.from_address(address)
        answer = self._function(decode(place.dso), place.address)
        if answer is not None:
            frame = to_frame(answer)
            # The library reads the texts after this call has returned.
            self._last.texts = place.function, place.file = frame.function, frame.file
            place.line = frame.line


class Evlist(Resource):
    """A profile, with an evsel for each event. Any threads and signal handlers may use it at once.

    `drop` names dimensions that no view needs: "comm", "thread", "cpu", "labels", "callchain", "branches", "histories"
    or "blocks". `resolve` names an address, given the path of its object, or "", and its offset in that. It may not use
    this evlist. The other options are those of `struct ph_evlist_opts`.
    """

    def __init__(self, *, drop: Collection[str] = (), time_log: bool = False, time_log_duration: Optional[int] = None,
                 slowest_requests: int = 0, time_quantum: Optional[int] = None, distributions: bool = False,
                 max_bytes: Optional[int] = None, max_threads: int = 1, demangle: bool = True,
                 symfs: Optional[Path] = None, kallsyms: Optional[Path] = None, vmlinux: Optional[Path] = None,
                 resolve: Optional[Callable[[str, int], Union[str, Frame, None]]] = None) -> None:
        self._resolver = None if resolve is None else _Resolver(resolve)
        self._has_distributions, self._is_mem_mode = bool(distributions), False
        options = make(
            raw.ph_evlist_opts, drop=flags("PH_DIM_", **dict.fromkeys(several(drop), True)),
            flags=flags("PH_EVLIST_", time_log=time_log, distributions=distributions, no_demangle=not demangle),
            slowest_requests=slowest_requests, max_threads=max_threads, symfs=encode_path(symfs),
            kallsyms=encode_path(kallsyms), vmlinux=encode_path(vmlinux), ctx=id(self._resolver),
            resolve=self._resolver and _native.RESOLVE,
            **not_zero(time_log_duration=time_log_duration, time_quantum=time_quantum, max_bytes=max_bytes))
        super().__init__(create(raw.ph_evlist__new, raw.ph_evlist__delete, options))

    def _call(self, function: Any, *arguments: Any) -> None:
        handle = self._handle
        call(function, handle, *arguments, lock=[handle])

    def _get(self, function: Any, *arguments: Any) -> Any:
        handle = self._handle
        return get(function, handle, *arguments, lock=[handle])

    # What it holds

    @property
    def evsels(self) -> list[Evsel]:
        """In the order in which they were added."""
        return [Evsel(self, _address=self._get(raw.ph_evlist__evsel, index))
                for index in range(self._get(raw.ph_evlist__info).nr_evsels)]

    def evsel(self, name: Optional[str] = None) -> Evsel:
        """The event of that name. With None, the one that its profile shows first. Raises KeyError if there is none."""
        evsels = self.evsels
        if name is None:
            found = [evsel for evsel in evsels if evsel._info().flags & raw.PH_EVSEL_DEFAULT] or evsels
        else:
            found = [evsel for evsel in evsels if evsel.name == name]
        if not found:
            raise KeyError(f"there is no event {name!r} among {[evsel.name for evsel in evsels]}")
        return found[0]

    @property
    def warnings(self) -> list[ProfileWarning]:
        """Reading, snapshots and reports add them, each once. No report prints them."""
        return [record(ProfileWarning, self._get(raw.ph_evlist__warning_info, index))
                for index in range(self._get(raw.ph_evlist__info).nr_warnings)]

    @property
    def nbytes(self) -> int:
        """The memory that its samples take, which `max_bytes` caps."""
        return int(self._get(raw.ph_evlist__info).bytes)

    @property
    def lost_samples(self) -> int:
        return int(self._get(raw.ph_evlist__info).lost_samples)

    @property
    def overflowed_samples(self) -> int:
        """Those that have counted as "[overflow]", as `max_bytes` left no room."""
        return int(self._get(raw.ph_evlist__info).overflowed_samples)

    # Adding

    def add_evsel(self, name: str = "samples", unit: Optional[str] = None, *, spans: bool = False) -> Evsel:
        """`unit` is that of the periods. With `spans`, each sample lasts for its period, as a wait does."""
        options = make(raw.ph_evsel_opts, name=name, unit=unit, flags=flags("PH_EVSEL_", spans=spans))
        return Evsel(self, _address=self._get(raw.ph_evlist__add_evsel, options))

    def intern_frame(self, frame: Union[str, Frame]) -> FrameId:
        """An id that makes `Evsel.add` far faster. It is good in this evlist until it is released."""
        return FrameId(self._get(raw.ph_evlist__intern_frame, to_frame(frame)))

    def intern_context(self, context: Context) -> ContextId:
        """Likewise for a context."""
        return ContextId(self._get(raw.ph_evlist__intern_context, to_context(context)))

    def release(self, interned: Union[FrameId, ContextId]) -> None:
        """Call it once for each time that the id was given. Its samples stay."""
        self._call(raw.ph_evlist__release, interned)

    def add_spans(self, spans: Iterable[Span]) -> None:
        """Give all spans of a request in one call. The evlist needs `time_log`."""
        structs = array(raw.ph_span, map(to_span, spans))
        call(raw.ph_evlist__add_spans, self._handle, structs, len(structs), 0)  # It has a lock of its own.

    def add_lost_samples(self, count: int) -> None:
        self._call(raw.ph_evlist__add_lost_samples, count)

    def add_mapping(self, path: Path, start: int, end: int, *, file_offset: int = 0, pid: int = 0,
                    build_id: Optional[str] = None, mode: str = "user") -> None:
        """Code that is mapped into a process, for the addresses that are added from now on."""
        self._call(raw.ph_evlist__add_mapping,
                   make(raw.ph_mapping, path=encode_path(path), start=start, end=end, file_offset=file_offset, pid=pid,
                        build_id=build_id, mode=constant("PH_MODE_", mode)))

    def read_mappings(self, pid: int = 0) -> None:
        """Adds the mappings of a running process, by default this one."""
        self._call(raw.ph_evlist__read_mappings, pid)

    def remove_mappings(self, pid: int) -> None:
        self._call(raw.ph_evlist__remove_mappings, pid)

    def read(self, source: Union[Path, bytes, bytearray, memoryview], *, events: Texts = None, wall: bool = False,
             mem_mode: bool = False, fields: Texts = None, weight: Optional[str] = None,
             progress: Optional[Callable[[int, int], object]] = None) -> Evlist:
        """Adds a profile of any format, from a path or from its bytes, and returns this evlist.

        After an exception it keeps the samples that came before. `progress` gets the work that is done and the total,
        or 0, and may not use this evlist. The other options are those of `struct ph_read_opts`.
        """
        names = texts(events, "events")
        if events is not None and names is None:  # To the library, no names mean every event.
            raise InvalidError("events has no names")
        callbacks = types.SimpleNamespace(progress=progress)
        options = make(raw.ph_read_opts, events=names, fields=texts(fields, "fields"), weight=weight,
                       flags=flags("PH_READ_", wall=wall, mem_mode=mem_mode), ctx=id(callbacks),
                       progress=None if progress is None else _native.PROGRESS)
        self._is_mem_mode |= bool(mem_mode)
        if isinstance(source, (bytes, bytearray, memoryview)):
            data = bytes(source)
            self._call(raw.ph_evlist__read_bytes, data, len(data), options)
        else:
            self._call(raw.ph_evlist__read, encode_path(source), options)
        return self

    def read_spans(self, path: Path) -> None:
        """Adds the spans of a file of Chrome's trace-event JSON. Read the samples first."""
        self._call(raw.ph_evlist__read_spans, encode_path(path))

    def add_critical_path(self, wall: Evsel, *, tid: Optional[int] = None, start: int = 0,
                          end: Optional[int] = None) -> Evsel:
        """Gives each moment of a thread to the thread that it was in the end waiting for.

        `wall` is the wall time, with wake-ups, of another evlist that has `time_log`.
        """
        options = make(raw.ph_critical_path_opts, start=start, **not_zero(tid=tid, end=end))
        return self._derive(raw.ph_evlist__add_critical_path, wall, options)

    def add_latency(self, wall: Evsel) -> Evsel:
        """Likewise the running time, each moment of it over the number of threads that ran then."""
        return self._derive(raw.ph_evlist__add_latency, wall)

    def _derive(self, function: Any, wall: Evsel, *options: Any) -> Evsel:
        handles = self._handle, handle_of(wall, Evsel)
        return Evsel(self, _address=get(function, *handles, *options, lock=handles))

    # Changing

    def decay(self) -> None:
        """Multiplies every count and period by 7/8. Figures are floats from then on."""
        self._call(raw.ph_evlist__decay)

    def reset(self) -> None:
        """Drops all samples. Events, mappings and interned ids stay."""
        self._call(raw.ph_evlist__reset)

    def merge(self, other: Evlist) -> None:
        """Adds the other's samples. An event joins the evsel of its name."""
        handles = self._handle, handle_of(other, Evlist)
        call(raw.ph_evlist__merge, *handles, lock=handles)
        self._is_mem_mode |= other._is_mem_mode

    # Reading and writing

    def requests(self, name: Optional[str] = None, *, slow_above: Optional[int] = None, event: Optional[str] = None,
                 view: Optional[View] = None) -> Requests:
        """Sets the slow requests of each name against the rest. By default the slowest 1% are slow."""
        handle = self._handle
        options = make(raw.ph_requests_opts, name=name, event=event, view=to_view(view),
                       **not_zero(slow_above=slow_above))
        return read_requests(create(raw.ph_evlist__create_requests, raw.ph_requests__delete, handle, options,
                                    lock=[handle]))

    def report(self, format: Literal["text", "json", "html", "summary"] = "text", *, subject: Subject = "entries",
               baseline: Optional[Evlist] = None, event: Optional[str] = None, view: Optional[View] = None,
               name: Optional[str] = None, sort: Keys = None, fields: Keys = None, call_graph: Optional[str] = None,
               children: Optional[bool] = None, hierarchy: bool = False, percent_limit: float = 0,
               max_entries: Optional[int] = None, short_names: bool = False, quiet: bool = False,
               annotate: Optional[Annotate] = None, slow_above: Optional[int] = None,
               max_bytes: Optional[int] = None) -> Output:
        """What the command prints, or with "html" the page. With a baseline it is a diff.

        `sort`, `fields` and `call_graph` take the words of -s, -F and -g. `annotate` is for lines and assembly, and
        gives a page its source. `slow_above` is for requests, and `max_bytes` for a summary.
        """
        others = [] if baseline is None else [handle_of(baseline, Evlist)]
        sides = [make(raw.ph_write_side, evlist=other) for other in others]
        switches = flags("PH_WRITE_", children=children, no_children=children is False, hierarchy=hierarchy,
                         short_names=short_names, quiet=quiet, mem_mode=self._is_mem_mode)
        return self._write(
            format, others, subject=constant("PH_SUBJECT_", subject), event=event, view=to_view(view), name=name,
            sort=joined(sort), fields=joined(fields), call_graph=call_graph, percent_limit=percent_limit,
            max_entries=-1 if max_entries == 0 else max_entries, annotation=to_annotation_options(annotate),
            requests=make(raw.ph_requests_opts, **not_zero(slow_above=slow_above)), flags=switches,
            others=array(raw.ph_write_side, sides), nr_others=len(sides), **not_zero(max_bytes=max_bytes))

    def export(self, format: Literal["pprof", "otlp", "folded"] = "pprof", *, event: Optional[str] = None,
               view: Optional[View] = None, time: Optional[int] = None, duration: Optional[int] = None,
               period: Optional[int] = None, period_type: Optional[str] = None, period_unit: Optional[str] = None,
               program: Optional[str] = None, service: Optional[str] = None, addresses: bool = False,
               times: bool = False) -> Output:
        """A profile that needs no binaries. The options are those of `struct ph_write_opts`, for pprof and OTLP."""
        return self._write(format, [], event=event, view=to_view(view), time=time, duration=duration, period=period,
                           period_type=period_type, period_unit=period_unit, program=program, service=service,
                           flags=flags("PH_WRITE_", addresses=addresses, times=times))

    def _write(self, format: str, used: list[Borrowed], /, **members: Any) -> Output:
        options = make(raw.ph_write_opts, format=format, **members)
        return Output(format, Sink().fill(raw.ph_evlist__write, self._handle, options, *used))

    def _repr_html_(self) -> Optional[str]:
        return self.report("html")._repr_html_() if self._held and self.evsels else None
