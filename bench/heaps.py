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
QUERIES = """create table t(a integer primary key, b text);
with recursive n(i) as (select 1 union all select i + 1 from n where i < 500000)
  insert into t select i, printf('%08d', i * 7919 % 10007) from n;
create index by_b on t(b); select count(distinct b), max(b) from t;"""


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
        if not shutil.which("heaptrack") or not shutil.which("sqlite3"):
            return table.row("Skipped: heaptrack or sqlite3 is not installed.")
        # heaptrack's helper runs out of memory on cc1plus. Without it, heaptrack only costs less.
        whole: list[tuple[str, Command, Command]] = [("sqlite3", ["sqlite3", ":memory:", QUERIES], []),
                                                     ("cc1plus, beside `--raw`", compiler, ["--raw"]),
                                                     ("The loop", [folder / "loop", "2000000"], [])]
        for title, program, flags in whole:
            peer: Command = ["heaptrack", *flags, "-o", folder / "peer", *program]
            alone, ours, theirs = (cost[0] for cost in bench.in_turn(
                program, [*preload, "PERFHIST_HEAP_INTERVAL=1", *program], peer))
            share = (ratio(ours, alone) - 1) / (ratio(theirs, alone) - 1)
            table.row(title, "All", summary(alone, 2), summary(ours, 2), f"{100 * (ratio(ours, alone) - 1):.0f}",
                      summary(theirs, 2), f"{share:.2f}", "0.5")
