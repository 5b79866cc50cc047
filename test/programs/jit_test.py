"""Code that is made at run time: jitdumps, injected recordings, memfds, and text on huge pages."""
import collections
import json
import os
import re

import perf_data as perf
from jitdump import Jitdump
from program_case import BASE, ProgramCase, needs

CODE, SECOND = 0x7f0000010000, 10**9
SCRIPT = """function mix(n) {
  for (let i = 0; i < 1e5; i++)
    n = (n * 31 + i) | 0;
  return n;
}
for (let i = 0, n = 0; i < 600; i++) n = mix(n);
"""
HOST = r"""#include <fcntl.h>
#include <perfhist/perfhist.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
int main(void) {
  struct ph_evlist* evlist; struct ph_evsel* evsel; struct ph_hists* hists;
  uint64_t address = 0x7f0000010010;
  struct ph_sample sample = {.sz = sizeof sample, .addresses = &address, .depth = 1, .period = 2};
  struct ph_hists_opts opts = {.sz = sizeof opts, .sort = "sym"};
  struct ph_hist_key key = {.sz = sizeof key};
  mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, open("jit-7.dump", O_RDONLY), 0);
  if (ph_evlist__new(NULL, &evlist) || ph_evlist__add_evsel(evlist, NULL, &evsel) ||
      ph_evlist__read_mappings(evlist, 0) || ph_evsel__add_samples(evsel, &sample, 1, 0)) return 1;
  if (system("cat more >>jit-7.dump; sleep 0.01")) return 1;
  sample.period = 1;
  if (ph_evsel__add_samples(evsel, &sample, 1, 0) || unlink("jit-7.dump")) return 1;
  if (ph_evsel__create_hists(evsel, &opts, &hists)) return 1;
  for (int entry = 0; entry < 2 && !ph_hists__key(hists, entry, 0, &key); entry++) puts(key.text);
  ph_hists__delete(hists);
  ph_evlist__delete(evlist);
}"""


class Jitdumps(ProgramCase):
    def recording(self, dump, samples, clock=perf.CLOCK_MONOTONIC, mapped_at=1):
        """`samples` are (time, address, period)."""
        recording = perf.Recording(perf.Event(clock=clock))
        recording.mmap2(7, 0x1000, 0x1000, str(dump.write(self.folder)), inode=0, time=mapped_at)
        recording.mmap2(7, CODE, 0x10000, "//anon", time=mapped_at + 1)
        for time, address, period in samples:
            recording.sample(address, pid=7, time=time, period=period)
        recording.write(self.data)
        return recording

    def test_a_forked_child_writes_to_its_parents_file(self):
        dump = Jitdump(7)
        dump.load(10, CODE, "inherited")
        dump.load(30, CODE + 0x1000, "the parent's")
        dump.load(40, CODE + 0x1000, "the child's", pid=8)
        recording = self.recording(dump, [(50, CODE + 0x1000, 4)])
        recording.fork(8, 7, time=20)
        recording.sample(CODE + 0x1000, pid=8, time=50, period=2)
        recording.sample(CODE, pid=8, time=50, period=1)
        recording.write(self.data)
        self.assertEqual(self.periods("sym"), {"the parent's": 4, "the child's": 2, "inherited": 1})

    def reuse(self, **options):
        dump = Jitdump(7, **options)
        first = dump.load(10, CODE, "first")
        dump.load(15, CODE + 0x1000, "Lshop/Cart;total([ILjava/lang/String;)J")
        dump.move(20, first, CODE, CODE + 0x2000)
        dump.load(30, CODE, "second")
        return dump, [(11, CODE + 8, 1), (21, CODE + 0x2008, 2), (31, CODE + 8, 4), (32, CODE + 0x1000, 8)]

    def test_an_address_has_the_name_of_its_time(self):
        for byte_order in "<>":
            recording = self.recording(*self.reuse(byte_order=byte_order))
            recording.mmap2(7, CODE, 0x10000, "/memfd:doublemapper (deleted)", offset=0x5000, time=25)
            for layout in recording.file_layout(), recording.pipe_layout():
                self.data.write_bytes(layout)
                self.assertEqual(self.periods("sym"),
                                 {"first": 3, "second": 4, "shop.Cart.total(int[], java.lang.String)": 8})
                self.assertEqual((self.periods("dso"), self.warnings()), ({"[JIT] tid 7": 15}, ""))

    def test_on_another_clock_reused_addresses_have_no_name(self):
        self.recording(*self.reuse(), clock=None)
        self.assertEqual(self.periods("sym"),
                         {"first": 2, f"0x{CODE + 8:016x}": 5, "shop.Cart.total(int[], java.lang.String)": 8})
        self.assertIn("-k mono", self.warnings())

    def test_ticks_are_turned_into_perfs_clock(self):
        dump, samples = self.reuse(flags=1)
        recording = self.recording(dump, [(100 + time * 3 // 2, *rest) for time, *rest in samples[:3]], clock=None)
        recording.record(perf.RECORD_TIME_CONV, recording.pack("3Q", 1, 3, 100))
        recording.write(self.data)
        self.assertEqual(self.periods("sym"), {"first": 3, "second": 4})

    def test_lines_are_the_same_whether_or_not_the_runtime_shifts_them(self):
        for shift in 0, 64:
            dump = Jitdump(7)
            dump.load(10, CODE, "f", lines=[(shift, "a.js", 1), (shift + 0x70, "a.js", 2), (shift + 0xf0, "b.js", 9)])
            self.recording(dump, [(11, CODE + 0x6f, 1), (12, CODE + 0x70, 2), (13, CODE + 0xff, 4)])
            self.assertEqual(self.periods("srcline"), {"a.js:1": 1, "a.js:2": 2, "b.js:9": 4})

    def test_a_path_that_node_has_freed_is_taken_from_the_name(self):
        dump, freed = Jitdump(7), "\x01\0" * 8 + "k.js"
        dump.load(10, CODE, "JS:*get mix /srv/my apps/work.js:1:13", lines=[(64, freed, 2), (80, freed, 3)])
        self.recording(dump, [(11, CODE, 1), (12, CODE + 16, 2)])
        self.assertEqual(self.periods("srcline"), {"work.js:2": 1, "work.js:3": 2})

    def test_a_cut_or_damaged_file_keeps_what_is_whole(self):
        dump, samples = self.reuse()
        dump.data += dump.pack("IIQ", 0, 4000, 40)
        self.recording(dump, samples[:3])
        self.assertEqual((self.periods("sym"), self.warnings()), ({"first": 3, "second": 4}, ""))
        dump.data = dump.data[:-16] + dump.pack("IIQ", 0, 3, 40)
        self.recording(dump, samples[:3])
        self.assertEqual(self.periods("sym"), {"first": 3, "second": 4})
        self.assertIn(f"the record at byte {len(dump.data) - 16} is damaged", self.warnings())

    def test_a_copy_beside_the_recording_serves_unless_it_is_of_an_earlier_run(self):
        dump = Jitdump(7)
        dump.load(5 * SECOND, CODE, "first")
        dump.write(self.folder)
        for mapped_at, name, warning in (4 * SECOND, "first", "^$"), (9 * SECOND, f"0x{CODE:016x}", "an earlier run"):
            recording = perf.Recording(perf.Event(clock=perf.CLOCK_MONOTONIC))
            recording.mmap2(7, 0x1000, 0x1000, "/elsewhere/jit-7.dump", time=mapped_at)
            recording.sample(CODE, pid=7, time=10 * SECOND)
            recording.write(self.data)
            self.assertEqual(self.periods("sym"), {name: 1})
            self.assertRegex(self.warnings(), warning)
        (self.folder / "jit-7.dump").unlink()
        self.assertIn("put it beside the recording", self.warnings())

    def test_a_host_sees_the_code_of_each_samples_moment(self):
        dump = Jitdump(7)
        dump.load(10, CODE, "first")
        size = dump.write(self.folder).stat().st_size
        dump.load(20, CODE, "second")
        (self.folder / "more").write_bytes(dump.data[size:])
        self.assertEqual(self.run_host(HOST), ["first", "second"])

    @needs("node")
    def test_node_has_the_counts_of_perf_inject_and_its_runs_pair(self):
        home = {"env": os.environ | {"HOME": str(self.folder)}}
        for run in "12":
            self.record("-k", "mono", "node", "--perf-prof", "--no-turbo-inlining", "-e", SCRIPT)
            self.tool("perf", "inject", "--jit", "-f", "-i", "perf.data", "-o", f"{run}.data", **home)
        theirs = collections.Counter()
        for period, dso, name in re.findall(r"(?m)^ *(\d+) +(\S+) +\[\.\] (.*?) *$", self.tool(
                "perf", "report", "-q", "-i", "2.data", "-F", "period,dso,sym", **home)):
            if dso.startswith("jitted-"):
                theirs[name] += int(period)
        self.assertIn("mix", theirs.most_common(1)[0][0])
        [jit] = [name for name in self.periods("dso") if name.startswith("[JIT]")]
        builtin = re.compile("Builtin:|BytecodeHandler:")  # They stay in node's binary, if it has their symbols.
        self.assertEqual(*({name: period for name, period in table.items() if not builtin.match(name)}
                           for table in (self.periods("sym", "-d", jit), theirs)))

        lines = [{line: period for line, period in self.periods("srcline", "-i", name).items() if "[eval]:" in line}
                 for name in ("perf.data", "2.data")]
        self.assertGreater(self.share(lines[0], r"^\[eval\]:[23]$"), 0.9, lines)
        self.assertEqual(*({line: table.get(line) for line in ("[eval]:2", "[eval]:3")} for table in lines))
        rows = [row for row in self.lines("diff", "1.data", "2.data") if "JS:mix" in row]
        self.assertRegex(json.dumps(rows), r'^\[" +\d+\.\d+% +[-+]\d+\.\d+% +\[JIT\][^"]*"\]$')


class OtherCode(ProgramCase):
    def test_code_in_a_memfd_is_in_the_perf_map(self):
        pid = os.getpid()
        self.addCleanup(os.unlink, f"/tmp/perf-{pid}.map")
        with open(f"/tmp/perf-{pid}.map", "w") as file:
            file.write(f"{CODE:x} 100 managed\n")
        recording = perf.Recording()
        recording.mmap2(pid, CODE, 0x1000, "/memfd:doublemapper (deleted)", offset=0x7000)
        recording.sample(CODE + 0x40, pid=pid, time=1)
        recording.write(self.data)
        self.assertEqual(self.periods("dso,sym"), {f"[JIT] tid {pid} managed": 1})

    def test_an_injected_object_needs_no_program_header(self):
        path = self.compile("void jitted(void) {}", "-shared", "-nostdlib", name="jitted-7-1.so")
        start, elf = self.starts(path)["jitted"], bytearray(path.read_bytes())
        elf[32:40], elf[56:58] = bytes(8), bytes(2)
        path.write_bytes(elf)
        self.sample_at(path, start + 1)
        self.assertEqual(self.periods("sym"), {"jitted": 1})

    def test_a_program_keeps_its_names_on_huge_pages_and_a_library_does_not(self):
        app = self.compile("__attribute__((aligned(4096))) void work(void) {}\nint main(void) {}", "-pie", "-fPIE")
        work = self.starts(app)["work"]
        moved, address = (work, 0x1000, "/anon_hugepage"), f"0x{BASE + work:016x}"
        for maps, name in [([(0, 0x9000, app), moved], "work"), ([(0, work, app), moved], "work"),
                           ([moved, (work + 0x1000, 0x1000, app)], "work"),
                           ([(0x100000, 0x1000, "/bin/sh"), (0, 0x9000, app), moved], address), ([moved], address)]:
            recording = perf.Recording()
            for offset, size, path in maps:
                recording.mmap2(1, BASE + offset, size, str(path), offset=offset if path == app else 0, inode=0)
            recording.sample(BASE + work, time=1)
            recording.write(self.data)
            self.assertEqual(self.periods("sym"), {name: 1})
        self.assertIn("huge pages", self.warnings())
        self.assertNotRegex(self.warnings(), "node|install")
