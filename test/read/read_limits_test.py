"""Each limit on a profile and on what it expands to, just below it and just above."""
import functools
import gzip
import re
import struct
import subprocess

import perf_data as perf
import samples
from harness import FULL
from limit_case import GIB, KIB, MIB, LimitCase
from samples import message
from scheduled import ALLOC, Allocations, Scheduled

START = message((1, message((1, 1))), (6, b""), (6, b"cpu"))


def commented(size):
    """Folded text of `size` bytes, in pieces."""
    return [b"a 1\n", b"#" * (size % MIB), *[b"#" * (MIB - 1) + b"\n"] * (size // MIB - 1), b"#" * (MIB - 5) + b"\n"]


def padded_pprof(size):
    """A pprof file of `size` bytes, in pieces. Most is its last string."""
    rest = size - len(START) - 6
    return [START + b"\x32" + samples.varint(rest | 1 << 28)[:4] + bytes([rest >> 28]), bytes(rest % MIB),
            *[bytes(MIB)] * (rest // MIB)]


def gzipped(data):
    return gzip.compress(data, compresslevel=6)


def zstd(data):
    return subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout


def zstd_records(kind, size, count, together, total=0):
    """A recording whose records are zeros but for their headers, with `together` in each compressed record. Others
    fill the records of the file up to `total` bytes."""
    header = struct.pack("<IHH", kind, 0, 8 + size)
    blocks = (8 << 3).to_bytes(3, "little") + header + (size << 3 | 2).to_bytes(3, "little") + b"\0"
    recording = perf.Recording(perf.Event())
    recording.sample(0x1000)
    for at in range(0, count, together):
        start = b"" if at else b"\x28\xb5\x2f\xfd\x00\x58"
        recording.record(perf.RECORD_COMPRESSED, start + blocks * min(together, count - at))
    while (rest := total - sum(map(len, recording.records))) > 0:
        recording.record(perf.RECORD_FINISHED_ROUND, bytes(rest - 8 if rest < 64 * KIB else 60000))
    return recording.file_layout()


class Limits(LimitCase):
    def read(self, *pieces, flags=("-g", "none"), packed=True, file_size=0, pack=gzipped):
        """Each piece is a member of a gzip file, which zeros fill up to `file_size`."""
        data = b"".join(map(functools.cache(pack), pieces) if packed else pieces)
        self.data.write_bytes(data.ljust(file_size, b"\0"))
        return self.perfhist("report", *flags)

    def check(self, pieces_of, most, cause, **how):
        below, above = (self.read(*pieces_of(size), **how) for size in (most, most + 1))
        self.assertEqual(below.returncode, 0, below.stderr)
        self.assertEqual(above.returncode, 1, above.stderr)
        self.assertIn(cause, above.stderr)

    def test_bytes_once_unpacked(self):
        self.check(padded_pprof, 256 * MIB, "the limit of 256 MiB")

    def test_packed_text_is_streamed_up_to_its_limit(self):
        self.gigabytes = 0.2
        self.check(commented, GIB, "the limit of 1024 MiB", pack=zstd)

    def check_parts(self, most, **how):
        self.check(lambda size: [START, message((6, b"")) * (size - 3)], most, f"the limit of {most}", **how)

    def test_parts_of_a_pprof_file(self):
        self.check_parts(2**21)
        self.check_parts(2 * 1500000, file_size=1500000)

    def check_frames(self, most, **how):
        # The location costs 16 for each line. A sample costs 12 and 4, and for each frame 1 and an eighth.
        lines = message((5, message((1, 1), (2, 1))), (4, message((1, 1), *[(4, message((1, 1)))] * 60000)))
        self.check(lambda size: [START, lines, message((2, message((1, [1]), (2, [1])))) * size],
                   (most - 16 * 60000) // (60000 + 12 + 7500 + 4), "67,108,864", **how)

    def test_frames_that_a_pprof_file_expands_to(self):
        self.check_frames(2**26)

    def test_frames_that_a_larger_file_expands_to(self):
        self.check_frames(256 * 300000, file_size=300000)

    def test_items_of_a_list(self):
        self.check(lambda size: [START, message((13, [0] * size))], 2**17, "131,072")

    def test_frames_of_a_stack_and_bytes_of_a_name_in_each_text(self):
        for start, frame, end in [(b"", b"f;", b" 1\n"), (b"@[\n", b"  f+1\n", b"]: 1\n"),
                                  (b"app 1 1.0: e:\n", b"\t 10 f (/a)\n", b"")]:
            self.check(lambda size: [start, frame * size, end], 65535, "deeper than the limit")
        self.check(lambda size: [b"f" * 9 + b";" + b"f" * size, b" 1\n"], MIB, "longer than the limit")
        self.check(lambda size: [b"@[\n ", b"f" * size, b"\n]: 1\n"], MIB, "longer than the limit")

    def test_bytes_of_a_name_a_path_and_a_label_in_pprof(self):
        # Each refers to string 2, which is the long one.
        for function, mapping, label in [([(2, 2)], [], []), ([(2, 1), (4, 2)], [], []), ([(2, 1)], [(5, 2)], []),
                                         ([(2, 1)], [], [(1, 2), (2, 1)]), ([(2, 1)], [], [(1, 1), (2, 2)])]:
            rest = message((5, message((1, 1), *function)), (3, message((1, 1), (3, 0x1000), *mapping)),
                           (4, message((1, 1), (2, 1), (4, message((1, 1))))),
                           (2, message((1, [1]), (2, [1]), *[(3, message(*label))] * bool(label))))
            with self.subTest(function=function, mapping=mapping, label=label):
                self.check(lambda size: [START, message((6, b"f" * size)), rest], MIB, "longer than the limit")

    def test_the_sum_of_periods(self):
        for sign in b"", b"-":
            self.check(lambda size: [b"a %d\nb %s%d\n" % (2**62, sign, size - 2**62)], 2**63 - 1, "63 bits")

    def test_the_first_fraction_of_a_stream(self):
        for size, code in (64 * KIB, 0), (64 * KIB + 1, 1):
            self.data.write_text("a 1\n".ljust(size - 7, "#") + "\nb 0.5\nc 1\n")
            done = self.piped("export", "--to", "folded")
            self.assertEqual((done.returncode, "b 0.5" in done.stdout, "fraction" in done.stderr),
                             (code, not code, bool(code)), done.stderr)

    def test_bytes_of_a_line(self):
        self.check(lambda size: [b"a 1\n", b"#" * size, b"\n"], 64 * MIB, "the limit of 64 MiB")

    def test_labels_of_a_sample(self):
        def pieces(size):
            labels = [(3, message((1, 2 + i), (3, 1))) for i in range(size)]
            return [START, *(message((6, b"k%d" % i)) for i in range(size)), message((2, message((2, [1]), *labels)))]
        self.check(pieces, 1024, "limit")

    def test_branches_of_a_sample(self):
        def pieces(size):
            recording = perf.Recording(perf.Event(sample_type=perf.BASIC | perf.BRANCH_STACK))
            recording.sample(0x1000, words={perf.BRANCH_STACK: [size, *[0x1020, 0x1010, 0] * size]})
            return [recording.file_layout()]
        self.check(pieces, 1024, "more branches than the limit", packed=False)

    def test_fields_and_tracing_data(self):
        for count, code in (256, 0), (257, 1):
            made = Allocations(ALLOC.replace("\n\n", "".join(f"\n\tfield:int f{i};\toffset:0;\tsize:4;"
                                                             for i in range(count)) + "\n", 1))
            made.allocate("main", 1)
            done = self.read(made.file_layout(), flags=[f"--field=f{i}=1" for i in range(count)], packed=False)
            self.assertEqual((done.returncode, "limit of 256" in done.stderr), (code, bool(code)), done.stderr)

        def padded(size):
            made.features[perf.FEATURE_TRACING_DATA] = made.features[perf.FEATURE_TRACING_DATA].ljust(size, b"\0")
            return [made.pipe_layout()]
        self.check(padded, 64 * MIB, "the limit of 64 MiB", flags=["-s", "node"], packed=False)

    def test_switches_once_unpacked(self):
        def pieces(size):
            made = Scheduled(has_stacks=False)
            made.back(0)
            switch = made.records.pop()
            made.record(perf.RECORD_COMPRESSED, zstd(switch * size))
            return [made.file_layout()]
        self.check(pieces, 256 * MIB // 64, "the limit of 256 MiB", flags=["--wall"], packed=False)

    def test_events(self):
        def pieces(size):
            events = [perf.Event(f"e{i}", perf.BASIC | perf.IDENTIFIER, ids=(i + 1,), config=i) for i in range(size)]
            recording = perf.Recording(*events)
            for event in events:
                recording.sample(0x1000, event=event)
            return [recording.file_layout()]
        self.check(pieces, 16384, "the limit of 16384", packed=False)

    def check_records(self, limit, payload, total=0):
        # A record costs 64 bytes more than its payload. The one that passes the limit is still taken.
        self.check(lambda size: [zstd_records(perf.RECORD_COMM, payload, size, 64, total)], limit // (payload + 64) + 1,
                   "the limit of 64 MiB, or 64 times", packed=False)

    def test_records_of_threads_once_unpacked(self):
        self.check_records(64 * MIB, 32768)
        self.check_records(80 * MIB, 32768, 80 * MIB // 64)

    def test_samples_that_wait_for_deferred_frames(self):
        # The sample that passes the limit still waits. The next ends the wait of all before it.
        most = 64 * MIB // 32768 + 1
        for count, expected in (most, f"0x1010;call {most}\n"), (most + 1, f"0x1010;call 1\ncall {most}\n"):
            recording = perf.Recording(perf.Event(sample_type=perf.BASIC | perf.CALLCHAIN | perf.RAW))
            call = recording.kernel_symbol("call")
            recording.sample(call, time=1, mode=perf.KERNEL, raw=bytes(32768 - 9 * 8 - 4),
                             callchain=[perf.CONTEXT_KERNEL, call, perf.CONTEXT_DEFERRED, 7])
            recording.round()
            recording.records += recording.records[-2:] * (count - 1)
            recording.deferred(7, [0x1010], time=2)
            self.data.write_bytes(recording.pipe_layout())
            done = self.piped("export", "--to", "folded", "--kallsyms", recording.write_kallsyms(self.folder / "list"))
            self.assertEqual((done.stdout, "lack their deferred" in done.stderr), (expected, count > most))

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

    def test_frames_that_the_trees_of_a_table_show_below_the_usual_depth(self):
        # Each leaf has a tree of one path. The first hundred have a million frames that lie over 256 deep.
        def pieces(size):
            return [*(b"f;" * (256 + 9999 + (size - 10**6) * (leaf == 0)) + b"g%d 2\n" % leaf for leaf in range(100)),
                    b"f;" * 20 + b"last 1\n"]
        for size, depth in (10**6, 21), (10**6 + 1, 16):
            done = self.read(*pieces(size), flags=["--no-children", "-g", "graph,0"])
            tree = done.stdout.partition("[.] last")[2]
            self.assertEqual((len(re.findall(r"(?m)\b(f|last)$", tree)), "cut" in done.stdout), (depth, size > 10**6))

    if FULL:  # These take gigabytes, or seconds.
        def test_bytes_of_a_larger_file_once_unpacked(self):
            self.check(padded_pprof, 512 * MIB, "the limit of 512 MiB", file_size=2 * MIB)
            self.gigabytes = 2
            self.check(padded_pprof, GIB, "the limit of 1024 MiB", file_size=5 * MIB)

        def read_tiny_records(self, layout, event, kind, payload):
            """A file of some kilobytes has 2^25 of them."""
            record = struct.pack("<IHH", kind, 0, 8 + len(payload)) + payload
            packed = zstd(record * 2**20)
            recording = perf.Recording(event)
            for _ in range(32):
                recording.record(perf.RECORD_COMPRESSED, packed)
            return self.read(layout(recording), flags=["-n"], packed=False)

        def test_empty_records_count_too(self):
            done = self.read_tiny_records(perf.Recording.file_layout, perf.Event(flags=0), perf.RECORD_COMM, b"")
            self.assertEqual((done.returncode, "damaged" in done.stderr), (1, True), done.stderr)

        def test_tiny_samples_of_a_stream_with_no_rounds(self):
            done = self.read_tiny_records(perf.Recording.pipe_layout, perf.Event(sample_type=perf.TIME),
                                          perf.RECORD_SAMPLE, struct.pack("<Q", 5))
            self.assertRegex(done.stdout, f"100.00% +{2**25} ", done.stderr)

        def check_a_gibibyte(self, start_of, codes):
            """A sparse file has the rest. `codes` are for one that is too large: as a file, and on a pipe."""
            self.gigabytes = 4
            for size, expected in (GIB, (0, 0)), (GIB + 1, codes):
                with self.data.open("wb") as file:
                    file.write(start_of(size))
                    for at in range(MIB, size, MIB):
                        file.seek(at)
                        file.write(b"\n")
                    file.truncate(size)
                for done, code in zip((self.perfhist("report"), self.piped("report")), expected):
                    self.assertEqual((done.returncode, "1 GiB" in done.stderr), (code, bool(code)), done.stderr)

        def test_bytes_of_a_pprof_file(self):
            # The length of its last string takes five bytes.
            self.check_a_gibibyte(lambda size: START + b"\x32" + samples.varint(size - len(START) - 6), (1, 1))

        def test_bytes_of_a_gperftools_file(self):
            self.check_a_gibibyte(lambda size: samples.gperftools(), (1, 1))

        def test_bytes_of_perfs_file_layout_on_a_pipe(self):
            self.check_a_gibibyte(lambda size: samples.recording().file_layout(), (0, 1))
