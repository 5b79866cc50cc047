"""What newer kernels and perfs record."""
import perf_data as perf
from program_case import BASE, ProgramCase

MODULES = 0xffffffffc0400000


class Kernels(ProgramCase):
    def program(self, recording):
        app = self.compile("void disk(void) {} void lock(void) {} int main(void) {}", "-pie", "-fPIE")
        recording.comm(7, "app")
        recording.fork(7, 7, tid=8)
        recording.comm(7, "worker", tid=8)
        recording.mmap2(7, BASE, 0x10000, str(app), inode=0)
        return {name: BASE + start + 2 for name, start in self.starts(app).items()}

    def test_deferred_user_frames_join_the_samples_of_their_thread_and_cookie(self):
        recording = perf.Recording(perf.Event(sample_type=perf.BASIC | perf.CALLCHAIN))
        at, call = self.program(recording), recording.kernel_symbol("sys_call")
        recording.deferred(1, [at["lock"], at["main"]], pid=7, tid=8, time=25)  # It came from another CPU's buffer.
        for time, tid, cookie, period in (10, 7, 1, 1), (11, 8, 1, 2), (12, 7, 1, 4), (30, 7, 2, 8), (31, 7, 3, 16):
            recording.sample(call, pid=7, tid=tid, time=time, period=period, mode=perf.KERNEL,
                             callchain=[perf.CONTEXT_KERNEL, call, perf.CONTEXT_DEFERRED, cookie])
        recording.deferred(1, [at["disk"], at["main"]], pid=7, time=20)
        self.use(recording)
        for layout in recording.file_layout(), recording.pipe_layout():
            self.data.write_bytes(layout)
            self.assertEqual(self.paths(), {"main;disk;sys_call": 5, "main;lock;sys_call": 2, "sys_call": 24})
            self.assertIn("2 of 5 stacks lack their deferred user frames", self.warnings())

    def test_off_cpu_samples_in_both_layouts(self):
        for field in perf.CALLCHAIN, perf.RAW:
            recording = perf.Recording(perf.Event("offcpu-time", perf.BASIC | field, config=10))
            at = self.program(recording)
            for time, ids, name, period in [(50, (8, 7), "disk", 900), (0xffffffff00000000, (7, 8), "disk", 50),
                                            (0xffffffff00000001, (7, 7), "lock", 100)]:
                chain = [perf.CONTEXT_USER, at[name], at["main"]]
                if field == perf.RAW:
                    recording.sample(0, pid=0, time=time, mode=perf.KERNEL,
                                     raw=recording.pack("iiQQ3QQ4x", *ids, period, 3, *chain, 0))
                else:
                    recording.sample(chain[1], pid=7, tid=max(ids), time=time, period=period, callchain=chain)
            recording.write(self.data)
            self.assertEqual(self.periods("comm,sym"), {"worker disk": 950, "app lock": 100})
            self.assertEqual(self.paths(), {"main;disk": 950, "main;lock": 100})
            self.assertEqual(self.json("report")["events"][0]["unit"], "nanoseconds")
            self.assertEqual(self.periods("sym", "--time", "0%-100%"), {"disk": 900})
            self.assertIn("2 off-CPU samples are sums", self.warnings("--time", "0%-100%"))

    def test_a_module_ends_where_the_next_starts(self):
        modules = [("[older]", MODULES, 0xc000), ("[newer]", MODULES + 0x4000, 0x9000)]
        for order in modules, modules[::-1]:
            recording = perf.Recording()
            recording.kernel_symbol("unused")
            for name, start, size in order:
                recording.mmap(-1, start, size, name, mode=perf.KERNEL)
                recording.sample(start + 0x10, mode=perf.KERNEL, time=1)
            recording.write(self.data)
            self.assertEqual(self.periods("dso"), {"[older]": 1, "[newer]": 1})

    def test_a_kcore_folder_has_its_own_symbols(self):
        (self.data / "kcore_dir").mkdir(parents=True)
        recording = perf.Recording()
        recording.kernel_stack("in_kernel", time=1)
        recording.mmap(-1, MODULES, 0x1000, "/lib/modules/1/demo.ko", mode=perf.KERNEL)
        recording.sample(MODULES + 2, mode=perf.KERNEL, time=1)
        recording.text_feature(4, "5.0.0-elsewhere")
        recording.features[24] = recording.pack("Q", 0)
        recording.write(self.data / "data")
        with open(recording.write_kallsyms(self.data / "kcore_dir/kallsyms"), "a") as kallsyms:
            kallsyms.write(f"{MODULES:x} t in_module\t[demo]\n")
        for path in "perf.data", "perf.data/data":
            self.assertEqual(self.periods("sym", "-i", path), {"in_kernel": 1, "in_module": 1})

    def test_the_remedy_for_a_hidden_kernel_works(self):
        mapped, recording = perf.Recording(), perf.Recording()
        recording.sample(mapped.kernel_symbol("hidden"), mode=perf.KERNEL, time=1)
        recording.write(self.data)
        self.assertRegex(self.warnings(), "^[^\n]*kptr_restrict=0, or .*--kallsyms\n$")
        self.assertEqual(self.periods("sym", "--kallsyms", mapped.write_kallsyms(self.folder / "list")), {"hidden": 1})
