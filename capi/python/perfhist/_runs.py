"""Whether repeated runs of a build are slower than those of a baseline."""
from __future__ import annotations

import ctypes
from typing import Literal, Optional

from . import _native, _raw as raw
from ._calls import Resource, call, create, flags, handle_of, make, word_of
from ._errors import InvalidError
from ._evlist import Evlist
from ._output import Output, Sink
from ._view import View, to_view


class Verdict(Output):
    """`outcome` is "regression", "no_regression" or "too_little_evidence"."""

    def __init__(self, format: str, data: bytes, outcome: str, warnings: list[str]) -> None:
        super().__init__(format, data)
        self.outcome, self.warnings = outcome, warnings


class Runs(Resource):
    """Takes runs one by one, so that only one need be in memory. With `page`, it also keeps each build's samples."""

    def __init__(self, *, event: Optional[str] = None, view: Optional[View] = None, page: bool = False) -> None:
        options = make(raw.ph_write_opts, event=event, view=to_view(view), format="html" if page else None)
        self._has_page = page
        self._resolvers: list[object] = []  # A page may still call them.
        super().__init__(create(raw.ph_runs__new, raw.ph_runs__delete, options))

    def add(self, run: Evlist, *, new: bool, name: Optional[str] = None, elapsed_ns: int = 0, cpu_ns: int = 0,
            peak_bytes: int = 0, waits: bool = False) -> None:
        """Adds a run of the new build or of the baseline. If every run has its times, they are tested too.

        With `waits` it is the wall time of a further run, which names the functions that wait longer.
        """
        handles = self._handle, handle_of(run, Evlist)
        if run._resolver:
            self._resolvers.append(run._resolver)
        side = make(raw.ph_write_side, evlist=handles[1], name=name, elapsed_ns=elapsed_ns, cpu_ns=cpu_ns,
                    peak_bytes=peak_bytes, flags=flags("PH_SIDE_", new=new, waits=waits))
        call(raw.ph_runs__add, handles[0], side, lock=handles)

    def verdict(self, format: Literal["text", "json", "markdown", "html"] = "text", *, min_effect: float = 1,
                alpha: float = 5, rule_out: Optional[float] = None, sequential: bool = False,
                last_runs: bool = False) -> Verdict:
        """The criteria are in percent, as for `perfhist compare`.

        Choose the number of runs first, or set `sequential`, and on giving up `last_runs`. Otherwise, to ask again
        until the verdict suits raises the chance of a false alarm.
        """
        if min_effect < 0 or alpha < 0 or rule_out == 0:
            raise InvalidError("min_effect and alpha cannot be negative, nor rule_out 0")
        if format == "html" and not self._has_page:
            raise InvalidError("a verdict in html needs Runs(page=True)")
        outcome, sink = ctypes.c_uint32(), Sink()
        options = make(raw.ph_write_opts, format=format, min_effect=min_effect or -1, alpha=alpha or -1,
                       rule_out=rule_out, verdict=ctypes.pointer(outcome), warn=_native.WARN,
                       flags=flags("PH_WRITE_", sequential=sequential, last_runs=last_runs))
        data = sink.fill(raw.ph_runs__write, self._handle, options)
        return Verdict(format, data, word_of("PH_VERDICT_", outcome.value), sink.warnings())
