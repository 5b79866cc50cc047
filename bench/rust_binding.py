"""What the Rust crate's safe API adds to the C call."""
import collections
import statistics

from measure import ROOT, Bench, Table, output


def run(bench: Bench) -> None:
    """One process takes turns at the three ways, so each ratio is the median of those of its rounds."""
    output("cmake", "--build", bench.build, "--target", "perfhist_static")
    lines = output("env", f"PERFHIST_PREFIX={bench.build}", "cargo", "bench", "--quiet", "--offline", "--bench", "add",
                   "--manifest-path", ROOT / "capi/rust/Cargo.toml", "--target-dir", bench.build / "bench/rust")
    cases = collections.defaultdict(list)
    for depth, nr_stacks, *times in map(str.split, lines.splitlines()):
        cases[f"{nr_stacks} of depth {depth}"].append([float(time) for time in times])
    table = Table("Adding a stack of interned frames from Rust", "Stacks", "Safe Rust, ns", "The C call, ns", "Ratio",
                  "At most", "The C call with one struct for all, ns", "Ratio")
    for title, rounds in cases.items():
        safe, new, kept = (f"{statistics.median(times):.1f}" for times in zip(*rounds))
        to_new, to_kept = (f"{statistics.median(times[0] / times[way] for times in rounds):.2f}" for way in (1, 2))
        table.row(title, safe, new, to_new, "1.2", kept, to_kept)
