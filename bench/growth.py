"""How time and memory grow with the input."""
import importlib
import random
import struct
import tempfile
from pathlib import Path

from measure import Bench, Command, Table, output, ratio, summary

BASE = {"samples": 30_000, "depth": 12, "processes": 300, "mappings": 20, "symbols": 5_000}


def synthetic(bench: Bench, path: Path, sizes: dict[str, int]) -> Command:
    """Random stacks, half in the kernel's symbols and half in each process's mappings. Returns its report."""
    perf, dice = importlib.import_module("perf_data"), random.Random(1)
    recording = perf.Recording(perf.Event(sample_type=perf.BASIC | perf.CALLCHAIN))
    symbols = [recording.kernel_symbol(f"function_{number}") for number in range(sizes["symbols"])]
    starts = [0x10000 * (1 + number) for number in range(sizes["mappings"])]
    for pid in range(1, 1 + sizes["processes"]):
        recording.comm(pid, f"worker{pid % 4}")
        for start in starts:
            recording.mmap(pid, start, 0x1000, f"/none/{start}.so")
    for _ in range(sizes["samples"]):
        kernel, user = (dice.choices(places, k=sizes["depth"] // 2) for places in (symbols, starts))
        recording.sample(kernel[0], pid=dice.randint(1, sizes["processes"]), mode=perf.KERNEL, time=10,
                         callchain=[perf.CONTEXT_KERNEL, *kernel, perf.CONTEXT_USER, *user])
    return [bench.perfhist, "report", "-q", "-i", recording.write(path),
            "--kallsyms", recording.write_kallsyms(path.with_suffix(".kallsyms"))]


def many_events(bench: Bench, folder: Path, count: int) -> Command:
    """Five samples for each event, each in a function of its own."""
    perf, path = importlib.import_module("perf_data"), folder / f"events{count}"
    fields = perf.BASIC | perf.CALLCHAIN | perf.IDENTIFIER
    events = [perf.Event(f"event{number}", fields, ids=(number + 1,)) for number in range(count)]
    recording = perf.Recording(*events)
    for number in range(5 * count):
        recording.kernel_stack(f"main;f{number}", time=1, event=events[number // 5])
    return [bench.perfhist, "report", "-i", recording.write(path),
            "--kallsyms", recording.write_kallsyms(path.with_suffix(".kallsyms"))]


def one_stack(bench: Bench, folder: Path, depth: int) -> Command:
    path = folder / f"stack{depth}"
    path.write_text(";".join(f"f{number}" for number in range(depth)) + " 1\n")
    return [bench.perfhist, "report", "-i", path]


def print_growth(bench: Bench, table: Table, title: str, small: Command, large: Command) -> None:
    before, after = bench.in_turn(small, large)
    table.row(title, summary(before[0], 3), summary(after[0], 3), f"{ratio(after[0], before[0]):.1f}",
              summary(before[2], 0), summary(after[2], 0), f"{ratio(after[2], before[2]):.1f}")


def growth_table(title: str) -> Table:
    return Table(title, "What grows", "Small, CPU s", "Large, CPU s", "Ratio", "Small, MiB", "Large, MiB", "Ratio")


def tenfold(bench: Bench) -> None:
    table = growth_table("Ten times the input, where the target is at most twelve times the cost")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        small = synthetic(bench, folder / "small", BASE)
        for key, size in BASE.items():
            large = synthetic(bench, folder / "large", BASE | {key: 10 * size})
            print_growth(bench, table, f"{key.capitalize()}, from {size:,}", small, large)
        print_growth(bench, table, "Events, from 1,600",
                     *(many_events(bench, folder, count) for count in (1600, 16000)))
        print_growth(bench, table, "Frames of one stack, with its trees as text, from 6,500",
                     *(one_stack(bench, folder, depth) for depth in (6500, 65000)))
        stored = folder / "profile.pb.gz"
        output(bench.perfhist, "export", "-q", "-i", bench.recording("small.data"), "--to", "pprof", "-o", stored)
        merge: Command = [bench.perfhist, "export", "--to", "pprof", "-o", folder / "sum.pb.gz", "-i"]
        title = f"Merged copies of a pprof file of {stored.stat().st_size / 1000:.0f} kB, from 100"
        print_growth(bench, table, title, [*merge, *[stored] * 100], [*merge, *[stored] * 1000])


def huge(bench: Bench) -> None:
    """The records of service.data, over and over, so that the file grows and its distinct stacks do not."""
    original = bench.recording("service.data")
    whole = original.read_bytes()
    start, size = struct.unpack_from("QQ", whole, 40)
    copies = 3_000_000_000 // size
    with tempfile.NamedTemporaryFile(dir=bench.folder) as file:
        features = bytes(32)  # None, as they lie after the records.
        file.write(whole[:48] + struct.pack("Q", size * copies) + whole[56:72] + features + whole[104:start])
        for _ in range(copies):
            file.write(whole[start:start + size])
        file.flush()
        report: Command = [bench.perfhist, "report", "-q", "-i"]
        print_growth(bench, growth_table("A recording of 3 GB"), f"`service.data`, {copies} times",
                     [*report, original], [*report, file.name])
