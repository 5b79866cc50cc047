"""Each limit on what a small file expands to, just below it and just above, within 1 GB and 20 seconds."""
import resource
import subprocess
import unittest
import zlib

from command_case import PERFHIST, CommandCase
from harness import SANITIZED
from samples import message

START = message((1, message((1, 1))), (6, b""), (6, b"cpu"))
MIB = 1 << 20


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


@unittest.skipIf(SANITIZED, "ASan needs more address space than the cap")
class Limits(CommandCase):
    def read(self, *pieces, flags=("-g", "none")):
        packer = zlib.compressobj(6, wbits=31)
        self.data.write_bytes(b"".join(map(packer.compress, pieces)) + packer.flush())
        return subprocess.run([PERFHIST, "report", "--jobs", "1", *flags], cwd=self.folder, preexec_fn=capped,
                              stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)

    def check(self, pieces_of, most, cause):
        below, above = (self.read(*pieces_of(size)) for size in (most, most + 1))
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

    def test_trees_grow_no_faster_than_their_stacks(self):
        for flags in [], ["--json"], ["-g", "flat"]:
            usual, deep, deepest = (self.read(";".join(f"f{i}" for i in range(depth)).encode() + b" 1\n", flags=flags)
                                    for depth in (250, 6500, 65000))
            self.assertEqual([done.returncode for done in (usual, deep, deepest)], [0] * 3, deepest.stderr)
            self.assertNotIn("cut", usual.stdout)
            self.assertIn("cut", deep.stdout)
            self.assertLess(len(deepest.stdout), 12 * len(deep.stdout))
