"""An event's samples by thread and slice of time. Times are in nanoseconds, and paths are leaf first."""
from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Optional

from . import _raw as raw
from ._calls import Borrowed, get
from ._records import record
from ._samples import Frame, get_frames


@dataclass(frozen=True)
class TimelineThread:
    """One thread, or all that have no place of their own, with ids of -1. Each list has a period for each slice."""
    comm: str
    pid: int
    tid: int
    nr_threads: int
    running: list[int] = field(repr=False)
    blocked: list[int] = field(repr=False)
    preempted: list[int] = field(repr=False)
    unknown: list[int] = field(repr=False)


@dataclass(frozen=True)
class SpikeThread:
    """A thread's part in a spike."""
    comm: str
    pid: int
    tid: int
    state: str
    period: int
    cause: Optional[Frame]
    frames: tuple[Frame, ...]
    is_guess: bool


@dataclass(frozen=True)
class Spike:
    """An interval in which a function took far more than at any other time, or with no cause, the samples stopped."""
    start: int
    end: int
    comm: str
    pid: int
    tid: int
    state: str  # "running", "blocked", "preempted" or "unknown"
    period: int
    usual_period: int
    cause: Optional[Frame]
    frames: tuple[Frame, ...]
    threads: list[SpikeThread]
    wakers: list[SpikeThread]  # For a wait: the thread that woke it, the one that woke that, and so on.
    ending: str  # What ended the last wait of that chain, such as "timer".
    at_edge: bool  # It may be the program starting up or shutting down.
    several_threads: bool


@dataclass(frozen=True)
class Growth:
    """A stack whose level only grows, as a leak's does."""
    first_level: int
    last_level: int
    last_rise: int
    frames: tuple[Frame, ...]


@dataclass(frozen=True)
class Timeline:
    start: int
    end: int
    slice_length: int
    nr_slices: int
    threads: list[TimelineThread]  # Busiest first.
    spikes: list[Spike]  # Strongest first.
    growths: list[Growth]


def _path(struct: Any, getter: Any, *place: Any) -> dict[str, Any]:
    frames = get_frames(getter, *place, size=struct.nr_frames)
    return {"frames": frames, "cause": frames[struct.cause] if struct.cause < len(frames) else None}


def read_timeline(handle: Borrowed) -> Timeline:
    info = get(raw.ph_timeline__info, handle)

    def thread(index: int) -> TimelineThread:
        struct = get(raw.ph_timeline__thread, handle, index)
        return record(TimelineThread, struct, **{state: getattr(struct, state)[:info.nr_slices]
                                                 for state in ("running", "blocked", "preempted", "unknown")})

    def spike_thread(spike: int, index: int) -> SpikeThread:
        struct = get(raw.ph_timeline__spike_thread, handle, spike, index)
        return record(SpikeThread, struct, **_path(struct, raw.ph_timeline__spike_thread_frame, handle, spike, index))

    def spike(index: int) -> Spike:
        struct = get(raw.ph_timeline__spike, handle, index)
        threads = [spike_thread(index, at) for at in range(struct.nr_threads + struct.nr_wakers)]
        return record(Spike, struct, 1, "PH_SPIKE_", threads=threads[:struct.nr_threads],
                      wakers=threads[struct.nr_threads:], **_path(struct, raw.ph_timeline__frame, handle, index))

    def growth(index: int) -> Growth:
        struct = get(raw.ph_timeline__growth, handle, index)
        frames = get_frames(raw.ph_timeline__growth_frame, handle, index, size=struct.nr_frames)
        return record(Growth, struct, frames=frames)

    return record(Timeline, info, threads=[thread(index) for index in range(info.nr_threads)],
                  spikes=[spike(index) for index in range(get(raw.ph_timeline__find_spikes, handle))],
                  growths=[growth(index) for index in range(info.nr_growths)])
