#!/usr/bin/env python3
"""A sampling profiler for Python, on the C ABI through ctypes. It runs a script and saves a pprof profile.

usage: python_profiler.py OUT SCRIPT [ARGUMENT...]      $PERFHIST_LIBRARY may name the library's file.
"""
import os
import runpy
import signal
import sys
import time
from ctypes import (CDLL, CFUNCTYPE, POINTER, Structure, byref, c_char_p, c_int, c_int64, c_size_t, c_uint32,
                    c_uint64, c_void_p, sizeof, string_at)
from types import FrameType
from typing import Any, Optional

library = CDLL(os.environ.get("PERFHIST_LIBRARY", "libperfhist.so.1"))
library.ph_last_error.restype = c_char_p
Write = CFUNCTYPE(c_int, c_void_p, c_void_p, c_size_t)


class Sized(Structure):
    """Every struct starts with its size, so this binding keeps working when later releases add members."""
    _fields_: Any = [("sz", c_size_t)]

    def __init__(self, **members: Any) -> None:
        super().__init__(sz=sizeof(self), **members)


class EvselOpts(Sized):
    _fields_ = [("name", c_char_p), ("unit", c_char_p)]


class Frame(Sized):
    _fields_ = [("function", c_char_p), ("file", c_char_p), ("dso", c_char_p), ("address", c_uint64),
                ("symbol_offset", c_uint64), ("line", c_uint32), ("unused", c_uint32 * 3)]


class Sample(Sized):
    _fields_ = [("count", c_int64), ("period", c_int64), ("time", c_uint64), ("addresses", c_void_p),
                ("frames", POINTER(Frame)), ("depth", c_size_t), ("unused", c_uint64 * 8)]


def check(status: int) -> None:
    if status != 0:
        raise RuntimeError(library.ph_last_error().decode(errors="replace"))


class Profiler:
    """Python runs a signal's handler between two instructions of its own, so unlike in C it may call the library."""

    def __init__(self) -> None:
        self.evlist, self.evsel = c_void_p(), c_void_p()
        check(library.ph_evlist__new(None, byref(self.evlist)))
        check(library.ph_evlist__add_evsel(self.evlist, byref(EvselOpts(name=b"cpu", unit=b"nanoseconds")),
                                           byref(self.evsel)))
        self.last_time = time.process_time_ns()

    def on_sigprof(self, _number: int, frame: Optional[FrameType]) -> None:
        leaf_first = []
        while frame is not None:
            code = frame.f_code
            if code.co_filename not in (__file__, runpy.run_path.__code__.co_filename):
                leaf_first.append(Frame(function=code.co_name.encode(), file=os.fsencode(code.co_filename),
                                        dso=os.fsencode(code.co_filename), line=frame.f_lineno or 0))
            frame = frame.f_back
        now = time.process_time_ns()
        sample = Sample(period=now - self.last_time, frames=(Frame * len(leaf_first))(*leaf_first),
                        depth=len(leaf_first))
        self.last_time = now
        check(library.ph_evsel__add_samples(self.evsel, byref(sample), c_size_t(1), c_size_t(0)))

    def save(self, path: str) -> None:
        pieces = []

        def keep(_ctx: int, data: int, size: int) -> int:
            pieces.append(string_at(data, size))
            return 0

        check(library.ph_evlist__write(self.evlist, Write(keep), None, None))
        with open(path, "wb") as file:
            file.writelines(pieces)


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
        profiler.save(out)
        library.ph_evlist__delete(profiler.evlist)


if __name__ == "__main__":
    main()
