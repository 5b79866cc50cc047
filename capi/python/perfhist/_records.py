"""Turns the library's results into dataclasses, whose fields have the names of the structs' members."""
import dataclasses
from typing import Any, TypeVar

from ._calls import constant, decode, word_of

# A count or period. It is an int until its evlist decays, and from then on has fractions.
Figure = float
_Record = TypeVar("_Record")

_ENUMS = {"mode": "PH_MODE_", "state": "PH_STATE_", "ending": "PH_WAKER_", "code": "PH_WARNING_"}


def figure(scaled: int, scale: int) -> Figure:
    return scaled if scale == 1 else scaled / scale


def share(part: int, base: int) -> float:
    return part / base if base else 0.0


def record(kind: type[_Record], struct: Any, scale: int = 1, flags: str = "", /, **given: Any) -> _Record:
    """A field that is not given is converted by its annotation, which must be a string.

    A bool with no member of its name is the flag of that name, after the prefix `flags`.
    """
    for field in dataclasses.fields(kind):
        name, annotation = field.name, str(field.type)
        if name in given:
            continue
        if annotation == "bool":
            given[name] = bool(getattr(struct, name) if hasattr(struct, name) else struct.flags & constant(flags, name))
        elif annotation == "Figure":
            given[name] = figure(getattr(struct, name), scale)
        elif name in _ENUMS:
            given[name] = word_of(_ENUMS[name], getattr(struct, name))
        else:
            given[name] = decode(getattr(struct, name) or b"") if annotation == "str" else getattr(struct, name)
    return kind(**given)
