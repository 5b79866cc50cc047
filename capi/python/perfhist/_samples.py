"""What a host says about its samples, and those as the library's structs."""
from __future__ import annotations

import ctypes
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NewType, Optional, Union

from . import _raw as raw
from ._calls import array, constant, flags, get, make, not_zero
from ._records import record

FrameId = NewType("FrameId", int)
ContextId = NewType("ContextId", int)
Labels = Mapping[str, Union[str, int]]


@dataclass(frozen=True)
class Frame:
    """A place in a program. With no `function`, it is named from its `address`, which is an offset in `dso`."""
    function: str = ""
    file: str = ""
    line: int = 0
    dso: str = ""
    address: int = 0
    mode: str = "user"  # Or "kernel", "hypervisor", "guest_kernel", "guest_user" or "unknown".
    inlined: bool = False  # Into the frame that calls it.


@dataclass(frozen=True)
class Context:
    """Who was running. `pid` selects the mappings for addresses, and -1 is unknown."""
    comm: str = ""
    pid: int = 0
    tid: int = 0
    cpu: int = -1
    labels: Labels = field(default_factory=dict, hash=False)
    mode: str = "user"


@dataclass(frozen=True)
class Span:
    """A stretch of one thread's time, on the samples' clock. Spans with one `request` id are one request."""
    name: str
    start: int
    end: int
    tid: int = 0
    request: int = 0
    labels: Labels = field(default_factory=dict, hash=False)


def to_frame(frame: Union[str, Frame]) -> Any:
    if isinstance(frame, str):
        return make(raw.ph_frame, function=frame)
    if not isinstance(frame, Frame):
        raise TypeError(f"a frame must be a str or a Frame, not {type(frame).__name__}")
    return make(raw.ph_frame, function=frame.function, file=frame.file, line=frame.line, dso=frame.dso,
                address=frame.address, mode=constant("PH_MODE_", frame.mode),
                flags=flags("PH_FRAME_", inlined=frame.inlined))


def from_frame(struct: Any) -> Frame:
    return record(Frame, struct, 1, "PH_FRAME_")


def get_frames(getter: Any, *place: Any, size: int) -> tuple[Frame, ...]:
    return tuple(from_frame(get(getter, *place, index)) for index in range(size))


def _labels(labels: Labels) -> dict[str, Any]:
    structs = array(raw.ph_label, (make(raw.ph_label, key=key, text=value) if isinstance(value, str) else
                                   make(raw.ph_label, key=key, number=_required(value, key))
                                   for key, value in labels.items()))
    return {"labels": structs, "nr_labels": len(structs)}


def _required(number: Optional[int], name: str) -> int:
    if number is None:
        raise TypeError(f"{name} cannot be None")
    return number


def to_context(context: Context) -> Any:
    return make(raw.ph_context, comm=context.comm, pid=context.pid, tid=context.tid, cpu=context.cpu,
                mode=constant("PH_MODE_", context.mode), **_labels(context.labels))


def to_span(span: Span) -> Any:
    return make(raw.ph_span, name=span.name, start=span.start, end=span.end, tid=span.tid, request=span.request,
                **_labels(span.labels))


def to_sample(stack: Sequence[Any], of_numbers: int, count: int, period: Optional[int], time: int,
              context: Union[Context, ContextId, None], are_numbers: bool = False) -> Any:
    """`of_numbers` has the sample's flags if the stack is of numbers. Otherwise it is of frames."""
    if isinstance(stack, (str, bytes)):
        raise TypeError("a stack must be a list of frames, not one name")
    items = list(stack)
    members: dict[str, Any]
    if are_numbers or (items and not isinstance(items[0], (str, Frame))):
        members = {"addresses": array(ctypes.c_uint64, items, "a frame"), "flags": raw.PH_SAMPLE_EXACT | of_numbers}
    else:
        members = {"frames": array(raw.ph_frame, map(to_frame, items)), "flags": raw.PH_SAMPLE_EXACT}
    members |= {"context": to_context(context)} if isinstance(context, Context) else not_zero(context_id=context)
    return make(raw.ph_sample, count=_required(count, "count"), period=count if period is None else period, time=time,
                depth=len(items), **members)
