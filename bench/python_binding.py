"""What the Python package costs. Run as a program, it measures whichever `perfhist` it can import."""
import os
import subprocess
import sys
import time
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Optional

from measure import Bench, Table, output, ratio, summary

NR_CALLS, NR_ENTRIES, NR_ROUNDS = 50_000, 100_000, 11


def in_turn(*jobs: Callable[[], object]) -> list[list[float]]:
    """Each job's CPU seconds in each round. Freeing its result is not counted."""
    def seconds(job: Callable[[], object]) -> float:
        start = time.process_time()
        _result = job()  # noqa: F841
        return time.process_time() - start

    return [list(values) for values in zip(*([seconds(job) for job in jobs] for _ in range(NR_ROUNDS)))]


def adding(table: Table, depth: int) -> None:
    """Called at that depth. The walk is the least that a sampler does: one look-up for each frame."""
    import perfhist

    top, evlist = sys._getframe(), perfhist.Evlist()
    evsel = evlist.add_evsel()
    ids: dict[CodeType, perfhist.FrameId] = {}
    stack = []
    frame: Optional[FrameType] = top
    while frame is not None:
        stack.append(ids.setdefault(frame.f_code, evlist.intern_frame(frame.f_code.co_name)))
        frame = frame.f_back
    if len(stack) < depth:
        return adding(table, depth)
    by_address = {id(code): interned for code, interned in ids.items()}  # Hashing a code object is slow.

    def follow() -> None:
        for _ in range(NR_CALLS):
            frame: Optional[FrameType] = top
            while frame is not None:
                frame = frame.f_back

    def walk() -> None:
        for _ in range(NR_CALLS):
            frame: Optional[FrameType] = top
            found = []
            while frame is not None:
                found.append(by_address[id(frame.f_code)])
                frame = frame.f_back

    def add() -> None:
        for _ in range(NR_CALLS):
            evsel.add(stack, period=1000)

    costs = [[1e9 * value / NR_CALLS for value in values] for values in in_turn(add, walk, follow)]
    table.row(str(depth), *(summary(values, 0) for values in costs), f"{ratio(costs[0], costs[1]):.2f}", "1")


def reading(table: Table, sort: str, children: bool) -> None:
    import perfhist

    evlist = perfhist.Evlist()
    evsel = evlist.add_evsel()
    for index in range(NR_ENTRIES):
        leaf = perfhist.Frame(f"package.module.function_{index}", dso=f"library_{index % 20}.so")
        evsel.add([leaf, f"caller_{index % 100}", "main"], count=1 + index % 7, period=1 + index * 7919 % 1_000_003,
                  context=perfhist.Context(f"worker_{index % 4}"))
    hists = evsel.hists(sort, children=children)
    made, read = ([1e3 * value for value in values]
                  for values in in_turn(lambda: evsel.hists(sort, children=children), lambda: list(hists)))
    table.row(sort + ", with children" * children, f"{len(hists):,}", summary(read, 1), summary(made, 1),
              f"{ratio(read, made):.2f}", "2")


def run(bench: Bench) -> None:
    if not (bench.build / "python").exists():
        return print("\nSkipped the Python package: Python's headers are not installed.")
    output("cmake", "--build", bench.build, "--target", "perfhist_python")
    subprocess.run([sys.executable, "-B", __file__], env=os.environ | {"PYTHONPATH": str(bench.build / "python")},
                   check=True)


def main() -> None:
    table = Table(f"Adding interned frames from Python {sys.version.split()[0]}", "Frames", "`add`, ns",
                  "Walking them, ns", "Only following `f_back`, ns", "`add` over walking", "At most")
    for depth in 8, 32, 128:
        adding(table, depth)
    table = Table("Reading a hists into Python", "Keys", "Entries", "Reading, ms", "Making the snapshot, ms",
                  "Reading over making", "At most")
    for sort, children in ("symbol", False), ("comm,dso,symbol", False), ("comm,dso,symbol", True):
        reading(table, sort, children)


if __name__ == "__main__":
    main()
