"""The samples of functions, by line and by instruction."""
from __future__ import annotations

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, Optional

from . import _raw as raw
from ._calls import Borrowed, Path, decode, flags, get, make, not_zero, several, texts
from ._records import Figure, record, share


@dataclass(frozen=True)
class Annotate:
    """Which functions to annotate, and where their sources are."""
    function: Optional[str] = None  # None means the hottest.
    max_functions: Optional[int] = None
    source_dirs: Collection[Path] = ()
    prefix_maps: Mapping[str, str] = field(default_factory=dict)  # The new place of each folder that has moved.
    source: bool = True
    assembly: bool = True
    inlined_lines: bool = False
    intel: bool = False  # Intel's syntax for x86, in place of AT&T's.


@dataclass(frozen=True)
class Line:
    file: str
    line: int
    text: Optional[str]  # None if its source was not found.
    count: Figure  # With all that was inlined at this line.
    period: Figure
    calls_count: Figure  # Of the samples in what it called.
    calls_period: Figure
    inlined_count: Figure  # Of inlined code that was written at this line.
    inlined_period: Figure
    in_function: bool  # If not, it is context or a line of inlined code.
    source_newer: bool
    source_differs: bool


@dataclass(frozen=True)
class Instruction:
    offset: int  # From the function's start.
    size: int
    text: str
    target: Optional[int]  # The offset that it jumps to.
    line_index: int  # Into the function's lines.
    count: Figure
    period: Figure
    calls_count: Figure
    calls_period: Figure
    block_count: Figure  # The runs of the basic block that it ends, and their cycles.
    block_cycles: Figure


@dataclass(frozen=True)
class AnnotatedFunction:
    name: str
    dso: str
    count: Figure
    period: Figure
    share: float
    calls_count: Figure
    calls_period: Figure
    lines: list[Line] = field(repr=False)
    instructions: list[Instruction] = field(repr=False)


def to_annotation_options(options: Optional[Annotate], view: Any = None) -> Any:
    if options is None:
        return None
    return make(raw.ph_annotation_opts, function=options.function, view=view,
                source_dirs=texts(map(os.fsencode, several(options.source_dirs)), "source_dirs"),
                prefix_maps=texts((f"{old}={new}" for old, new in options.prefix_maps.items()), "prefix_maps"),
                flags=flags("PH_ANNOTATION_", no_source=not options.source, no_assembly=not options.assembly,
                            inlined_lines=options.inlined_lines, intel=options.intel),
                **not_zero(max_functions=options.max_functions))


def read_annotation(handle: Borrowed) -> list[AnnotatedFunction]:
    info = get(raw.ph_annotation__info, handle)

    def line(function: int, index: int) -> Line:
        struct = get(raw.ph_annotation__line, handle, function, index)
        text = decode(struct.text) if struct.flags & raw.PH_LINE_HAS_TEXT else None
        return record(Line, struct, info.scale, "PH_LINE_", text=text)

    def instruction(function: int, index: int) -> Instruction:
        struct = get(raw.ph_annotation__instruction, handle, function, index)
        target = struct.target if struct.flags & raw.PH_INSTRUCTION_HAS_TARGET else None
        return record(Instruction, struct, info.scale, target=target)

    def function(index: int) -> AnnotatedFunction:
        struct = get(raw.ph_annotation__function, handle, index)
        return record(AnnotatedFunction, struct, info.scale, share=share(struct.period, info.base),
                      lines=[line(index, at) for at in range(struct.nr_lines)],
                      instructions=[instruction(index, at) for at in range(struct.nr_instructions)])

    return [function(index) for index in range(info.nr_functions)]
