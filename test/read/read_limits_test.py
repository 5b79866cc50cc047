"""Each limit on what a small file expands to, just below it and just above, within 1 GB and 20 seconds."""
import resource
import struct
import subprocess
import unittest
import zlib

import perf_data as perf
from command_case import PERFHIST, CommandCase
from harness import FULL, SANITIZED
from samples import message

START = message((1, message((1, 1))), (6, b""), (6, b"cpu"))
MIB = 1 << 20


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def zstd_records(kind, size, count, together):
    """A recording whose records are zeros but for their headers, with `together` in each compressed record."""
    header = struct.pack("<IHH", kind, 0, 8 + size)
    blocks = (8 << 3).to_bytes(3, "little") + header + (size << 3 | 2).to_bytes(3, "little") + b"\0"
    recording = perf.Recording(perf.Event())
    recording.sample(0x1000)
    for at in range(0, count, together):
        start = b"" if at else b"\x28\xb5\x2f\xfd\x00\x58"
        recording.record(perf.RECORD_COMPRESSED, start + blocks * min(together, count - at))
    return recording.file_layout()


@unittest.skipIf(SANITIZED, "ASan needs more address space than the cap")
class Limits(CommandCase):
    def read(self, *pieces, flags=("-g", "none"), packed=True):
        packer = zlib.compressobj(6, wbits=31)
        self.data.write_bytes(b"".join([*map(packer.compress, pieces), packer.flush()] if packed else pieces))
        return subprocess.run([PERFHIST, "report", "--jobs", "1", *flags], cwd=self.folder, preexec_fn=capped,
                              stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)

    def check(self, pieces_of, most, cause, **how):
        below, above = (self.read(*pieces_of(size), **how) for size in (most, most + 1))
        self.assertEqual(below.returncode, 0, below.stderr)
        self.assertEqual(above.returncode, 1, above.stderr)
        self.assertIn(cause, above.stderr)

    def test_bytes_once_unpacked(self):
        self.check(lambda size: [b"a 1\n", b"#" * (size % MIB), *[b"#" * (MIB - 1) + b"\n"] * (size // MIB - 1),
                                 b"#" * (MIB - 5) + b"\n"], 256 * MIB, "the limit of 256 MiB")

    def test_parts_of_a_pprof_file(self):
        self.check(lambda size: [START, message((6, b"")) * (size - 3)], 2**21, "the limit of 2097152")

    def test_frames_that_a_pprof_file_expands_to(self):
        # The location costs 16 for each line. A sample costs 12 and 4, and for each frame 1 and an eighth.
        lines = message((5, message((1, 1), (2, 1))), (4, message((1, 1), *[(4, message((1, 1)))] * 60000)))
        most = (2**26 - 16 * 60000) // (60000 + 12 + 7500 + 4)
        self.check(lambda size: [START, lines, message((2, message((1, [1]), (2, [1])))) * size], most, "67,108,864")

    def test_items_of_a_list(self):
        self.check(lambda size: [START, message((13, [0] * size))], 2**17, "131,072")

    def test_frames_of_a_stack_and_bytes_of_a_name_in_each_text(self):
        for start, frame, end in [(b"", b"f;", b" 1\n"), (b"@[\n", b"  f+1\n", b"]: 1\n"),
                                  (b"app 1 1.0: e:\n", b"\t 10 f (/a)\n", b"")]:
            self.check(lambda size: [start, frame * size, end], 65535, "deeper than the limit")
        self.check(lambda size: [b"f" * 9 + b";" + b"f" * size, b" 1\n"], MIB, "longer than the limit")
        self.check(lambda size: [b"@[\n ", b"f" * size, b"\n]: 1\n"], MIB, "longer than the limit")

    def check_a_gibibyte(self):
        for size, code in (1024 * MIB, 0), (1024 * MIB + 1, 1):
            # One unused string, whose length takes five bytes, fills a sparse file.
            length = size - len(START) - 6
            with self.data.open("wb") as file:
                file.write(START + b"\x32" + bytes(length >> 7 * i & 127 | 128 * (i < 4) for i in range(5)))
                file.truncate(size)
            for command in '"$0" report -i perf.data', 'cat perf.data | "$0" report -i -':
                done = subprocess.run(["sh", "-c", f"ulimit -v 4000000; ulimit -t 20; {command}", PERFHIST],
                                      cwd=self.folder, capture_output=True, text=True, check=False)
                self.assertEqual((done.returncode, "1 GiB" in done.stderr), (code, bool(code)), done.stderr)

    if FULL:  # It takes gigabytes.
        test_bytes_of_a_pprof_file_and_of_a_stream = check_a_gibibyte

    def test_bytes_of_a_line(self):
        self.check(lambda size: [b"a 1\n", b"#" * size, b"\n"], 64 * MIB, "the limit of 64 MiB")

    def test_labels_of_a_sample(self):
        def pieces(size):
            labels = [(3, message((1, 2 + i), (3, 1))) for i in range(size)]
            return [START, *(message((6, b"k%d" % i)) for i in range(size)), message((2, message((2, [1]), *labels)))]
        self.check(pieces, 1024, "limit")

    def test_events(self):
        def pieces(size):
            events = [perf.Event(f"e{i}", perf.BASIC | perf.IDENTIFIER, ids=(i + 1,), config=i) for i in range(size)]
            recording = perf.Recording(*events)
            for event in events:
                recording.sample(0x1000, event=event)
            return [recording.file_layout()]
        self.check(pieces, 16384, "the limit of 16384", packed=False)

    def test_records_of_threads_once_unpacked(self):
        # The record that passes the limit is still taken.
        self.check(lambda size: [zstd_records(perf.RECORD_COMM, 32768, size, 64)], 64 * MIB // 32768 + 1,
                   "the limit of 64 MiB", packed=False)

    def test_one_zstd_record_once_unpacked(self):
        self.check(lambda size: [zstd_records(perf.RECORD_FINISHED_ROUND, 65520, size, size)], 256 * MIB // 65528,
                   "the limit of 256 MiB", packed=False)

    def test_trees_grow_no_faster_than_their_stacks(self):
        for flags in [], ["--json"], ["-g", "flat"]:
            usual, deep, deepest = (self.read(";".join(f"f{i}" for i in range(depth)).encode() + b" 1\n", flags=flags)
                                    for depth in (250, 6500, 65000))
            self.assertEqual([done.returncode for done in (usual, deep, deepest)], [0] * 3, deepest.stderr)
            self.assertNotIn("cut", usual.stdout)
            self.assertIn("cut", deep.stdout)
            self.assertLess(len(deepest.stdout), 12 * len(deep.stdout))
