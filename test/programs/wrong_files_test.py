"""A file that is not the one that ran gives no names, and the true one does."""
import os
import shutil
import socket
import time

import perf_data as perf
from harness import PERFHIST, run
from program_case import BASE, ProgramCase, needs

SPIN = "void NAME(void) { for (volatile int i = 0; i < 15000000; i++); }\nint main(void) { FIRST; NAME(); }"
HOSTNAME, CODE = 3, 0x7f0000000000


class Binaries(ProgramCase):
    def build(self, function, name, *flags, first="0"):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        return self.compile("#include <stdio.h>\n" + SPIN, f"-DNAME={function}", f"-DFIRST={first}", *flags, name=name)

    def hottest(self, *flags):
        """The hottest function of `app`, or None if it has no name."""
        periods = self.periods("sym", "-d", "app", "--buildid-dir", self.cache(), *flags)
        name = max(periods, key=periods.get)
        return None if name.startswith("0x") else name

    def cache(self):
        (self.folder / ".debug").mkdir(exist_ok=True)
        return self.folder / ".debug"

    def record_with_cache(self, *words):
        self.record("--no-no-buildid-cache", *words)
        self.assertTrue((self.folder / ".debug/.build-id").exists())

    def test_a_deploy_during_the_recording(self):
        old = shutil.copy(self.build("old", "app", first='rename("next", "app")'), self.folder / "old")
        self.build("young", "next")
        self.record_with_cache("./app")
        self.assertIsNone(self.hottest())
        self.assertIn("not the file that was recorded", self.warnings())
        self.assertIsNone(self.hottest("--symfs", "/"))
        self.assertIsNone(self.hottest("-i", shutil.copy(self.data, self.folder / "copy.data")))
        self.tool("gzip", "-k", self.data)
        self.assertIsNone(self.hottest("-i", f"{self.data}.gz"))
        self.assertNotIn("young", self.tool("sh", "-c", f"cat perf.data | '{PERFHIST}' report -i -"))
        # After one more deploy, only perf's cache has the build whose id it took.
        os.replace(self.build("third", "next"), self.folder / "app")
        self.assertIsNone(self.hottest())

        copy = self.folder / f"root{self.folder}"
        copy.mkdir(parents=True)
        shutil.copy(old, copy / "app")
        self.assertEqual(self.hottest("--symfs", "root"), "old")
        (self.folder / "app").unlink()
        self.assertEqual(self.hottest("--symfs", "root"), "old")
        self.assertIn("it was replaced", self.warnings("--buildid-dir", self.cache()))

    def test_with_no_id_a_later_recording_costs_no_names_and_the_user_may_vouch(self):
        self.build("work", "app")
        self.record("-B", "./app")
        first = shutil.move(self.data, self.folder / "first.data")
        self.record_with_cache("./app")
        self.assertEqual(self.hottest("-i", first), "work")
        self.tool("touch", "app")
        self.assertEqual([self.hottest("-i", first, *flags) for flags in ([], ["--symfs", "/"])], [None, "work"])

    def test_a_container_that_has_ended(self):
        if run("unshare", "-Urm", "true").returncode:
            self.skipTest("it needs user namespaces")
        self.build("on_host", "bin/app")
        self.build("inside", f"image{self.folder}/bin/app")
        self.record("unshare", "-Urm", "sh", "-c", f"mount --bind image{self.folder}/bin bin && bin/app")
        self.assertIsNone(self.hottest())
        shutil.copytree(self.folder / "image", self.folder / "export")
        self.assertEqual([self.hottest("--symfs", root) for root in ("image", "export")], ["inside"] * 2)

    def test_the_same_build_keeps_its_names_however_it_comes_back(self):
        self.build("work", "app")
        self.record("./app")
        for command in "touch app", "cp app old && cp old app", "cp -p app next && mv next app", "rm app; cp old app":
            self.tool("sh", "-c", command)
            self.assertEqual(self.hottest(), "work", command)
        self.assertEqual(self.hottest("-i", shutil.copy(self.data, self.folder / "copy.data")), "work")

    def test_a_program_that_is_built_and_run_in_the_recording(self):
        # perf's own clock drifts from ours by some milliseconds, so only with -k does the order show at once.
        for flags, pause in ([], 0.3), (["-B"], 0.3), (["-k", "mono"], 0), (["-B", "-k", "mono"], 0):
            self.build("work", "built")
            self.record(*flags, "sh", "-c", f"cp built app && sleep {pause} && ./app")
            self.assertEqual(self.hottest(), "work")

    def test_builds_with_one_id_keep_their_own_names(self):
        for function in "first", "later":
            self.build(function, "app", "-Wl,--build-id=0x0123456789abcdef0123456789abcdef01234567")
            self.record_with_cache("./app")
            self.assertEqual(self.hottest(), function)
            shutil.copy2(self.data, self.folder / f"{function}.data")
        self.assertEqual(self.hottest("-i", "first.data"), "first")

    def test_with_no_id_a_file_of_this_machine_names_nothing_of_another(self):
        app = self.build("work", "app")
        recording = perf.Recording()
        recording.text_feature(HOSTNAME, "elsewhere")
        recording.mmap2(1, BASE, 0x10000, str(app), inode=app.stat().st_ino + 1)
        recording.sample(BASE + self.starts(app)["work"], time=1)
        for layout in recording.file_layout(), recording.pipe_layout():
            self.data.write_bytes(layout)
            self.assertEqual((self.hottest(), self.hottest("--symfs", "/")), (None, "work"))
            self.assertIn("--symfs", self.warnings())

    def test_with_no_id_a_debug_file_must_have_the_links_checksum(self):
        for function in "stale", "fresh":
            app = self.build(function, "app", "-g", "-Wl,--build-id=none")
            start = self.starts(app)[function]
            self.tool("sh", "-c", "objcopy --only-keep-debug app app.debug && "
                                  f"objcopy -S --add-gnu-debuglink=app.debug app && cp app.debug {function}.debug")
        self.sample_at(app, start)
        self.assertEqual((self.hottest(), self.periods("srcfile"), self.warnings()), ("fresh", {"app.c": 1}, ""))
        for place in "app.debug", ".debug/app":
            (self.folder / "app.debug").unlink()
            shutil.copy(self.folder / "stale.debug", self.folder / place)
            self.assertIsNone(self.hottest())
            self.assertNotIn("app.c", self.periods("srcfile"))
            self.assertRegex(self.warnings(), place + ": .*checksum")

    def test_an_exec_ends_the_old_programs_mappings(self):
        app = self.build("work", "app")
        work = BASE + self.starts(app)["work"] + 1
        recording = perf.Recording(perf.Event(sample_type=perf.BASIC | perf.CALLCHAIN))
        recording.mmap2(1, BASE, 0x10000, str(app), inode=0, time=1)
        recording.sample(work, time=2, callchain=[perf.CONTEXT_USER, work], period=1)
        recording.comm(1, "next", exec=True, time=3)
        execve = recording.kernel_symbol("execve")  # Until it returns, it has the old program's registers.
        recording.sample(execve, mode=perf.KERNEL, time=4, period=2,
                         callchain=[perf.CONTEXT_KERNEL, execve, perf.CONTEXT_USER, work, work])
        recording.sample(0x5000, time=5, callchain=[perf.CONTEXT_USER, 0x5000, work], period=4)
        self.use(recording)
        for layout in recording.file_layout(), recording.pipe_layout():
            self.data.write_bytes(layout)
            self.assertEqual({path: period for path, period in self.paths().items() if "work" in path},
                             {"work": 1, "work;execve": 2})


class PerfMaps(ProgramCase):
    def setUp(self):
        super().setUp()
        self.pid = 5_000_000 + 4 * os.getpid()  # Above any real one.

    def write_map(self, pid, *lines, folder="/tmp", age=0):
        path = f"{folder}/perf-{pid}.map"
        if not os.path.exists(path):
            self.addCleanup(os.unlink, path)
        with open(path, "w") as file:
            file.writelines(f"{CODE + start:x} {size:x} {name}\n" for start, size, name in lines)
        os.utime(path, (time.time() - age,) * 2)

    def recording(self, host=None):
        recording = perf.Recording()
        if host:
            recording.text_feature(HOSTNAME, host)
        recording.comm(self.pid, "jit", exec=True, time=1)
        recording.mmap2(self.pid, CODE, 0x10000, "//anon", inode=0, time=2)
        return recording

    def test_it_must_be_of_this_host_and_of_the_processs_life(self):
        unnamed = f"0x{CODE:016x}"
        for host, age, name, warning in [(socket.gethostname(), 0, "compiled", "^$"),
                                         (socket.gethostname(), 60, unnamed, "an earlier process"),
                                         (socket.gethostname(), -60, unnamed, "a later process"),
                                         ("elsewhere", 0, unnamed, "beside the recording")]:
            recording = self.recording(host)
            recording.sample(CODE, pid=self.pid, time=3)
            recording.exit(self.pid, time=4)
            recording.write(self.data)
            self.write_map(self.pid, (0, 16, "compiled"), age=age)
            self.assertEqual(self.periods("sym"), {name: 1})
            self.assertRegex(self.warnings(), warning)
        self.write_map(self.pid, (0, 16, "brought along"), folder=self.folder)
        self.assertEqual((self.periods("sym"), self.warnings()), ({"brought along": 1}, ""))

    def test_an_export_of_addresses_is_named_from_a_map_beside_it(self):
        self.write_map(self.pid, (0, 16, "hot"), folder=self.folder)
        recording = self.recording()
        recording.sample(CODE, pid=self.pid, time=5)
        recording.write(self.data)
        self.perfhist("export", "--to", "pprof", "--addresses", "-o", "addresses.pb.gz")
        self.assertEqual(self.periods("sym", "-i", "addresses.pb.gz"), {"hot": 1})

    def test_a_forked_child_has_its_own_functions_and_its_ancestors(self):
        parent, child, grandchild = self.pid, self.pid + 1, self.pid + 2
        self.write_map(parent, (0, 16, "before the fork"), (16, 16, "the parent's"))
        self.write_map(child, (16, 16, "the child's"))
        recording = self.recording()
        recording.fork(child, parent, time=3)
        recording.fork(grandchild, child, time=4)
        for index, pid in enumerate((parent, child, grandchild)):
            recording.sample(CODE, pid=pid, time=5)
            recording.sample(CODE + 16, pid=pid, time=5, period=10**(index + 1))
        for layout in recording.file_layout(), recording.pipe_layout():
            self.data.write_bytes(layout)
            self.assertEqual(sorted(self.rows("-F", "period,sym", "-s", "sym")),
                             ["10 [.] the parent's", "1100 [.] the child's", "3 [.] before the fork"])
            self.assertEqual(self.warnings(), "")

    def test_two_functions_at_one_address_are_ambiguous_unless_both_precede_the_samples(self):
        lines = (0, 32, "freed"), (16, 32, "later"), (64, 16, "twice"), (64, 16, "twice")
        for age, shared, warning in (0, "[ambiguous] freed or later", "several functions"), (1, "later", "^$"):
            recording = self.recording()
            for period, offset in (1, 0), (2, 16), (4, 32), (8, 64):
                recording.sample(CODE + offset, pid=self.pid, time=3, period=period)
            recording.write(self.data)
            self.write_map(self.pid, *lines, age=age)
            expected = {"freed": 1, "later": 4, "twice": 8}
            expected[shared] = expected.get(shared, 0) + 2
            self.assertEqual(self.paths(), expected)
            self.assertRegex(self.warnings(), warning)

    @needs("node")
    def test_nodes_builtins_are_its_binarys_with_or_without_a_jitdump(self):
        self.record("-k", "mono", "node", "--perf-prof", "-e",
                    "for (let k = 0; k < 300; k++) Array.from({length: 400}, (_, i) => `${i * 7919 % 401}`)"
                    ".sort((x, y) => x.match(/\\d+/)[0] - y.match(/\\d+/)[0]);")

        def in_files():
            return {name: period for name, period in self.periods("dso,sym").items() if not name.startswith("[JIT]")}
        with_dump = {name: period for name, period in in_files().items() if "Builtins_" in name}
        if not any("Builtins_" in name for name in in_files()):
            self.skipTest("this node has no symbols for its builtins")
        for dump in self.folder.glob("jit-*.dump"):
            dump.unlink()
        self.assertEqual(with_dump, {name: period for name, period in in_files().items() if "Builtins_" in name})
