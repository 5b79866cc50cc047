"""What heap.so costs a program, beside heaptrack."""
import shutil
import statistics
import tempfile
from pathlib import Path

from measure import ROOT, Bench, Command, Table, output, ratio, summary

SOURCE = """#include <iostream>
#include <map>
#include <regex>
int main(int, char** argv) { std::map<std::string, std::regex> all{{argv[0], std::regex(argv[1])}}; }
"""


def overhead(bench: Bench) -> None:
    """The CPU time is that of all processes, so heaptrack's helpers count, and it includes writing the profile."""
    table = Table("`heap.so`", "Program", "Allocations", "Alone, CPU s", "With it, CPU s", "More, %",
                  "With heaptrack, CPU s", "Over heaptrack's overhead", "At most")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "source.cpp").write_text(SOURCE)
        output("c++", "-E", folder / "source.cpp", "-o", folder / "source.ii")
        output("cc", "-O2", "-pthread", ROOT / "bench/trials/malloc_loop.c", "-o", folder / "loop")
        compiler: Command = [output("c++", "-print-prog-name=cc1plus"), "-quiet", "-O1", "-fpreprocessed",
                             folder / "source.ii", "-o", folder / "source.s"]
        preload: Command = ["env", f"LD_PRELOAD={bench.build}/lib/perfhist/heap.so", f"PERFHIST_OUT={folder}/out.pb.gz"]
        sampled: list[tuple[str, Command, str]] = [("cc1plus", compiler, "3%"),
                                                   ("The loop", [folder / "loop", "50000000"], "25%")]
        for title, program, target in sampled:
            alone, ours = (cost[0] for cost in bench.in_turn(["env", *program], [*preload, *program], least_runs=15))
            # Neighbours in time share the machine's moods.
            more = statistics.median(after / before - 1 for before, after in zip(alone, ours))
            table.row(title, "Sampled", summary(alone, 2), summary(ours, 2), f"{100 * more:.1f}", "", "", target)
        if not shutil.which("heaptrack"):
            return table.row("Skipped: heaptrack is not installed.")
        whole: list[tuple[str, Command]] = [("cc1plus", compiler), ("The loop", [folder / "loop", "2000000"])]
        for title, program in whole:
            alone, ours, theirs = (cost[0] for cost in bench.in_turn(
                program, [*preload, "PERFHIST_HEAP_INTERVAL=1", *program], ["heaptrack", "-o", folder / "peer", *program]))
            share = (ratio(ours, alone) - 1) / (ratio(theirs, alone) - 1)
            table.row(title, "All", summary(alone, 2), summary(ours, 2), f"{100 * (ratio(ours, alone) - 1):.0f}",
                      summary(theirs, 2), f"{share:.2f}", "0.5")
