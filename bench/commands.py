"""The command beside perf and other tools, and beside itself on one thread."""
import shutil
import tempfile
from pathlib import Path

from chart import draw_bars
from measure import Bench, Command, Table, output, ratio, summary

FLAT = "report --stdio --no-children -g none -i "
# The arguments of both programs, and the targets for CPU time and memory.
CASES = {
    "default, `service.data`": ("report --stdio -i service.data", "150, 100"),
    "default, `compile.data`": ("report --stdio -i compile.data", "15, 10"),
    "`--no-children`, `service.data`": ("report --stdio --no-children -i service.data", "25, 30"),
    "`--hierarchy`, `service.data`": ("report --stdio --hierarchy -i service.data", "15, 15"),
    "flat, `service.data`": (FLAT + "service.data", "6, 5"),
    "flat, `compile.data`": (FLAT + "compile.data", "4, 2"),
    "`diff`, the two service files": ("diff service.data service-new.data", "4, 4"),
    "default, `dwarf.data`": ("report --stdio -i dwarf.data", "10, 5"),
    "`report -b`": ("report --stdio -b -i old-large.data", ""),
    "`diff --stream`": ("diff --stream old-large.data new-large.data", ""),
}
# The same for programs that we did not write, and the target for wall time.
PROGRAMS = {
    "default, `node.data`": ("report --stdio -i node.data", "60"),
    "`--no-inline`, `rustc.data`": ("report --stdio --no-inline -i rustc.data", "25"),
    "`--no-inline`, `cxx.data`": ("report --stdio --no-inline -i cxx.data", "16"),
    "flat, `rustc.data`": (FLAT + "rustc.data", "10"),
}
SHORT_RUNS = 9  # A run of under a second is cheap, and its noise is large.
CLOSE_RUNS = 31  # For a ratio of two such runs that is near its target.


def beside_perf(bench: Bench) -> None:
    table = Table("Beside perf", "Work", "perf, CPU s", "perfhist, CPU s", "Times as fast", "perf, MiB",
                  "perfhist, MiB", "Times less", "At least")
    bars = {}
    for name, (text, targets) in CASES.items():
        words = text.split()
        for word in words:
            if word.endswith(".data"):
                bench.recording(word)
        is_short = text.startswith((FLAT, "diff service"))
        theirs, ours = bench.in_turn(["perf", *words], [bench.perfhist, *words], least_runs=SHORT_RUNS * is_short)
        speed, room = bars[name.replace("`", "")] = ratio(theirs[0], ours[0]), ratio(theirs[2], ours[2])
        table.row(name, summary(theirs[0], 2), summary(ours[0], 3), f"{speed:.1f}", summary(theirs[2], 0),
                  summary(ours[2], 0), f"{room:.1f}", targets)
    if bench.chart:
        bench.chart.write_text(draw_bars(bars, ("perf's CPU time over ours", "perf's peak memory over ours")))


def on_real_programs(bench: Bench) -> None:
    table = Table("Beside perf, on real programs", "Work", "perf, wall s", "perfhist, wall s", "Times as fast",
                  "The same in CPU time", "perf, MiB", "perfhist, MiB", "At least")
    for name, (text, target) in PROGRAMS.items():
        words = text.split()
        bench.recording(words[-1])
        theirs, ours = bench.in_turn(["perf", *words], [bench.perfhist, *words], least_runs=SHORT_RUNS)
        table.row(name, summary(theirs[1], 2), summary(ours[1], 3),
                  *(f"{ratio(theirs[cost], ours[cost]):.1f}" for cost in (1, 0)), summary(theirs[2], 0),
                  summary(ours[2], 0), target)


def beside_samply(bench: Bench) -> None:
    """samply's import unwinds and groups the stacks, but leaves their names to its viewer."""
    table = Table("`report --no-inline` beside `samply import --save-only`", "Recording", "samply, wall s",
                  "perfhist, wall s", "Times as fast", "The same in CPU time", "At least")
    if not shutil.which("samply"):
        table.row("Skipped: samply is not installed. conda-forge has it.")
        return
    with tempfile.TemporaryDirectory() as folder:
        for name, target in {"node": "1", "rustc": "3, 2", "cxx": "2", "service": "1", "compile": "1",
                             "dwarf": "1"}.items():
            data = bench.recording(f"{name}.data")
            theirs, ours = bench.in_turn(["samply", "import", "--save-only", data, "-o", f"{folder}/out.json.gz"],
                                         [bench.perfhist, "report", "--no-inline", "-i", data], least_runs=SHORT_RUNS)
            table.row(f"`{data.name}`", summary(theirs[1], 2), summary(ours[1], 3),
                      *(f"{ratio(theirs[cost], ours[cost]):.1f}" for cost in (1, 0)), target)


def annotating(bench: Bench) -> None:
    table = Table("`annotate` of one function, as assembly", "Function", "perf, CPU s", "perfhist, CPU s",
                  "Times as fast", "perf, wall s", "perfhist, wall s", "Times as fast", "At least")
    for name, function in ("cxx.data", "main"), ("rustc.data", "llvm::ScalarEvolution::getRangeRef"):
        words: Command = ["annotate", "--stdio", "-i", bench.recording(name), function]
        theirs, ours = bench.in_turn(["perf", *words], [bench.perfhist, *words, "--asm"], least_runs=SHORT_RUNS)
        table.row(f"`{function}` of `{name}`",
                  *(cell for cost in (0, 1) for cell in (summary(theirs[cost], 2), summary(ours[cost], 3),
                                                         f"{ratio(theirs[cost], ours[cost]):.1f}")), "4")


def over_time(bench: Bench) -> None:
    table = Table("Beside the default report of `service.data`", "Work", "Report, wall s", "This, wall s",
                  "In reports, wall", "In reports, CPU", "At most")
    old, new = bench.recording("service.data"), bench.recording("service-new.data")
    with tempfile.TemporaryDirectory() as folder:
        cases: list[tuple[str, Command, str]] = [
            ("`timeline`", ["timeline", "-i", old], "1.5"),
            ("The page", ["export", "--to", "html", "-o", f"{folder}/page.html", "-i", old], "2"),
            ("The page of a diff", ["diff", "--html", f"{folder}/page.html", old, new], "4")]
        for name, words, target in cases:
            report, ours = bench.in_turn([bench.perfhist, "report", "-i", old], [bench.perfhist, *words],
                                         least_runs=CLOSE_RUNS)
            table.row(name, summary(report[1], 3), summary(ours[1], 3),
                      *(f"{ratio(ours[cost], report[cost]):.2f}" for cost in (1, 0)), target)


def beside_others(bench: Bench) -> None:
    table = Table("Beside other tools, on `service.data`", "Work", "Peer", "Peer, CPU s", "perfhist, CPU s",
                  "Times as fast", "At least")
    data = bench.recording("service.data")
    with tempfile.TemporaryDirectory() as folder:
        stored = Path(folder) / "profile.pb.gz"
        export: Command = [bench.perfhist, "export", "-q", "-i", data, "--to", "pprof", "-o", stored]
        output(*export)
        cases: list[tuple[str, str, Command, Command, str]] = [
            ("`export --to pprof`", "samply import --save-only", [data, "-o", f"{folder}/out.json.gz"], export, "1"),
            ("flat, of that file", "go tool pprof -top", [stored], [bench.perfhist, *FLAT.split(), stored], "5"),
            ("default, of that file", "go tool pprof -top", [stored], [bench.perfhist, "report", "-i", stored], ""),
            ("`export --to folded`", "perf script", ["-i", data], [*export[:-3], "folded"], "10")]
        for name, peer, arguments, own, target in cases:
            if not shutil.which(peer.split()[0]):
                table.row(name, f"`{peer}`", "Skipped: it is not installed. conda-forge has it.", "", "", target)
                continue
            ours, theirs = bench.in_turn(own, [*peer.split(), *arguments])
            table.row(name, f"`{peer}`", summary(theirs[0], 2), summary(ours[0], 3), f"{ratio(theirs[0], ours[0]):.1f}",
                      target)


def with_threads(bench: Bench) -> None:
    """The floor is what the machine gives to work that shares nothing: two reports at once, over two in turn."""
    table = Table("Threads", "Default report", "One, wall s", "Two, wall s", "Two over one", "The floor",
                  "Over the floor", "At most")
    for name in "service.data", "rustc.data":
        report: Command = [bench.perfhist, "report", "-i", bench.recording(name), "--jobs"]
        side_by_side: Command = ["sh", "-c", '"$@" & "$@" && wait $!', "sh", *report, "1"]
        pair, one, two = bench.in_turn(side_by_side, [*report, "1"], [*report, "2"], least_runs=CLOSE_RUNS)
        table.row(f"`{name}`", summary(one[1], 3), summary(two[1], 3), f"{ratio(two[1], one[1]):.2f}",
                  f"{ratio(pair[1], one[1]) / 2:.2f}", f"{2 * ratio(two[1], pair[1]):.2f}", "1.2")


def with_long_lists(bench: Bench) -> None:
    table = Table("Long lists and names, in a report of 30,000 functions", "Work", "This", "Beside", "Ratio", "At most")
    with tempfile.TemporaryDirectory() as name:
        stacks, names = Path(name, "folded"), Path(name, "names")
        stacks.write_text("".join(f"main;f{index};leaf 1\n" for index in range(30000)))
        names.write_text("".join(f"f{index}\n" for index in range(3000)))
        report: Command = [bench.perfhist, "report", "-g", "none", "-i", stacks]
        many, one = bench.in_turn([*report, "-S", f"file://{names}"], [*report, "-S", "f1"], least_runs=CLOSE_RUNS)
        table.row("`-S` with 3,000 names, beside one, CPU s", summary(many[0], 3), summary(one[0], 3),
                  f"{ratio(many[0], one[0]):.2f}", "1.2")
        sizes = []
        for count in 30000, 3000:
            stacks.write_text("L" * count + " 1\n" + "".join(f"f{index} 5\n" for index in range(count)))
            sizes.append(len(output(*report, "-s", "srcline")))
        table.row("Bytes printed with one name as long as there are rows, beside a tenth of both", *map(str, sizes),
                  f"{sizes[0] / sizes[1]:.1f}", "12")
