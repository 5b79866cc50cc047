"""Builds programs, and reads recordings of them: synthetic ones where the places matter, and else real ones."""
import os
import re
import shutil
import socket
import subprocess
import time
import unittest
import urllib.request

import perf_data as perf
from command_case import CommandCase
from harness import BUILD, CC, ROOT, output, run

BASE = 0x550000000000
WORK = """static volatile unsigned long sink;
static inline __attribute__((always_inline)) void inlined(unsigned long i) {
  sink += i * i;
}
__attribute__((noinline)) void leaf(void) { for (long i = 0; i < 60000000; i++) inlined(i); }
__attribute__((noinline)) void middle(void) { leaf(); sink++; }
int main(void) { middle(); }
"""


def needs(*tools):
    missing = [tool for tool in tools if not shutil.which(tool)]
    return unittest.skipIf(missing, f"not installed: {', '.join(missing)}")


class ProgramCase(CommandCase):
    event = "cpu-clock:u"

    def tool(self, *words, **options):
        return output(*words, cwd=self.folder, **options)

    def compile(self, source, *flags, name="app", compiler=CC[0], suffix="c"):
        (self.folder / f"{name}.{suffix}").write_text(source)
        self.tool(compiler, f"{name}.{suffix}", "-o", name, *flags)
        return self.folder / name

    def run_host(self, source, *arguments):
        (self.folder / "host.c").write_text(source)
        self.tool(*CC, "host.c", "-o", "host", "-I", ROOT / "include", "-L", BUILD / "lib", "-lperfhist",
                  f"-Wl,-rpath,{BUILD}/lib")
        return self.tool(*self.capped("./host", *arguments)).splitlines()

    def capped(self, *words):
        """The words that run a program. A test of a limit adds its caps."""
        return words

    def starts(self, binary, prefix=""):
        return {name: int(start, 16) for start, name in re.findall(r"(\w+) [tTwW] (.*)", output(prefix + "nm", binary))}

    def instruction(self, binary, function, pattern):
        """The address of the first instruction of `function` that matches."""
        text = output("objdump", "-d", "--no-show-raw-insn", f"--disassemble={function}", binary)
        return int(re.search(rf"(?m)^ *(\w+):\t{pattern}", text)[1], 16)

    def sample_at(self, binary, *offsets, build_id=None, fields=perf.CALLCHAIN):
        """Writes a recording with a sample at each file offset, which is its only frame."""
        recording = perf.Recording(perf.Event(sample_type=perf.BASIC | fields))
        recording.mmap2(1, BASE, 1 << 30, str(binary), inode=0, build_id=build_id)
        for offset in offsets:
            recording.sample(BASE + offset, time=1, callchain=[perf.CONTEXT_USER, BASE + offset])
        recording.write(self.data)

    def record(self, *words):
        if not shutil.which("perf"):
            self.skipTest("perf is not installed")
        done = run("perf", "record", "-q", "-N", "--no-bpf-event", "-e", self.event, "-o", self.data, *words,
                   cwd=self.folder, env=os.environ | {"HOME": str(self.folder)})
        if done.returncode:
            self.skipTest(f"perf cannot record here: {done.stderr}")

    def serve(self, folder):
        """Returns the URL of a web server for `folder`. Its requests go to the file `log`."""
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        with open(self.folder / "log", "w") as log:
            server = subprocess.Popen(["python3", "-m", "http.server", "-b", "127.0.0.1", "-d", folder, str(port)],
                                      stdout=subprocess.DEVNULL, stderr=log)
        self.addCleanup(server.wait)
        self.addCleanup(server.kill)
        for _ in range(200):
            try:
                urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"http://127.0.0.1:{port}").close()
                return f"http://127.0.0.1:{port}"
            except OSError:
                time.sleep(0.05)
        self.fail("the server did not start")

    def paths(self, *flags):
        return {path: int(period) for path, period in
                (line.rsplit(" ", 1) for line in self.lines("export", "--to", "folded", *flags))}

    def periods(self, sort, *flags):
        """{keys: period}, with a blank between keys and no marks of modes."""
        rows = self.lines("report", "-q", "-g", "none", "--no-children", "-F", f"period,{sort}", "-s", sort, "-t", "|",
                          *flags)
        table = {}
        for period, *keys in (row.split("|") for row in rows):
            key = " ".join(re.sub(r"^\[.\] ", "", key.strip()) for key in keys)
            table[key] = table.get(key, 0) + int(period)
        return table

    def share(self, paths, pattern):
        return sum(period for path, period in paths.items() if re.search(pattern, path)) / sum(paths.values())

    def warnings(self, *flags):
        return self.perfhist("report", "--stdio", *flags).stderr
