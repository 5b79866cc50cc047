"""Bad input gets an error that names the file and the cause, and never a crash."""
import itertools
import random
import struct

import perf_data as pd
from perf_data import Event, Recording
from report_case import ReportCase, tables_of

# Where the header keeps these 64-bit fields.
HEADER_SIZE, SLOT_SIZE, ATTRS_OFFSET, ATTRS_SIZE, DATA_OFFSET, DATA_SIZE = range(8, 56, 8)
CUT_SHORT = "(?i)truncated|ends early"
HUGE = (2**40, 2**61, 2**63, 2**64 - 8)


def patched(data, offset, value, layout="<Q"):
    return data[:offset] + struct.pack(layout, value) + data[offset + struct.calcsize(layout):]


class Damage(ReportCase):
    def setUp(self):
        sample_type = pd.BASIC | pd.IDENTIFIER | pd.CALLCHAIN
        recording = Recording(Event("work", sample_type, (1, 2)), Event("idle", sample_type, (3,), config=1))
        recording.build_id("/lib/a.so", "ab" * 20)
        recording.comm(1, "app", time=1)
        recording.mmap2(1, 0x1000, 0x1000, "/lib/a.so", time=2)
        recording.fork(2, parent=1, time=3)
        for n in range(3):
            recording.sample(0x1010, time=10 + n, period=2**n, callchain=[pd.CONTEXT_USER, 0x1010, 0x1020])
        self.data = recording.file_layout()
        starts = list(itertools.accumulate(map(len, recording.records), initial=self.field(DATA_OFFSET)))
        self.record_starts, self.sample_ends = starts[:-1], starts[-3:]

    def field(self, offset):
        return struct.unpack_from("<Q", self.data, offset)[0]

    def read(self, data):
        self.path.write_bytes(data)
        done = self.report(self.path, *self.table_flags("dso"))
        self.assertIn(done.returncode, (0, 1), done.stderr)
        self.assertNotRegex(done.stderr, "(?i)sanitizer|runtime error|out of memory|internal")
        if done.returncode:
            self.assertIn(str(self.path), done.stderr)
        return done

    def refused(self, data, cause):
        done = self.read(data)
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr.replace(str(self.path), ""), cause)
        return done

    def assert_period(self, done, period):
        self.assertEqual(sum(table.get("a.so", 0) for table in tables_of(done.stdout).values()), period)

    def test_the_undamaged_file(self):
        done = self.read(self.data)
        self.assertEqual(done.returncode, 0)
        self.assert_period(done, 7)

    def test_a_missing_file(self):
        done = self.report(self.folder / "absent.data")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, "absent.data.*No such file")

    def test_an_empty_file(self):
        self.refused(b"", "empty")

    def test_foreign_files(self):
        for data in (b"\x7fELF" + bytes(200), b"\x89PNG\r\n\x1a\n" + bytes(range(256)), bytes(4096)):
            with self.subTest(start=data[:8]):
                self.refused(data, "(?i)not a|format")

    def test_a_file_cut_before_its_records(self):
        for length in range(8, self.record_starts[0], 13):
            with self.subTest(length=length):
                self.refused(self.data[:length], CUT_SHORT)

    def test_a_file_cut_later_keeps_its_whole_samples(self):
        edges = {end + step for end in self.sample_ends for step in (-1, 0, 1)}
        for length in sorted(edges.union(range(self.record_starts[0], len(self.data), 23))):
            with self.subTest(length=length):
                done = self.refused(self.data[:length], CUT_SHORT)
                self.assert_period(done, sum(2**n for n, end in enumerate(self.sample_ends) if end <= length))

    def test_an_interrupted_recording_is_read_to_its_last_whole_record(self):
        done = self.read(patched(self.data, DATA_SIZE, 0)[:self.sample_ends[2] - 5])
        self.assert_period(done, 3)
        self.assertRegex(done.stderr, "(?i)interrupted|killed|truncated")

    def test_sizes_and_offsets_in_the_header(self):
        ids = self.field(ATTRS_OFFSET) + self.field(SLOT_SIZE) - 16
        fields = (HEADER_SIZE, SLOT_SIZE, ATTRS_OFFSET, ATTRS_SIZE, DATA_OFFSET, DATA_SIZE, ids, ids + 8)
        zeros = [(HEADER_SIZE, 0), (SLOT_SIZE, 0), (SLOT_SIZE, 8), (ATTRS_SIZE, 0)]
        for offset, value in [*itertools.product(fields, HUGE), *zeros]:
            with self.subTest(offset=offset, value=value):
                self.refused(patched(self.data, offset, value), "header|attr|event|data|id|record")

    def test_a_record_smaller_than_its_header_ends_the_read(self):
        for size in (0, 7):
            with self.subTest(size=size):
                self.refused(patched(self.data, self.record_starts[-1] + 6, size, "<H"), "size|bytes")

    def test_a_record_too_small_for_its_fields(self):
        for start, size in itertools.product(self.record_starts, (8, 16)):
            with self.subTest(start=start, size=size):
                self.refused(patched(self.data, start + 6, size, "<H"), "record|sample")

    def test_a_callchain_longer_than_its_sample(self):
        for count in (4, *HUGE):
            with self.subTest(count=count):
                self.refused(patched(self.data, self.sample_ends[2] - 32, count), "callchain|sample|record")

    def test_a_period_past_63_bits(self):
        self.refused(patched(self.data, self.sample_ends[2] - 40, 2**63), "period|63 bits")

    def test_sizes_and_counts_in_the_features(self):
        table = self.sample_ends[2]
        build_ids, descriptions = self.field(table), self.field(table + 16)
        first_event = descriptions + 8 + Event.attr_size
        cases = [(offset, value, "<Q") for offset in range(table, table + 32, 8) for value in HUGE]
        cases += [(build_ids + 6, size, "<H") for size in (0, 8, 0xffff)]
        cases += [(offset, 2**32 - 1, "<I") for offset in (descriptions, descriptions + 4, first_event,
                                                           first_event + 4)]
        for case in cases:
            with self.subTest(case=case):
                done = self.read(patched(self.data, *case))
                self.assertIn(str(self.path), done.stderr)

    def test_random_damage(self):
        for seed in range(100):
            with self.subTest(seed=seed):
                generator, data = random.Random(seed), bytearray(self.data)
                for _ in range(8):
                    data[generator.randrange(8, len(data))] = generator.choice((0, 1, 0x7f, 0x80, 0xff))
                self.read(data)
