"""The text of other tools, as people really have it."""
import gzip

import perf_data as perf
from program_case import ProgramCase
from samples import DEFERRED

HEAD = "             app   410 [001]   100.000101:       1000 cpu-clock: "
CHAIN = "app   410   100.000101:       1000 cpu-clock: \n\t            1010 work+0x10 (/opt/app)\n" \
        "\t            1109 main+0x9 (/opt/app)\n"
SOURCE = "     11868100242 |OP LOAD|LVL L1 or L1 hit|SNP None|TLB L1 or L2 hit|LCK No|BLK  N/A              71"
SCRIPTS = [
    (HEAD + "           401010 work+0x10 (/opt/my app (deleted)) insn: 48 01 c2\n", {"work": 1000}),
    (HEAD + "           401010 std::max<a, b>(int) ilen: 3 insn: 48 01 c2\n", {"std::max<a, b>(int)": 1000}),
    (HEAD + "    7f0000001000" + SOURCE + "     560000001390 add (/opt/app) N/A 4K\n", {"add": 1000}),
    (HEAD + "7f0000001000 " + " ".join(SOURCE.split()) + " 560000001390 add (/opt/app)\n", {"add": 1000}),
    (HEAD + "           401010 work (/opt/app) 0x1(/opt/app)/0x2(/opt/app)/P/-/-/0 \n", {"work": 1000}),
    (HEAD + "           401010 work+0x1 a b+0x1/c+0x2/P/-/-/0 \n", {"work": 1000}),
    (HEAD + "           401010 work (/opt/app) =>           401200 other (/opt/app)\n", {"work": 1000}),
    (HEAD.replace("1000 cpu-clock", "syscalls:sys_exit_mmap") + "0x7f0000001000\n", {"[unknown]": 1}),
    (HEAD.replace("1000 cpu-clock", "workqueue:end") + "work struct 800000008d2c1f3a function a b\n", {"[unknown]": 1}),
    (CHAIN + " insn: 48 01 c2\n" + CHAIN + "\n|7        while (n--) sum += n;\n", {"main;work": 2000}),
    (CHAIN + "\n" + CHAIN.replace("app ", "# 1 worker ", 1) + "\n# app 4 5.0: 1 cpu-clock:\n", {"main;work": 2000}),
    (DEFERRED, {"main;save;vfs_write": 250, "vfs_read": 100}),
]
STACKS = [
    ("Attaching 1 probe...\n^C\n\n@start[12]: 99\n@[\n    parse+40\n    main+12\n]: 6\n@[\n    main+30\n]: 4\n@[]: 1\n",
     {"main;parse": 6, "main": 4, "[unknown]": 1}),
    ("@[\n    read+1\n    main+2\n, \n    vfs_read+3\n    entry_SYSCALL_64+4\n, my app]: 7\n",
     {"main;read;entry_SYSCALL_64;vfs_read": 7}),
    ("@bytes[app, \n\t55d000001140 operator+(a, b)+40 (/opt/app)\n\t0x1234\n]: 5\n", {"0x1234;operator+(a, b)": 5}),
    ("Sampling at 49 Hertz...\n^C\n    vfs_read\n    --\n    add [libc.so.6]\n    main+0x10\n    -    app (410)\n"
     "        6\n\n    [Missed User Stack]\n    -    a (b) (7)\n        2\n",
     {"main;add;vfs_read": 6, "[Missed User Stack]": 2}),
    ("dtrace: description 'profile-99' matched 1 probe\n CPU     ID    FUNCTION:NAME\n   0  64091    :tick-60s\n\n"
     "  app\n     app`parse+0x28\n     app`0x400\n     0x12\n       6\n\n     app`main\n       4\n",
     {"0x12;0x400;parse": 6, "main": 4}),
    ("\n              app`read+0x5\n              jitted+0x10\n              app`main+0x3\n  bash      5\n\n"
     "              app`main+0x3\n  sh      7\n", {"main;jitted;read": 5, "main": 7}),
    ("    leaf\n    401136\n    main\n    -    app (12)\n        5\n\n    JS:f `x`\n    -    app (12)\n        1\n\n"
     "    work\n    main\n    -    app (12)\n        9\n",
     {"main;0x401136;leaf": 5, "JS:f `x`": 1, "main;work": 9}),
    ("  vfs_read\n  ksys_read\n    tar [15069]\n    3\n", {"ksys_read;vfs_read": 3}),
    ("^C@[\n\t401000 main+3 (./app)\n]: 5\n", {"main": 5}),
]
FOLDED = [("Main.run_[j];Buf.trim_[i];copy_[k] 6\nMain.run_[0];Buf.trim_[1] 1\nMain.run;Buf.trim_[j] 3\n",
           {"Main.run;Buf.trim;copy_[k]": 6, "Main.run;Buf.trim": 4}),
          ("# version 1.5\na 12.0\nb 1e3\n", {"a": 12, "b": 1000})]

SHRINKING_HOST = r"""
#include <perfhist/perfhist.h>
#include <stdio.h>
#include <unistd.h>
static int shrink(void* ctx, uint64_t done, uint64_t total) { return truncate("perf.data", 12 * 900000); }
int main(void) {
  const struct ph_read_opts opts = {.sz = sizeof opts, .progress = shrink};
  struct ph_evlist* evlist;
  if (ph_evlist__new(NULL, &evlist)) return 1;
  puts(ph_evlist__read(evlist, "perf.data", &opts) == 0 ? "it was read" : ph_last_error());
  ph_evlist__delete(evlist);
}
"""


def as_saved(text):
    yield text
    yield "\ufeff" + text.replace("\n", "\r\n")
    yield text.replace("\n", " \n\n")
    yield text.replace("\n    ", "\n\t")
    yield text.rstrip("\n")


class Texts(ProgramCase):
    def write(self, text):
        self.data.write_bytes(text.encode())

    def test_each_gives_its_paths_however_it_was_saved(self):
        for text, paths in SCRIPTS + STACKS + FOLDED:
            for saved in as_saved(text):
                with self.subTest(saved):
                    self.write(saved)
                    self.assertEqual(self.paths("-q"), paths)

    def test_a_command_that_looks_like_an_address_may_follow_a_tab(self):
        for ids in "14/14 [000]", "[000]":
            self.write(f"\t      dd {ids}  7.000000:   5 faults:   7f0000001234 copy+0x4 (/lib/libc.so.6)\n" * 2)
            self.assertEqual(self.periods("comm,sym"), {"dd copy": 10})

    def test_stacks_have_their_command_object_and_mode(self):
        for index, row in (1, "100.00% my app [unknown] [k] vfs_read"), (3, "75.00% app [unknown] [k] vfs_read"), \
                (4, "60.00% app app [.] parse"):
            self.write(STACKS[index][0])
            self.assertEqual(self.rows("--no-children")[0], row)

    def test_stacks_with_no_values_are_a_sample_each(self):
        for frame in "\t55d00000114{0} parse+4{0} (/opt/app)\n", "        parse+4{0}\n":
            self.write("\n" + frame.format(0) + "\n\n" + frame.format(8))
            self.assertEqual(self.paths(), {"parse": 2})

    def test_a_frame_is_inlined_only_into_one_at_its_address(self):
        self.write(CHAIN.replace("work+0x10 (/opt/app)", "__mmap64+0x10 (inlined)"))
        self.assertEqual(self.paths("--no-inline"), {"main;__mmap64": 1000})

    def test_build_ids_of_bpftrace_find_their_binaries_in_the_cache(self):
        build_id = "00112233" * 5
        app = self.compile("void work(void) {} int main(void) { work(); }", "-pie", "-fPIE",
                           f"-Wl,--build-id=0x{build_id}")
        work, main = (f"{build_id} {self.starts(app)[name] + 4:#x}\n" for name in ("work", "main"))
        entry = self.folder / "cache/.build-id" / build_id[:2] / build_id[2:]
        entry.mkdir(parents=True)
        app.rename(entry / "elf")
        for saved in as_saved(f"@[\n{work}{main}]: 7\n@[\n{main}0x7f00\n]: 3\n"):
            self.write(saved)
            self.assertEqual(self.paths("-q", "--buildid-dir", "cache"), {"main;work": 7, "0x7f00;main": 3})
        self.assertEqual(sorted(self.paths("-q").values()), [3, 7])

    def test_a_number_before_dtraces_frames_is_a_key(self):
        self.write("\n     1234\n              a.out`read+0x5\n                5\n\n                2\n")
        self.assertEqual(self.paths("-q"), {"read": 5, "[unknown]": 2})

    def test_two_stacks_of_unknown_order_are_told(self):
        self.write("@[\n    main+1\n, \n    vfs_read+2\n]: 1\n")
        self.assertIn("put kstack before ustack", self.perfhist("report").stderr)

    def test_what_cannot_be_read_says_why(self):
        for text, cause in [("@[\n    main+1\n]:\n[0, 1)  5 |@@|\n", "line 3: its value is not one whole number"),
                            ("     a`f+0x1\n\n   value  --- Distribution --- count\n  0 |@  1\n", "not one whole"),
                            ("@[\n    main+1\n]: 1\n@[\n    main+1\n", "its last stack has no value"),
                            ("FLR\0\0\2", "jfrconv"),
                            ("\x04\x22\x4d\x18\0", "lz4 -dc"), ('{"resourceProfiles": []}', "OTLP"),
                            ('\ufeff{\n "$schema": "https://www.speedscope.app/x"}', "speedscope's")]:
            self.write(text)
            done = self.perfhist("report")
            self.assertEqual(done.returncode, 1)
            self.assertIn(cause, done.stderr)

    def test_doubts_about_perf_script_are_told(self):
        for text, warning in [(CHAIN + "\n instruction trace error type 1 time 1.0 cpu 0 code 7: Overflow\n",
                               "1 errors"),
                              (HEAD + "7f00 401010\n", "cannot be told"),
                              (HEAD + "           401010 f<a, b> g<a, b>/h/P/-/-/0\n", "cannot be told")]:
            self.write(text)
            self.assertIn(warning, self.warnings())

    def test_fractions_are_kept_to_a_millionth(self):
        text = "a 1.5\nb 0.000001\nc -2\nd 12\n"
        self.write("whole 1\n" * 20000 + text.replace("0.000001", "1e-6") + "tiny 0.0000001")
        self.assertEqual(self.output("export", "--to", "folded"), text + "whole 20000\n")
        self.assertIn("1 counts are under half a millionth", self.warnings())
        self.write("parse 1.5\nrender 4.25\nidle 0.25\n")
        self.assertEqual(self.rows("--no-children", "-s", "sym"),
                         ["70.83% [.] render", "25.00% [.] parse", "4.17% [.] idle"])

    def test_text_that_shrinks_while_it_is_read_is_an_error(self):
        self.write("main;work 1\n" * 10**6)
        [status] = self.run_host(SHRINKING_HOST)
        self.assertIn("shrank", status)

    def test_zstd_and_padded_gzip(self):
        self.write("main;work 1\n" * 9999)
        packed = self.folder / "packed"
        self.tool("zstd", self.data, "-o", packed)
        for data in packed.read_bytes() * 2, gzip.compress(self.data.read_bytes()).ljust(4096, b"\0") * 2:
            self.data.write_bytes(data)
            self.assertEqual(self.paths(), {"main;work": 2 * 9999})
        self.data.write_bytes(packed.read_bytes()[:-2])
        self.assertIn("zstd data ends early", self.warnings())

    def test_damaged_and_padded_features_cost_no_samples(self):
        def recording():
            made = perf.Recording()
            made.comm(7, "app")
            made.sample(0x10, pid=7, time=1)
            made.record(perf.RECORD_LOST_SAMPLES, made.pack("QiiQ", 500, 0, 0, 2), 1 << 15)  # A filter dropped them.
            return made

        for feature in 2, 3, 7, 12, 13, 17:
            damaged = recording()
            damaged.features[feature] = b"\xff" * (3 if feature == 7 else 48)
            for layout in damaged.file_layout(), damaged.pipe_layout():
                self.data.write_bytes(layout)
                self.assertEqual(self.periods("comm"), {"app": 1})
                self.assertRegex(self.warnings("-s", "comm"), f"^.*header feature {feature}: damaged.*\n$")
        padded = recording()
        for name in "ab":
            padded.build_id(f"/opt/{name}", name * 40)
        padded.build_ids = [entry + bytes(36) for entry in padded.build_ids]
        padded.write(self.data)
        self.assertEqual((self.warnings("-s", "comm"), self.json("report")["lost_samples"]), ("", 0))
