#!/usr/bin/env python3
"""A sampling profiler for Python, on the package `perfhist`. It runs a script and saves a pprof profile.

usage: python_profiler.py OUT SCRIPT [ARGUMENT...]
"""
import functools
import os
import runpy
import signal
import sys
import time
from types import FrameType
from typing import Optional

import perfhist


class Profiler:
    """Python runs a signal's handler between two instructions of its own, so unlike in C it may call the library."""

    def __init__(self) -> None:
        self.evlist = perfhist.Evlist()
        self.cpu = self.evlist.add_evsel("cpu", "nanoseconds")
        self.frame_id = functools.cache(self.intern)
        self.last_time = time.process_time_ns()

    def intern(self, function: str, file: str, line: int) -> perfhist.FrameId:
        return self.evlist.intern_frame(perfhist.Frame(function, file, line, dso=file))

    def on_sigprof(self, _number: int, frame: Optional[FrameType]) -> None:
        now = time.process_time_ns()
        period, self.last_time = now - self.last_time, now
        leaf_first = []
        while frame is not None:
            code = frame.f_code
            if code.co_filename not in (__file__, runpy.run_path.__code__.co_filename):
                leaf_first.append(self.frame_id(code.co_name, code.co_filename, frame.f_lineno or 0))
            frame = frame.f_back
        self.cpu.add(leaf_first, period=period)


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    out, sys.argv = sys.argv[1], sys.argv[2:]
    sys.path[0] = os.path.dirname(os.path.abspath(sys.argv[0]))
    out, profiler = os.path.abspath(out), Profiler()
    signal.signal(signal.SIGPROF, profiler.on_sigprof)
    signal.setitimer(signal.ITIMER_PROF, 0.005, 0.005)
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        profiler.evlist.export("pprof").save(out)


if __name__ == "__main__":
    main()
