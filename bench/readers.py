"""Each reader beside that of folded text, on the same samples."""
import json
import subprocess
import tempfile
from pathlib import Path

from measure import Bench, Command, Table, output, ratio, summary


def as_cpuprofile(stacks: list[list[str]]) -> str:
    ids: dict[tuple[int, str], int] = {}
    samples = []
    for stack in stacks:
        node = 1
        for name in stack:
            node = ids.setdefault((node, name), len(ids) + 2)
        samples.append(node)
    children: dict[int, list[int]] = {}
    for (parent, _), node in ids.items():
        children.setdefault(parent, []).append(node)
    nodes = [{"id": node, "hitCount": 0, "children": children.get(node, []),
              "callFrame": {"functionName": name, "scriptId": "1", "url": "", "lineNumber": 1, "columnNumber": 1}}
             for (_, name), node in [((0, "(root)"), 1), *ids.items()]]
    return json.dumps({"nodes": nodes, "startTime": 0, "samples": samples, "timeDeltas": [1000] * len(samples)},
                      separators=(",", ":"))


def beside_folded(bench: Bench) -> None:
    """The folded text has a line for each sample, as the other files have an entry for each."""
    table = Table("Readers, on the samples of `node.data`", "Format", "MB", "CPU s", "Over folded, CPU", "Peak MiB")
    data = bench.recording("node.data")
    lines = [line.rsplit(" ", 1) for line in output(bench.perfhist, "export", "-q", "-i", data, "--to", "folded")
             .splitlines()]
    period = min(int(total) for _, total in lines)
    paths = [path for path, total in lines for _ in range(int(total) // period)]
    with tempfile.TemporaryDirectory() as name:
        forms = "folded", "folded.gz", "folded.zst", "pprof", "otlp", "cpuprofile", "bpftrace"
        files = {form: Path(name, form) for form in forms}
        files["folded"].write_text("".join(f"{path} 1\n" for path in paths))
        subprocess.run(["gzip", "-k", files["folded"]], check=True)
        subprocess.run(["zstd", "-q", files["folded"]], check=True)
        output(bench.perfhist, "export", "-q", "-i", data, "--to", "pprof", "-o", files["pprof"])
        output(bench.perfhist, "export", "-q", "-i", data, "--to", "otlp", "--times", "-o", files["otlp"])
        files["cpuprofile"].write_text(as_cpuprofile([path.split(";") for path in paths]))
        files["bpftrace"].write_text("".join(
            "@[\n" + "".join(f"    {frame}+16\n" for frame in reversed(path.split(";"))) + "]: 1\n" for path in paths))
        report: Command = [bench.perfhist, "report", "-q", "-g", "none", "-i"]
        costs = bench.in_turn(*([*report, path] for path in files.values()))
        for (form, path), (cpu, _, peak) in zip(files.items(), costs):
            table.row(form, f"{path.stat().st_size / 1e6:.1f}", summary(cpu, 3), f"{ratio(cpu, costs[0][0]):.2f}",
                      summary(peak, 0))
