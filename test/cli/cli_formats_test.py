"""Every format in, and pprof and folded text out."""
import gzip
import os
import resource
import subprocess
from pathlib import Path

import perf_data as perf
import samples
from command_case import PERFHIST, CommandCase, recording_of

TEXT_VARIANTS = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "BOM": lambda text: "\ufeff" + text,
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "comments": lambda text: "# made 12\n" + text.replace("\n", "\n# note: 3\n"),
    "trailing spaces": lambda text: text.replace("\n", " \t\n"),
    "no final newline": str.rstrip,
    "tabs as spaces": lambda text: text.replace("\t", "    "),
}


class Formats(CommandCase):
    def save(self, data, name="perf.data"):
        (self.folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return name

    def periods(self, *flags):
        return [row.split(" ", 1)[-1] for row in self.rows("--no-children", "--show-total-period", *flags)]

    def assert_same_in_every_variant(self, text, write, result):
        write(text)
        expected = result()
        for name, change in TEXT_VARIANTS.items():
            write(change(text))
            self.assertEqual(result(), expected, name)


class Text(Formats):
    def test_a_folded_count_is_a_period(self):
        self.save(samples.FOLDED)
        self.assertEqual(self.rows("-s", "sym"), ["100.00% 10.00% [.] main", "60.00% 60.00% [.] eval",
                                                  "30.00% 30.00% [.] lire_é", "30.00% 0.00% [.] parse (json)"])

    def test_script_keeps_samples_periods_and_events_apart(self):
        self.save(samples.SCRIPT)
        self.assertEqual([(e["name"], e["samples"], e["period"]) for e in self.json("report")["events"]],
                         [("cycles:u", 2, 100), ("page-faults", 1, 5)])
        self.assertEqual([row for row in self.periods("-s", "tid,cpu,dso,sym") if row], [
            "70 13:Web Content 2 000 [kernel.kallsyms] [k] 0xffffffff81000010",
            "30 13:Web Content 2 001 my app [.] parse(int, char)", "5 14:dd 000 libc.so.6 [.] copy"])
        self.assertIn("main;parse(int, char);lire_é 30", self.lines("export", "--to", "folded"))
        self.assertEqual(self.json("report", "--time", "6,6.5")["events"][0]["period"], 70)

    def test_files_as_people_save_them(self):
        for text in samples.FOLDED, samples.SCRIPT:
            self.assert_same_in_every_variant(text, self.save, lambda: self.output("report", "-n"))

    def test_symbol_lists_as_people_save_them(self):
        recording = samples.recording()
        recording.mmap(os.getpid(), 0x1000, 0x1000, "//anon")
        for address, period in (0x1004, 2), (0x1024, 1):
            recording.sample(address, pid=os.getpid(), period=period, time=20)
        self.use(recording)
        jit_map = Path(f"/tmp/perf-{os.getpid()}.map")
        self.addCleanup(jit_map.unlink)

        def rows():
            return self.periods("--no-group", "-s", "sym")

        self.assert_same_in_every_variant(samples.JIT_MAP, jit_map.write_text, rows)
        self.assert_same_in_every_variant(samples.KALLSYMS, (self.folder / "kallsyms").write_text, rows)
        self.assertLessEqual({"30 [k] play", "10 [k] bpf_prog_12_filter", "2 [.] JS:*spin app.js:1", "1 [.] lire_é"},
                             set(rows()))
        jit_map.write_text(samples.JIT_MAP + "10")
        self.assertIn("line 3 is not", self.perfhist("report").stderr)

    def test_a_bad_line_is_an_error_with_its_number(self):
        for text, cause in ((samples.FOLDED + "main;eval\n", "line 4"), (samples.FOLDED + "a 1,5\n", "'1,5'"),
                            (samples.SCRIPT + "ERROR of kind 42\n", "line 11"), ("a 1\rb 2\r", "carriage return"),
                            ("a;" * 70000 + "a 1", "65535"), (f"a {2**62}\nb {2**62}\n", "63 bits"),
                            (samples.FOLDED.encode("utf-16"), "UTF-16")):
            self.save(text)
            self.assert_fails(1, cause, "report")

    def test_standard_input_and_gzip(self):
        for data in samples.FOLDED.encode(), samples.SCRIPT.encode(), samples.pprof(), \
                samples.recording().file_layout():
            expected = self.output("report", "-i", self.save(data))
            for given in data, gzip.compress(data):
                done = subprocess.run([PERFHIST, "report", "-i", "-"], input=given, capture_output=True)
                self.assertEqual(done.stdout.decode(), expected)

    def test_a_small_file_that_unpacks_to_too_much_is_refused(self):
        self.save(gzip.compress(bytes(1 << 24)) * 65)
        self.assert_fails(1, "MiB for its size", "report")


class Binary(Formats):
    def test_pprof_types_labels_inlines_and_negative_values(self):
        self.save(samples.pprof())
        events = self.json("report")["events"]
        self.assertEqual([(e["name"], e["unit"], e["period"], e.get("default")) for e in events],
                         [("bytes", "bytes", 200, True), ("objects", "count", 2, None)])
        self.assertEqual(self.rows("--no-children", "-s", "label:route,label:size,dso,sym")[:2],
                         ["75.00% /home 100 app [.] leaf (inlined)",
                          "-25.00% [unknown] [unknown] app [.] 0x0000000000000010"])
        self.assertEqual(self.periods("--no-inline", "-s", "srcline")[0], "300 a.c:22")
        self.assertEqual(self.rows("--no-children", "-s", "dso")[0], "50.00% app")

    def test_pprof_takes_names_from_a_binary_at_hand(self):
        binary = os.path.realpath(PERFHIST)
        listing = subprocess.run(["objdump", "-F", "--disassemble=main", binary], capture_output=True, text=True).stdout
        offset = int(listing.split("<main> (File Offset: ")[1].split(")")[0], 16)
        self.save(samples.pprof(binary, 0x5000 + offset))
        self.assertIn("-100 [.] main", self.periods("-s", "sym"))

    def test_gperftools_in_each_word_size_and_order(self):
        for layout in "<Q", ">Q", "<I", ">I":
            self.save(samples.gperftools(layout))
            self.assertEqual([(e["name"], e["period"]) for e in self.json("report")["events"]],
                             [("samples", 4), ("cpu", 40_000_000)])
            self.assertEqual(self.lines("export", "--to", "folded"), ["0x220 10000000", "0x300;0x210 30000000"])

    def test_a_cut_file_gives_its_whole_samples(self):
        for data, period in (samples.gperftools()[:88], 3), (gzip.compress(samples.FOLDED.encode())[:-4], 100):
            self.save(data)
            done = self.perfhist("report")
            self.assertEqual(done.returncode, 1)
            self.assertIn(f"Event count (approx.): {period}\n", done.stdout)
            self.assertIn("truncated", done.stderr)


class PerfData(Formats):
    def test_every_layout_byte_order_and_compression(self):
        for order in "<>":
            for kind in None, perf.RECORD_COMPRESSED, perf.RECORD_COMPRESSED2:
                recording = samples.recording(order)
                if kind:
                    recording.compress(kind, 37)
                for data in recording.file_layout(), recording.pipe_layout():
                    self.save(data)
                    self.assertEqual(self.rows("--no-children", "-s", "dso"),
                                     ["60.00% 100.00% [kernel.kallsyms]", "30.00% 0.00% [snd_hda]",
                                      "10.00% 0.00% bpf_prog_12_filter"], (order, kind))

    def test_a_group_can_be_split_or_ordered_by_a_member(self):
        self.use(samples.recording())
        self.assertIn("of events 'anon group { cycles, misses }'", self.output("report"))
        self.assertEqual(self.output("report", "--no-group").count("# Samples"), 2)
        self.assertEqual(self.rows("--no-children", "-s", "sym", "--group-sort-idx", "1")[0], "0.00% 100.00% [k] main")

    def test_messages_after_a_pipe_stream_are_a_warning(self):
        for text in "[ perf record: Woken up 1 times to write data ]\n", "progress\n" * 20000:
            self.save(samples.recording().pipe_layout() + text.encode())
            done = self.perfhist("report")
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assertIn("ends in text", done.stderr)

    def test_counters_give_their_differences(self):
        self.use(samples.rich_recording())
        self.assertEqual(self.json("report", "--no-branch-stack")["events"][0]["period"], 7 * 12)

    def test_mem_mode_weighs_accesses(self):
        self.use(samples.rich_recording())
        self.assertEqual(self.rows("--mem-mode", "-s", "weight,mem,snoop,tlb,locked,dcacheline"),
                         ["60.00% 60 L1 hit None L2 miss No [.] 0x0000000000000840",
                          "40.00% 40 L1 hit None L2 miss No [.] 0x0000000000000840"])
        self.assert_fails(2, "--mem-mode", "report", "-s", "mem")
        self.use(samples.recording())
        self.assert_fails(1, "perf mem record", "report", "--mem-mode")

    def test_header_and_stats(self):
        self.use(samples.recording())
        self.assertIn("# group : {cycles,misses}", self.lines("report", "--header-only"))
        self.assertNotIn("Samples", self.output("report", "--header-only"))
        self.assertRegex(self.output("report", "--header"), r"(?s)name = misses.*# Samples")
        counts = {(r["type"], r["event"]): r["count"] for r in self.json("report", "--stats")["records"]}
        self.assertEqual([counts["SAMPLE", None], counts["SAMPLE", "cycles"], counts["MMAP", None]], [4, 3, 2])


class Export(Formats):
    def test_pprof_keeps_every_row_and_needs_no_symbols(self):
        self.use(samples.recording())
        inputs = ["perf.data", self.save(samples.pprof(), "a"), self.save(samples.SCRIPT, "b"),
                  self.save(samples.FOLDED, "c")]
        for name in inputs:
            self.output("export", "-i", name, "--to", "pprof", "-o", "out")
            for keys in "sym", "comm,dso,symoff,label:route":
                flags = "-n", "-g", "none", "--no-group", "--show-cpu-utilization", "-s", keys
                stored = subprocess.run([PERFHIST, "report", "-i", self.folder / "out", *flags], capture_output=True)
                self.assertEqual(stored.stdout.decode(), self.output("report", "-i", name, *flags), name)

    def test_inputs_are_merged_and_filtered(self):
        files = self.save(samples.FOLDED, "a"), self.save("main;eval 1\n#x;\x1b[1m;b 2\n\x1b[1m 2\n", "b")
        self.assertEqual(self.lines("export", "--to", "folded", "--ignore", "parse", "-i", *files),
                         ["\\x1b[1m 2", "main 10", "main;eval 61"])

    def test_a_diff_pairs_across_formats(self):
        self.use(recording_of({"main;eval": 60, "main": 40}))
        self.output("export", "--to", "pprof", "-o", "stored")
        self.output("export", "--to", "folded", "-o", "text")
        for other in "stored", "text":
            entries = self.json("diff", other, "perf.data")["events"][0]["entries"]
            self.assertEqual([entry["sides"][1]["delta"] for entry in entries], [0, 0])

    def test_a_failure_leaves_the_old_file(self):
        self.save("".join(f"main;f{n} 1\n" for n in range(1000)))
        self.save("old 1", "out")
        command = [PERFHIST, "export", "--to", "folded", "-o", "out"]
        full_disk = subprocess.run(command, cwd=self.folder, capture_output=True,
                                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
        self.assertIn(b"cannot write out", full_disk.stderr)
        self.assert_fails(1, "missing", *command[1:], "-i", "perf.data", "missing")
        self.save(gzip.compress(samples.FOLDED.encode())[:-4])
        self.assert_fails(1, "left as it was", *command[1:])
        self.assertEqual({path.name for path in self.folder.iterdir()}, {"perf.data", "out"})
        self.assertEqual((self.folder / "out").read_text(), "old 1")
