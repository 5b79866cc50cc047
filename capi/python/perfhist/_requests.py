"""Why the slow requests are slow. Times are in nanoseconds, and paths are leaf first."""
from __future__ import annotations

from dataclasses import dataclass, field
from typing import Optional

from . import _raw as raw
from ._calls import Borrowed, decode, get, word_of
from ._records import record
from ._samples import Frame, Span, get_frames


@dataclass(frozen=True)
class Waker:
    """What the thread at the end of a wait's critical path did for most of that wait."""
    function: str
    tid: int
    state: str
    period: int
    frames: tuple[Frame, ...]
    is_guess: bool


@dataclass(frozen=True)
class Cause:
    """A function in which each slow request takes `period` more than a usual one."""
    function: str
    state: str
    period: int
    usual_period: int
    nr_requests: int  # The slow ones that have it.
    frames: tuple[Frame, ...]
    ending: str  # For a wait, what ends its critical path, such as "timer".
    waker: Optional[Waker]


@dataclass(frozen=True)
class RequestGroup:
    """The requests of one name, or with `is_inner`, the spans of one name that are parts of requests."""
    name: str
    is_inner: bool
    count: int
    median: int
    p99: int
    worst: int
    nr_slow: int  # Those that were compared. If there are none, the times below are 0.
    nr_usual: int
    usual_mean: int
    difference: int  # How much longer the slow ones take. The causes and the remainder sum to it.
    remainder: int
    preempted: int  # These three are parts of the remainder.
    between_spans: int
    unsampled: int
    causes: list[Cause]  # Largest first.
    slow: list[Span] = field(repr=False)  # Slowest first.


@dataclass(frozen=True)
class Requests:
    groups: list[RequestGroup]  # By the sum of their durations, with inner spans last.
    nr_outside: int  # Requests that are left out, as the recording does not reach over them.
    waits: bool  # The samples show waits. If not, time off the CPU is `unsampled`.
    estimates: bool  # The event is not in time, and the gaps between its samples have told the rate.


def read_requests(handle: Borrowed) -> Requests:
    def cause(group: int, index: int) -> Cause:
        struct = get(raw.ph_requests__cause, handle, group, index)
        frames = get_frames(raw.ph_requests__frame, handle, group, index,
                            size=struct.nr_frames + struct.nr_waker_frames)
        waker = None if struct.waker_function is None else Waker(
            decode(struct.waker_function), struct.waker_tid, word_of("PH_STATE_", struct.waker_state),
            struct.waker_period, frames[struct.nr_frames:], bool(struct.is_waker_a_guess))
        return record(Cause, struct, frames=frames[:struct.nr_frames], waker=waker)

    def group(index: int) -> RequestGroup:
        struct = get(raw.ph_requests__group, handle, index)
        slow = [record(Span, get(raw.ph_requests__slow, handle, index, at), labels={})
                for at in range(struct.nr_listed)]
        return record(RequestGroup, struct, causes=[cause(index, at) for at in range(struct.nr_causes)], slow=slow)

    info = get(raw.ph_requests__info, handle)
    return record(Requests, info, 1, "PH_REQUESTS_", groups=[group(index) for index in range(info.nr_groups)])
