"""The critical path, beside wall time and beside `perf sched timehist`."""
import tempfile

from measure import Bench, Command, Table, output, ratio, summary


def critical_path(bench: Bench) -> None:
    """The program is perf's own benchmark of 40 processes that send each other messages."""
    table = Table("`report --critical-path`", "Loops", "This, CPU s", "Over `--wall`, CPU", "Over `--wall`, wall",
                  "At most", "Times as fast as `perf sched timehist -w`, CPU")
    with tempfile.TemporaryDirectory() as folder:
        for loops in 300, 3000:
            data = f"{folder}/{loops}.data"
            output("perf", "record", "-q", "-N", "-a", "-g", "-m", "16384", "-o", data, "-e", "cpu-clock", "-e",
                   "sched:sched_switch,sched:sched_waking,sched:sched_wakeup",
                   "perf", "bench", "sched", "messaging", "-g", "1", "-l", str(loops))
            report: Command = [bench.perfhist, "report", "-q", "-i", data]
            ours, wall, theirs = bench.in_turn([*report, "--critical-path"], [*report, "--wall"],
                                               ["perf", "sched", "timehist", "-w", "-i", data])
            table.row(f"{loops:,}", summary(ours[0], 3), *(f"{ratio(ours[cost], wall[cost]):.2f}" for cost in (0, 1)),
                      "2", f"{ratio(theirs[0], ours[0]):.1f}")
