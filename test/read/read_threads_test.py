"""A sample gets the name and the maps that its thread had at its time.

Periods are powers of two, so a row's period tells which samples it holds.
"""
import itertools
import perf_data as pd
from perf_data import Event, Recording
from report_case import ReportCase


class Names(ReportCase):
    def test_unnamed_threads(self):
        recording = Recording()
        recording.sample(0x1000, pid=0, time=1, period=1)
        recording.sample(0x1000, pid=5, tid=6, time=2, period=2)
        self.assertEqual(self.table(recording, "comm"), {"swapper": 1, ":6": 2})

    def test_only_the_first_comm_renames_earlier_samples(self):
        recording = Recording()
        recording.sample(0x1000, time=1, period=1)
        recording.comm(1, "first", time=2)
        recording.sample(0x1000, time=3, period=2)
        recording.comm(1, "second", time=4)
        recording.sample(0x1000, time=5, period=4)
        self.assertEqual(self.table(recording, "comm"), {"first": 3, "second": 4})
        self.assertEqual(self.table(recording, "pid"), {"1:second": 7})

    def test_a_fork_passes_on_the_name_of_its_time_and_replaces_a_thread(self):
        recording = Recording()
        recording.comm(1, "shell", time=1)
        recording.comm(2, "gone", time=2)
        recording.sample(0x1000, pid=2, time=3, period=1)
        recording.fork(2, parent=1, time=4)
        recording.comm(1, "renamed", time=5)
        recording.sample(0x1000, pid=2, time=6, period=2)
        recording.comm(2, "compiler", exec=True, time=7)
        recording.sample(0x1000, pid=2, time=8, period=4)
        self.assertEqual(self.table(recording, "comm"), {"gone": 1, "shell": 2, "compiler": 4})


class TimeOrder(ReportCase):
    def test_file_order_does_not_matter(self):
        source = Recording()
        source.sample(0x1000, time=1, period=1)
        source.mmap(1, 0x1000, 0x1000, "/lib/a.so", time=2)
        source.fork(2, parent=1, time=3)
        source.sample(0x1000, pid=2, time=4, period=2)
        for order in itertools.permutations(range(4)):
            with self.subTest(order=order):
                recording = Recording()
                recording.records = [source.records[index] for index in order]
                self.assertEqual(self.table(recording, "dso"), {"[unknown]": 1, "a.so": 2})

    def test_a_record_may_come_one_round_late(self):
        recording = Recording()
        recording.sample(0x1000, time=20)
        recording.round()
        recording.mmap(1, 0x1000, 0x1000, "/lib/a.so", time=10)
        recording.round()
        self.assertEqual(self.table(recording, "dso"), {"a.so": 1})

    def test_equal_times_keep_file_order(self):
        recording = Recording()
        recording.sample(0x1000, time=5, period=1)
        recording.mmap(1, 0x1000, 0x1000, "/lib/a.so", time=5)
        recording.sample(0x1000, time=5, period=2)
        self.assertEqual(self.table(recording, "dso"), {"[unknown]": 1, "a.so": 2})

    def test_a_record_without_a_time_applies_at_once(self):
        for time in (0, 2**64 - 1):
            with self.subTest(time=time):
                recording = Recording()
                recording.mmap(1, 0x1000, 0x1000, "/lib/a.so", time=time)
                recording.sample(0x1000, time=5)
                self.assertEqual(self.table(recording, "dso"), {"a.so": 1})

    def test_without_sample_id_all_the_file_is_read_in_order(self):
        recording = Recording(Event(flags=0))
        recording.mmap(1, 0x1000, 0x1000, "/lib/a.so")
        recording.sample(0x1000, time=9, period=1)
        recording.mmap(1, 0x1000, 0x1000, "/lib/b.so")
        recording.sample(0x1000, time=3, period=2)
        self.assertEqual(self.table(recording, "dso"), {"a.so": 1, "b.so": 2})


class Maps(ReportCase):
    def setUp(self):
        self.recording = Recording()
        self.recording.mmap2(1, 0x10000, 0x4000, "/lib/old.so", offset=0x100000, time=1)

    def places(self):
        return {keys.replace("0x0000000000", ""): period
                for keys, period in self.table(self.recording, "dso,sym").items()}

    def test_the_head_and_tail_of_a_covered_map_survive(self):
        self.recording.sample(0x11000, time=2, period=1)
        self.recording.mmap(1, 0x11000, 0x1000, "/lib/new.so", offset=0x200000, time=3)
        for n, address in enumerate((0x10fff, 0x11000, 0x11fff, 0x12000, 0x14000), 1):
            self.recording.sample(address, time=10 + n, period=2**n)
        self.assertEqual(self.places(), {"old.so 101000": 1, "old.so 100fff": 2, "new.so 200000": 4,
                                         "new.so 200fff": 8, "old.so 102000": 16, "[unknown] 014000": 32})

    def test_a_map_may_cover_several(self):
        self.recording.mmap(1, 0x14000, 0x1000, "/lib/middle.so", time=2)
        self.recording.mmap(1, 0x15000, 0x2000, "/lib/last.so", time=3)
        self.recording.mmap2(1, 0x13000, 0x3000, "/lib/new.so", build_id="ab" * 20, time=4)
        for n, address in enumerate((0x12000, 0x14000, 0x16000)):
            self.recording.sample(address, time=10 + n, period=2**n)
        self.assertEqual(self.places(), {"old.so 102000": 1, "new.so 001000": 2, "last.so 001000": 4})

    def test_a_process_copies_the_maps_and_a_thread_shares_them(self):
        self.recording.fork(2, parent=1, time=2)
        self.recording.fork(1, parent=1, tid=3, time=3)
        self.recording.mmap(1, 0x10000, 0x1000, "/lib/parent.so", time=4)
        self.recording.mmap(2, 0x11000, 0x1000, "/lib/child.so", time=5)
        for n, (pid, tid, address) in enumerate([(2, 2, 0x10000), (2, 2, 0x11000), (1, 3, 0x10000),
                                                 (1, 1, 0x11000)]):
            self.recording.sample(address, pid, tid, time=10 + n, period=2**n)
        self.assertEqual(self.table(self.recording, "dso"), {"old.so": 1 + 8, "child.so": 2, "parent.so": 4})

    def test_a_process_that_was_already_running_copies_nothing(self):
        self.recording.fork(2, parent=1, misc=pd.MISC_ALREADY_RUNNING, time=2)
        self.recording.sample(0x10000, pid=2, time=3)
        self.assertEqual(self.table(self.recording, "dso"), {"[unknown]": 1})

    def test_a_reused_pid_loses_the_old_maps(self):
        self.recording.fork(1, parent=9, time=2)
        self.recording.sample(0x10000, time=3)
        self.assertEqual(self.table(self.recording, "dso"), {"[unknown]": 1})

    def test_an_exec_removes_the_maps_and_an_exit_does_not(self):
        self.recording.exit(1, time=2)
        self.recording.sample(0x10000, time=3, period=1)
        self.recording.comm(1, "app", exec=True, time=4)
        self.recording.sample(0x10000, time=5, period=2)
        self.assertEqual(self.table(self.recording, "dso"), {"old.so": 1, "[unknown]": 2})

    def test_the_mode_chooses_between_process_and_kernel(self):
        in_kernel = self.recording.kernel_symbol("work")
        self.recording.sample(in_kernel, mode=pd.KERNEL, time=2, period=1)
        self.recording.sample(in_kernel, mode=pd.USER, time=3, period=2)
        self.recording.sample(0x10000, mode=pd.KERNEL, time=4, period=4)
        self.assertEqual(self.table(self.recording, "dso"), {"[kernel.kallsyms]": 1, "[unknown]": 6})

    def test_anonymous_code_is_jit_and_keeps_its_address(self):
        pid = 2**31 - 1  # No process has it, so there is no symbol map for it.
        self.recording.mmap2(pid, 0x20000, 0x1000, "//anon", offset=0x5000, time=2)
        self.recording.sample(0x20010, pid=pid, time=3)
        self.assertEqual(self.places(), {f"[JIT] tid {pid} 020010": 1})

    def test_a_module_is_named_in_brackets(self):
        self.recording.kernel_symbol("work")
        start = 0xffffffffc0000000
        self.recording.mmap(-1, start, 0x1000, "/lib/modules/6.1/snd-hda.ko.xz", mode=pd.KERNEL)
        self.recording.sample(start, mode=pd.KERNEL, time=2)
        self.assertEqual(self.table(self.recording, "dso"), {"[snd_hda]": 1})
