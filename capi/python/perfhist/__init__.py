"""Histograms, call trees, hot streams and comparisons of profiles.

Samples go into an `Evlist`, which has an `Evsel` for each event. Snapshots and reports are made from those.
"""
from . import _raw
from ._annotation import Annotate, AnnotatedFunction, Instruction, Line
from ._blocks import Block, Blocks
from ._callchain import Node
from ._diff import Change
from ._errors import (BusyError, ClosedError, Error, FileError, FormatError, InvalidError, LimitError, NoMemoryError,
                      NotKeptError, TotalOverflowError, TruncatedError, UnsupportedError)
from ._evlist import Evlist, ProfileWarning
from ._evsel import Evsel
from ._hists import Diff, Hists
from ._output import Output
from ._requests import Cause, RequestGroup, Requests, Waker
from ._runs import Runs, Verdict
from ._samples import Context, ContextId, Frame, FrameId, Span
from ._streams import Stream, Streams
from ._table import Row
from ._timeline import Growth, Spike, SpikeThread, Timeline, TimelineThread
from ._view import View

__version__: str = _raw.ph_version().decode()
__all__ = [
    "Annotate", "AnnotatedFunction", "Block", "Blocks", "BusyError", "Cause", "Change", "ClosedError", "Context",
    "ContextId", "Diff", "Error", "Evlist", "Evsel", "FileError", "FormatError", "Frame", "FrameId", "Growth", "Hists",
    "Instruction", "InvalidError", "LimitError", "Line", "NoMemoryError", "Node", "NotKeptError", "Output",
    "ProfileWarning", "RequestGroup", "Requests", "Row", "Runs", "Span", "Spike", "SpikeThread", "Stream", "Streams",
    "Timeline", "TimelineThread", "TotalOverflowError", "TruncatedError", "UnsupportedError", "Verdict", "View",
    "Waker",
]
