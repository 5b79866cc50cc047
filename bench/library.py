"""Runs perfhist_bench on the stacks of a real recording, and sets its figures beside each other."""
import collections
import json
import os
import subprocess
import tempfile

from measure import ROOT, Bench, Table, measure, output, ratio, summary

# A title, the two figures as a benchmark and its counter, and the most that their ratio should be.
ROWS = [
    ("Repeated addresses, one sample a call, beside a bare map, ns", "ingest_repeated<Perfhist> ns",
     "ingest_repeated<BareMap> ns", "1.3"),
    ("The same in arrays, ns", "ingest_repeated<InArrays> ns", "ingest_repeated<BareMap> ns", "0.7"),
    ("The same drained from a ring, ns", "ingest_drained ns", "ingest_repeated<BareMap> ns", "0.7"),
    ("From empty, so that half are new, one a call, ns", "ingest_new<Perfhist> ns", "ingest_new<BareMap> ns", "1.5"),
    ("One of 100 stacks of 4 frames, one a call, ns", "ingest_shallow<Perfhist> ns", "ingest_shallow<BareMap> ns", "3"),
    ("The same in arrays, ns", "ingest_shallow<InArrays> ns", "ingest_shallow<BareMap> ns", "1.5"),
    *((f"One of {size:,} stacks of 25 named frames, beside hashing its texts, ns", f"host_frames/{size} named",
       f"host_frames/{size} hashed", "1.5") for size in (100, 100000)),
    *((f"One of {size:,} stacks of interned frames, beside addresses, ns", f"host_frames/{size} ids",
       f"host_frames/{size} raw", "1") for size in (100, 100000)),
    ("Reading 3,000 mappings, beside reading /proc, µs", "host_mappings first", "host_mappings proc", "5"),
    ("The same again, unchanged, µs", "host_mappings unchanged", "host_mappings proc", "2"),
    ("The worst decay of a million stacks, beside the mean, ms", "host_decay worst", "host_decay mean", "2"),
    ("Streams of 100 samples in a log of a million, beside 100,000, µs", "host_window/1000000 us",
     "host_window/100000 us", "1.5"),
    ("A span with two labels, beside a logged sample of one of 100 stacks, ns", "host_spans span", "host_spans sample",
     "2"),
    ("Reading 100,000 entries in bulk, beside cell by cell, ns for each", "host_entries rows", "host_entries cells",
     "0.3"),
    ("Bytes for each distinct stack", "ingest_new<Perfhist> bytes", "ingest_new<BareMap> bytes", "1"),
    ("The worst single add, µs", "worst_add<Perfhist> us", "worst_add<BareMap> us", ""),
    ("The worst 16 adds of a million new stacks, beside the mean add, µs", "worst_of_a_million worst_us",
     "worst_of_a_million mean_us", "3000"),
    ("By id in batches, beside raw addresses, ns", "ingest_by_id ns", "ingest_repeated<Perfhist> ns", "0.2"),
    ("A push of 32 frames into a ring, beside a small bare map, ns", "ring_push ns", "ring_bare_map ns", "1"),
    ("Streams of 100,000 stacks, beside adding them, ms", "first_streams streams_ms", "first_streams add_ms", "1"),
    ("Blocks of 100,000 functions, beside 10,000, ns for each", "blocks_of_functions/100000 ns",
     "blocks_of_functions/10000 ns", "1.2"),
    ("The same, bytes for each (at most 1,000)", "blocks_of_functions/100000 bytes",
     "blocks_of_functions/10000 bytes", ""),
]


def compile_times(bench: Bench) -> None:
    table = Table("Compiling a C++ host at `-O2`", "Host", "`perfhist::compiled`, CPU s", "Header-only, CPU s",
                  "Ratio", "At most")
    for source in sorted(ROOT.glob("examples/cpp/*.cpp")):
        command = ["c++", "-std=c++20", "-O2", f"-I{ROOT}/include", "-c", str(source), "-o", os.devnull]
        commands = [command + ["-DPERFHIST_COMPILED"], command]
        compiled, whole = zip(*([measure(each, ROOT).cpu_seconds for each in commands] for _ in range(bench.runs)))
        table.row(f"`{source.name}`", summary(compiled, 1), summary(whole, 1), f"{ratio(compiled, whole):.2f}", "0.5")


def run(bench: Bench) -> None:
    table = Table("As a library, on the stacks of `service.data`", "Work", "perfhist", "Beside", "Ratio", "At most")
    with tempfile.NamedTemporaryFile() as stacks:
        subprocess.run(["perf", "script", "-F", "ip", "-i", bench.recording("service.data")], stdout=stacks, check=True)
        os.environ["PERFHIST_STACKS"] = stacks.name
        # A process that has read its own mappings does more for each push.
        results = [result for names in ("ingest_|ring_|worst_|first_streams|blocks_of|host_[^m]", "host_mappings")
                   for result in json.loads(output(
                       bench.build / "bin/perfhist_bench", "--benchmark_format=json", f"--benchmark_filter={names}",
                       "--benchmark_enable_random_interleaving", "--benchmark_min_time=0.2",
                       f"--benchmark_repetitions={max(5, bench.runs)}"))["benchmarks"]]
    figures = collections.defaultdict(list)
    for result in results:
        for counter, value in result.items() if result["run_type"] == "iteration" else ():
            figures[f"{result['name'].partition('/iterations')[0]} {counter}"].append(value)
    for title, ours, theirs, target in ROWS:
        table.row(title, summary(figures[ours], 0), summary(figures[theirs], 0),
                  f"{ratio(figures[ours], figures[theirs]):.2f}", target)
    warm, peers = zip(*(map(float, output(bench.build / "bin/unwind_bench").split()) for _ in range(bench.runs)))
    table.row("Unwinding 25 warm frames in place, beside libunwind's `unw_backtrace`, ns", summary(warm, 0),
              summary(peers, 0), f"{ratio(warm, peers):.2f}", "0.5")
