"""Imports the package from the build folder. Where it was not built, the test that imports this is skipped."""
import os
import sys

from harness import BUILD, CXX, SANITIZED, SKIPPED, loading_environment, output

if not (BUILD / "python/perfhist/_native.abi3.so").exists():
    print("Skipped: Python's headers are not installed")
    sys.exit(SKIPPED)

# For a Python that imports the package. ASan must find the C++ runtime when it starts, or it cannot throw.
ENVIRONMENT = loading_environment() | {"PYTHONPATH": f"{BUILD}/python:{os.environ['PYTHONPATH']}"}
if SANITIZED:
    ENVIRONMENT["LD_PRELOAD"] += " " + output(CXX[0], "-print-file-name=libstdc++.so").strip()
    if "PYTHONMALLOC" not in os.environ:
        os.execve(sys.executable, [sys.executable, "-B", *sys.argv], ENVIRONMENT | {"PYTHONMALLOC": "malloc"})
    os.environ.pop("LD_PRELOAD", None)  # The compiler and the command need none.

sys.path.insert(0, str(BUILD / "python"))
import perfhist  # noqa: E402


def evsel_of(stacks, **options):
    """One sample for each item of {"outer;inner": period}. Returns the evlist and its evsel."""
    evlist = perfhist.Evlist(**options)
    evsel = evlist.add_evsel("cpu", "nanoseconds")
    for stack, period in stacks.items():
        evsel.add(stack.split(";")[::-1], period=period)
    return evlist, evsel


def periods(evsel, key="symbol", **options):
    return {row[0]: row.period for row in evsel.hists(key, **options)}


def names(frames):
    return ";".join(frame.function for frame in frames)
