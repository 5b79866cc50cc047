"""The call tree of one entry."""
from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from . import _raw as raw
from ._calls import call, create, get
from ._records import Figure, figure, share
from ._samples import Frame, get_frames


@dataclass(frozen=True)
class Node:
    """A run of frames that ends where chains part or one ends. Its figures include all that is below it."""
    frames: tuple[Frame, ...]
    depth: int
    count: Figure
    period: Figure
    share: float
    self_count: Figure  # Of the chains that end here.
    self_period: Figure
    baseline_period: Figure  # These two are 0 but in a tree of changes.
    baseline_share: float
    is_cut: bool  # Some of its chains go on past `max_depth`.
    children: list[Node] = field(default_factory=list, repr=False)

    def walk(self) -> Iterator[Node]:
        """This node and all below it, depth first."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending += reversed(node.children)


def read_tree(function: Any, *arguments: Any, scale: int, baseline_scale: int = 1) -> list[Node]:
    """The top nodes of the callchain that `function` creates."""
    chain = create(function, raw.ph_callchain__delete, *arguments)
    nodes: list[Node] = []
    tops: list[Node] = []
    for index in range(call(raw.ph_callchain__nr_nodes, chain)):
        node = get(raw.ph_callchain__node, chain, index)
        total = node.hit + node.children_hit
        nodes.append(Node(
            frames=get_frames(raw.ph_callchain__frame, chain, index, size=node.nr_frames), depth=node.depth,
            count=figure(node.hit_count + node.children_hit_count, scale), period=figure(total, scale),
            share=share(total, node.base), self_count=figure(node.hit_count, scale),
            self_period=figure(node.hit, scale), baseline_period=figure(node.baseline_total, baseline_scale),
            baseline_share=share(node.baseline_total, node.baseline_base), is_cut=bool(node.flags & raw.PH_NODE_CUT)))
        (tops if node.parent == raw.PH_NONE else nodes[node.parent].children).append(nodes[-1])
    return tops
