"""Recordings that are large enough for threads to share the work. Every figure is checked against a plain count."""
import collections
import json
import os
import random
from pathlib import Path

import perf_data as perf
from command_case import CommandCase

JOBS = "1", "2", "5"
ROOM, STACK, CODE, PID = 16384, 0x7ff000000000, 0x400000, os.getpid()


class Jobs(CommandCase):
    def paths(self, jobs, code=0):
        done = self.perfhist("export", "--to", "folded", "--jobs", jobs)
        self.assertEqual(done.returncode, code, done.stderr)
        return {stack: int(period) for stack, period in map(str.split, done.stdout.splitlines())}, done.stderr

    def assert_same_for_any_jobs(self, *words):
        done = [self.perfhist(*words, "--jobs", jobs) for jobs in JOBS]
        self.assertEqual(done[0].returncode, 0, done[0].stderr)
        self.assertEqual(len({(one.returncode, one.stdout, one.stderr) for one in done}), 1, words)


class FramePointers(Jobs):
    def setUp(self):
        super().setUp()
        chance = random.Random(3)
        self.made = perf.Recording(perf.Event(sample_type=perf.BASIC | perf.CALLCHAIN))
        self.samples = []
        for tid in 1, 2, 3:
            self.made.comm(1, f"thread{tid}", tid)
        for number in range(24000):
            stack = ["main", *(f"f{chance.randrange(40)}" for _ in range(chance.randrange(1, 9)))]
            self.samples.append((chance.randrange(1, 4), stack, chance.randrange(1, 1000)))
            self.made.kernel_stack(";".join(stack), tid=self.samples[-1][0], period=self.samples[-1][2],
                                   time=1000 * (number + 1))

    def sums(self, samples):
        sums = collections.Counter()
        for _, stack, period in samples:
            sums[";".join(stack)] += period
        return sums

    def test_files_of_about_as_many_pieces_as_jobs(self):
        for nr_samples in range(1500, 15000, 2500):
            made = perf.Recording(perf.Event(sample_type=perf.BASIC | perf.CALLCHAIN))
            for number, (tid, stack, period) in enumerate(self.samples[:nr_samples], 1):
                made.kernel_stack(";".join(stack), tid=tid, period=period, time=number)
            self.use(made)
            for jobs in "2", "3":
                self.assertEqual(self.paths(jobs)[0], self.sums(self.samples[:nr_samples]), (nr_samples, jobs))

    def test_children_with_and_without_trees(self):
        self.use(self.made)
        expected = collections.Counter()
        for tid, stack, period in self.samples:
            for function in set(stack):
                expected[f"thread{tid}", function] += period
        for jobs in JOBS:
            for trees in "none", "graph,5,caller", "graph,5,callee":
                [event] = self.json("report", "-s", "comm,sym", "-g", trees, "--jobs", jobs)["events"]
                found = {(entry["keys"]["comm"], entry["keys"]["symbol"]["name"]): entry["children"]["period"]
                         for entry in event["entries"]}
                self.assertEqual(found, expected, (jobs, trees))
        for words in ["report"], ["report", "-g", "callee"], ["timeline", "--json"], ["export", "--to", "html"]:
            self.assert_same_for_any_jobs(*words)

    def test_a_long_table(self):
        made = perf.Recording()
        for number in range(9000):
            made.sample(0x1000 + number, period=1 + number % 7)
        self.use(made)
        expected = sorted(((1 + number % 7, 0x1000 + number) for number in range(9000)),
                          key=lambda row: (-row[0], row[1]))
        for jobs in JOBS:
            self.assertEqual(self.rows("-F", "period,sym", "--jobs", jobs),
                             [f"{period} [.] {address:#018x}" for period, address in expected])

    def test_damage_keeps_exactly_the_samples_before_it(self):
        place = len(self.made.records) - 7001
        whole = self.made.records[place]
        # The first pass finds a record with no size, and only the second one whose fields run past its end.
        for damaged in whole[:6] + bytes(2) + whole[8:], whole[:40] + b"\xff" * 8 + whole[48:]:
            self.made.records[place] = damaged
            self.use(self.made)
            results = [self.paths(jobs, code=1) for jobs in JOBS]
            self.assertEqual(results[0], results[1])
            self.assertEqual(results[0], results[2])
            offset = self.data.read_bytes().index(damaged)
            self.assertIn(f"the record at byte {offset}: damaged", results[0][1])

    def test_compressed_records(self):
        self.made.compress(perf.RECORD_COMPRESSED, 50001)
        self.use(self.made)
        for jobs in JOBS:
            self.assertEqual(self.paths(jobs)[0], self.sums(self.samples))

    def test_a_total_that_overflows_in_a_late_piece_is_an_error(self):
        for _ in range(3):
            self.made.kernel_stack("main", period=2**62 - 1, time=1)
        self.use(self.made)
        for jobs in JOBS:
            self.assert_fails(1, "passes 63 bits", "report", "--jobs", jobs)


class CopiedStacks(Jobs):
    def record(self, filler):
        """Frames are chained by their frame pointers. The rest of each stack repeats the word `filler`."""
        chance = random.Random(5)
        made = perf.Recording(perf.Event(sample_type=perf.BASIC | perf.REGS_USER | perf.STACK_USER, stack_size=ROOM,
                                         user_registers=0b111000000))
        made.text_feature(6, "x86_64")
        made.mmap2(PID, CODE, 0x1000, "//anon")
        names = Path(f"/tmp/perf-{PID}.map")
        names.write_text("".join(f"{CODE + 16 * n:x} 10 f{n}\n" for n in range(9)))
        self.addCleanup(names.unlink, missing_ok=True)
        expected = collections.Counter()
        for number in range(500):
            functions = [chance.randrange(9) for _ in range(chance.choice([1, 2, 30]))]
            words = [filler] * (ROOM // 8)
            for depth, caller in enumerate([*functions[1:], None]):
                return_address = 0 if caller is None else CODE + 16 * caller + 8
                words[64 * depth:64 * depth + 2] = STACK + 512 * (depth + 1), return_address
            address = CODE + 16 * functions[0]
            made.sample(address, PID, period=number + 1, time=number + 1,
                        words={perf.REGS_USER: [2, STACK, STACK, address], perf.STACK_USER: [ROOM, *words, ROOM]})
            expected[";".join(f"f{function}" for function in reversed(functions))] += number + 1
            for _ in range(chance.choice([0, 0, 1, 400])):
                made.round()
        self.use(made)
        return expected

    def test_a_stack_may_look_like_the_start_of_a_sample(self):
        def header(size):
            return perf.RECORD_SAMPLE | perf.USER << 32 | size << 48

        for filler in 0, header(ROOM + 88), header(ROOM + 8):
            expected = self.record(filler)
            for jobs in JOBS:
                self.assertEqual(self.paths(jobs)[0], expected, (filler, jobs))
            self.assert_same_for_any_jobs("report")

    def test_a_file_that_ends_in_a_stack(self):
        self.record(0)
        data = self.data.read_bytes()
        header = next(at for at in range(len(data) * 3 // 4 // 8 * 8, len(data), 8) if data[at:at + 4] == b"\x09\0\0\0")
        nr_whole = int.from_bytes(data[header + 24:header + 32], "little") - 1  # By the time of the next.
        self.data.write_bytes(data[:header + ROOM // 2])
        for jobs in JOBS:
            done = self.perfhist("report", "--json", "--jobs", jobs)
            self.assertEqual(done.returncode, 1, done.stderr)
            self.assertIn("truncated", done.stderr)
            self.assertEqual(json.loads(done.stdout)["events"][0]["period"], nr_whole * (nr_whole + 1) // 2)
