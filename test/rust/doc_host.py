"""The host of docs/rust.md, as a package of its own. `doc_host.py FOLDER DEPENDENCY` builds and checks it."""
import re
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).resolve().parents[2] / "docs/rust.md"

# One thread is called "boss" and two "worker". All wait for the end of the input.
THREADS = """
import os, pathlib, threading
threads = [threading.Thread(target=os.read, args=(0, 1)) for _ in range(2)]
for thread in threads:
    thread.start()
for thread, name in zip([*threads, threading.main_thread()], ["worker", "worker", "boss"]):
    pathlib.Path(f"/proc/self/task/{thread.native_id}/comm").write_text(name)
print(flush=True)
os.read(0, 1)
"""


def create(folder, dependency):
    [source] = re.findall(r"^```rust\n(.*?)^```", PAGE.read_text(), re.MULTILINE | re.DOTALL)
    (folder / "src").mkdir(parents=True)
    (folder / "src/main.rs").write_text(source)
    (folder / "Cargo.toml").write_text('[package]\nname = "host"\nversion = "0.0.0"\nedition = "2021"\n'
                                       f"[dependencies]\nperfhist = {{ {dependency} }}\n")


def check(program, folder):
    """Each thread is seen 100 times, for 10 ms."""
    with subprocess.Popen([sys.executable, "-c", THREADS], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as target:
        target.stdout.readline()
        table = subprocess.check_output([program, str(target.pid)], cwd=folder, text=True)
    sums = {"boss": 0, "worker": 0}
    for share, milliseconds, _, comm, _ in map(str.split, table.splitlines()):
        sums[comm] += int(milliseconds)
        assert share == f"{int(milliseconds) / 3000:.1%}", table
    assert sums == {"boss": 1000, "worker": 2000}, table
    assert (folder / "profile.html").read_text().rstrip().endswith("</html>")


if __name__ == "__main__":
    host = Path(sys.argv[1])
    create(host, sys.argv[2])
    subprocess.run(["cargo", "build", "--quiet", "--target-dir", "target"], cwd=host, check=True)
    check(host / "target/debug/host", host)
