"""Runs perfhist_bench on the stacks of a real recording, and sets its figures beside each other."""
import collections
import json
import os
import subprocess
import tempfile

from measure import ROOT, Bench, Table, measure, output, ratio, summary

# A title, the two figures as a benchmark and its counter, and the most that their ratio should be.
ROWS = [
    ("Raw addresses from empty, beside a bare map, ns", "ingest_new<Perfhist> ns", "ingest_new<BareMap> ns", "1.5"),
    ("The same again, so that all repeat, ns", "ingest_repeated<Perfhist> ns", "ingest_repeated<BareMap> ns", "1.5"),
    ("One of 100 stacks of 4 frames, ns", "ingest_shallow<Perfhist> ns", "ingest_shallow<BareMap> ns", "1"),
    ("Bytes for each distinct stack", "ingest_new<Perfhist> bytes", "ingest_new<BareMap> bytes", "1"),
    ("The worst single add, µs", "worst_add<Perfhist> us", "worst_add<BareMap> us", ""),
    ("The worst 16 adds of a million new stacks, beside the mean add, µs", "worst_of_a_million/iterations:1 worst_us",
     "worst_of_a_million/iterations:1 mean_us", "3000"),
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
        results = json.loads(output(bench.build / "bin/perfhist_bench", "--benchmark_format=json",
                                    "--benchmark_filter=ingest_|ring_|worst_|first_streams|blocks_of",
                                    "--benchmark_enable_random_interleaving", "--benchmark_min_time=0.2",
                                    f"--benchmark_repetitions={max(5, bench.runs)}"))["benchmarks"]
    figures = collections.defaultdict(list)
    for result in results:
        for counter, value in result.items() if result["run_type"] == "iteration" else ():
            figures[f"{result['name']} {counter}"].append(value)
    for title, ours, theirs, target in ROWS:
        table.row(title, summary(figures[ours], 0), summary(figures[theirs], 0),
                  f"{ratio(figures[ours], figures[theirs]):.2f}", target)
    warm, peers = zip(*(map(float, output(bench.build / "bin/unwind_bench").split()) for _ in range(bench.runs)))
    table.row("Unwinding 25 warm frames in place, beside libunwind's `unw_backtrace`, ns", summary(warm, 0),
              summary(peers, 0), f"{ratio(warm, peers):.2f}", "0.5")
