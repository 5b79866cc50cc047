"""Which samples and frames a snapshot or a report is made from."""
from __future__ import annotations

import operator
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Optional, Union

from . import _raw as raw
from ._calls import array, constant, flags, make, not_zero, several
from ._errors import InvalidError

Texts = Union[str, Collection[str], None]
Numbers = Union[int, range, Collection[Union[int, range]], None]


@dataclass(frozen=True)
class View:
    """A sample must pass each filter that is set. A filter takes one value, or several as alternatives."""
    comm: Texts = None
    pid: Numbers = None
    tid: Numbers = None
    cpu: Numbers = None
    labels: Mapping[str, Union[Texts, Numbers]] = field(default_factory=dict)
    dso: Texts = None
    symbol: Texts = None
    symbol_part: Texts = None
    mode: Texts = None
    focus: Texts = None  # Regular expressions. One must match a function of the stack,
    ignore: Texts = None  # and none of these may.
    window: Numbers = None  # A range of exact times, which needs the time log.
    time: Numbers = None  # A range of the starts of time buckets.

    hide: Optional[str] = None  # Frames that match this regular expression drop out of the stacks.
    ignore_callees: Optional[str] = None  # The outermost frame that matches this one becomes the leaf.
    parent: Optional[str] = None  # For the sort key "parent".
    max_stack: Optional[int] = None
    aliases: Mapping[Optional[str], str] = field(default_factory=dict)  # New names of objects. None is every object.
    frame_key: Literal["function", "address", "srcline"] = "function"
    table: Literal["samples", "branches", "histories", "blocks"] = "samples"
    inlines: Optional[bool] = None  # True looks inlined functions up, and False leaves all of them out.
    relative: bool = False  # Shares are of the visible samples, not of all.
    by_name: bool = False  # For comparing builds and runs.
    exact_names: bool = False
    hide_unresolved: bool = False
    exclude_other: bool = False
    waits_in_callers: bool = False
    show_allocators: bool = False


def _filters(kind: str, given: Any, key: Optional[str] = None) -> Iterator[Any]:
    values = several(given)
    if not values and (given is not None or key is not None):  # To the library, no filter means every sample.
        raise InvalidError(f"the filter of {key or kind} has no values")
    takes_text = kind not in ("pid", "tid", "cpu", "mode", "window", "time")
    for value in values:
        value = constant("PH_MODE_", value) if kind == "mode" else value
        if takes_text and (kind != "label" or isinstance(value, str)):
            members = {"text": value}
        elif not isinstance(value, range):
            members = {"min": operator.index(value), "max": value}
        elif value and value.step == 1:
            members = {"min": value[0], "max": value[-1]}
        else:
            raise InvalidError(f"the filter of {key or kind} has {value}, which is empty or has a step")
        yield make(raw.ph_filter, kind=constant("PH_FILTER_", kind), key=key, **members)


def to_view(view: Optional[View]) -> Any:
    if view is None:
        return None
    kinds = "comm pid tid cpu dso symbol symbol_part mode focus ignore window time".split()
    filters = [struct for kind in kinds for struct in _filters(kind, getattr(view, kind))]
    filters += [struct for key, values in view.labels.items() for struct in _filters("label", values, key)]
    aliases = [make(raw.ph_dso_alias, **{"from": old, "to": new}) for old, new in view.aliases.items()]
    switches = "relative by_name exact_names hide_unresolved exclude_other waits_in_callers show_allocators".split()
    return make(raw.ph_view_opts, filters=array(raw.ph_filter, filters), nr_filters=len(filters),
                aliases=array(raw.ph_dso_alias, aliases), nr_aliases=len(aliases), hide=view.hide, parent=view.parent,
                ignore_callees=view.ignore_callees, frame_key=constant("PH_BY_", view.frame_key),
                table=constant("PH_TABLE_", view.table), **not_zero(max_stack=view.max_stack),
                flags=flags("PH_VIEW_", inlines=view.inlines, no_inlines=view.inlines is False,
                            **{name: getattr(view, name) for name in switches}))
