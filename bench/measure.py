"""What the benchmarks share: workloads, timing a command, and tables."""
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Sequence

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "test/support"))  # For its driver of Chromium and its writer of perf.data.

Command = Sequence[str | Path]


class Cost(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    peak_mib: float


def output(*command: str | Path) -> str:
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(f"{command[0]} exited {done.returncode}")
    return done.stdout.strip()


def measure(command: Command, folder: Path) -> Cost:
    """A child's peak starts at the size of the process that forked it, so the small GNU time does that.

    Its clock counts only hundredths, so CPU time is from our own wait4, which includes its child.
    """
    with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile("w+", errors="replace") as errors:
        start = time.perf_counter()
        child = subprocess.Popen(["time", "-f", "%M", "-o", peak.name, *command], cwd=folder,
                                 stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            errors.seek(0)
            sys.exit(f"{shlex.join(map(str, command))} exited {child.returncode}:\n{errors.read()}")
        return Cost(usage.ru_utime + usage.ru_stime, wall, int(peak.read()) / 1024)


def summary(values: Sequence[float], decimals: int) -> str:
    """The median, and half the range."""
    median = f"{statistics.median(values):.{decimals}f}"
    return f"{median} ± {(max(values) - min(values)) / 2:.{decimals}f}" if len(values) > 1 else median


def ratio(numerators: Sequence[float], denominators: Sequence[float]) -> float:
    return statistics.median(numerators) / statistics.median(denominators)


class Table:
    """Prints Markdown as it goes."""

    def __init__(self, title: str, *headers: str) -> None:
        print(f"\n### {title}\n")
        self.row(*headers)
        print("|---" + "|--:" * (len(headers) - 1) + "|")

    def row(self, *cells: str) -> None:
        print("| " + " | ".join(cells) + " |", flush=True)


@dataclass
class Bench:
    build: Path
    folder: Path
    runs: int
    chart: Path | None = None

    @property
    def perfhist(self) -> Path:
        return self.build / "bin/perfhist"

    def recording(self, name: str) -> Path:
        """Makes it if need be."""
        if not (self.folder / name).exists():
            print(f"Recording workloads in {self.folder}; that takes about two minutes.", file=sys.stderr)
            tool = ["record-branches", "--large"] if "-large" in name else ["record-workloads"]
            tool = ["record-programs"] if name in ("cxx.data", "node.data", "rustc.data") else tool
            output(ROOT / "test/tools" / tool[0], *tool[1:], self.folder)
        return self.folder / name

    def in_turn(self, *commands: Command, least_runs: int = 1) -> list[list[list[float]]]:
        """For each command, and each member of Cost, the values of all runs. The last also warms the page cache."""
        measure(commands[-1], self.folder)
        rounds = [[measure(command, self.folder) for command in commands]
                  for _ in range(max(self.runs, least_runs))]
        return [[list(values) for values in zip(*costs)] for costs in zip(*rounds)]
