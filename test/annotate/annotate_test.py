"""`perfhist annotate` on one profile. objdump, addr2line and perf script give what is expected."""
import collections
import os
import re

import perf_data as perf
from program_case import BASE, WORK, ProgramCase, needs

ARM = "aarch64-linux-gnu-"
HOST = r"""#include <perfhist/perfhist.h>
#include <stdio.h>
int main(void) {
  struct ph_evlist* evlist;
  struct ph_evsel* evsel;
  struct ph_annotation* annotation;
  struct ph_annotated_function function = {.sz = sizeof function};
  struct ph_annotated_line line = {.sz = sizeof line};
  if (ph_evlist__new(0, &evlist) || ph_evlist__read(evlist, "perf.data", 0) || ph_evlist__evsel(evlist, 0, &evsel) ||
      ph_evsel__create_annotation(evsel, 0, &annotation)) return 1;
  ph_evlist__delete(evlist);
  if (ph_annotation__function(annotation, 0, &function)) return 1;
  for (uint32_t i = 0; ph_annotation__line(annotation, 0, i, &line) == PH_OK; i++)
    if (line.count) printf("%s %u %d %.12s\n", function.name, line.line, (int)line.count, line.text);
  ph_annotation__delete(annotation);
}
"""


class Annotate(ProgramCase):
    def functions(self, *words):
        return self.json("annotate", "-q", *words)["events"][0]["functions"]

    def costs(self, function, figure="samples"):
        return {line["line"]: line[figure] for line in function["lines"] if line.get(figure)}

    def squares(self, *flags):
        """Three samples in the code that `leaf` has inlined, and one in `middle`."""
        app = self.compile(WORK, "-O1", "-g", "-pie", "-fPIE", *flags)
        self.sample_at(app, *[self.instruction(app, "leaf", "imul")] * 3, self.instruction(app, "middle", "call"))
        return app

    def test_instructions_are_objdumps_and_have_their_targets(self):
        app = self.squares()
        start = self.starts(app)["leaf"]
        dump = self.tool("objdump", "--no-show-raw-insn", "--disassemble=leaf", app)
        listing = re.findall(r"(?m)^ *(\w+):\t(.*)", dump)
        leaf, middle = self.functions()
        self.assertEqual([(int(each["offset"], 16), each["samples"]) for each in leaf["instructions"]],
                         [(int(at, 16) - start, 3 * text.startswith("imul")) for at, text in listing])
        self.assertEqual([int(each["target"], 16) for each in leaf["instructions"] if "target" in each],
                         [int(text.split()[1], 16) - start for _, text in listing if text.startswith("j")])
        self.assertIn("call leaf", [each["text"] for each in middle["instructions"]])
        self.assertRegex(self.output("annotate", "--asm", "leaf"), r"100.00% +3 +\w+ +imul %")
        self.assertRegex(self.output("annotate", "--asm", "-M", "intel", "leaf"), r"imul r")

    def test_inlined_code_counts_at_its_call_and_on_request_at_its_own_line(self):
        self.squares()
        [plain], [inlined] = self.functions("leaf"), self.functions("leaf", "--inline")
        self.assertEqual([self.costs(plain), self.costs(plain, "inlined_samples")], [{5: 3}, {}])
        self.assertEqual([self.costs(inlined), self.costs(inlined, "inlined_samples")], [{5: 3}, {3: 3}])
        self.assertRegex(self.output("annotate"), r"100.00% +5  __attribute__\(\(noinline\)\) void leaf")

    def test_a_call_counts_once_for_its_line_however_deep_it_recurs(self):
        app = self.compile(WORK, "-O0", "-g", "-pie", "-fPIE")
        returns = BASE + self.instruction(app, "middle", "call") + 5
        recording = perf.Recording(perf.Event(sample_type=perf.BASIC | perf.CALLCHAIN))
        recording.mmap2(1, BASE, 1 << 30, str(app), inode=0)
        leaf = BASE + self.starts(app)["leaf"]
        recording.sample(leaf, time=1, period=7, callchain=[perf.CONTEXT_USER, leaf, returns, returns])
        recording.write(self.data)
        [middle] = self.functions("middle")
        self.assertEqual((middle["period"], middle["calls_period"], self.costs(middle, "calls_period")), (0, 7, {6: 7}))
        self.assertEqual([each["text"] for each in middle["instructions"] if "calls_period" in each], ["call leaf"])

    def test_the_jump_that_ends_a_block_has_its_mean_cycles(self):
        app = self.squares()
        start, jump = BASE + self.starts(app)["leaf"], BASE + self.instruction(app, "leaf", "jne")
        recording = perf.Recording(perf.Event(sample_type=perf.BASIC | perf.BRANCH_STACK))
        recording.mmap2(1, BASE, 1 << 30, str(app), inode=0)
        for cycles in 30, 45:
            recording.sample(jump, time=1, words={perf.BRANCH_STACK: [2, jump, start, cycles << 4, jump, start, 0]})
        recording.write(self.data)
        self.assertRegex(self.output("annotate", "--asm"), r"100.00% +2 +37.5 +\w+ +\^ jnz")

    def test_moved_sources_are_found_and_missing_ones_leave_numbers_and_assembly(self):
        self.squares()
        (self.folder / "moved").mkdir()
        (self.folder / "app.c").rename(self.folder / "moved/app.c")
        for make in lambda path: None, os.mkfifo:
            make(self.folder / "app.c")
            done = self.perfhist("annotate", "leaf")
            self.assertRegex(done.stdout, r"(?s)100.00% +5\n.*imul")
            self.assertIn("--source-dir", done.stderr)
        for flags in ["--source-dir", "moved"], ["--prefix-map", f"{self.folder}=moved"]:
            self.assertIn("void leaf", self.output("annotate", "leaf", *flags))

    def test_a_source_is_read_however_it_was_saved_up_to_its_limit(self):
        self.squares()
        saved = ("\ufeff" + WORK.replace("\n", "\r\n")).encode()
        for size, expected in (16 << 20, WORK.splitlines()), ((16 << 20) + 1, [None]):
            (self.folder / "app.c").write_bytes(saved.ljust(size))
            self.assertEqual([line["text"] for line in self.functions("leaf")[0]["lines"]][:7], expected)

    def test_a_source_that_is_newer_is_flagged(self):
        app = self.squares("-gdwarf-4")  # It has no checksums, which would outweigh the time.
        self.assertNotIn("newer", self.output("annotate"))
        os.utime(self.folder / "app.c", (0, app.stat().st_mtime + 10))
        self.assertIn("newer than the binary", self.perfhist("annotate").stderr)

    def test_a_source_that_is_too_short_is_flagged(self):
        self.squares()
        (self.folder / "app.c").write_text("int x;\n")
        os.utime(self.folder / "app.c", (0, 1))
        self.assertIn("not the source that was compiled", self.perfhist("annotate").stderr)

    @needs("llvm-mc-19")
    def test_a_checksum_outweighs_the_time(self):
        code = (f'.file 0 "{self.folder}" "a.c" md5 0x900150983cd24fb0d6963f7d28e17f72\n'  # RFC 1321 has it for "abc".
                '.type f, @function\nf: .loc 0 1\nnop; ret; .size f, 2\n.section .debug_abbrev\n'
                '.byte 1, 0x11, 0, 0x10, 0x17, 0, 0, 0\n.section .debug_info\n.long 13; .short 5; .byte 1, 8; .long 0\n'
                '.byte 1; .long 0\n')
        self.tool("llvm-mc-19", "-filetype=obj", "-dwarf-version=5", "-o", "a.o", input=code)
        self.tool("ld", "-shared", "a.o", "-o", "a.so")
        self.sample_at(self.folder / "a.so", self.starts(self.folder / "a.so")["f"])
        for text, time, stale in ("abc", 2**31, None), ("abd", 1, "differs"):
            (self.folder / "a.c").write_text(text)
            os.utime(self.folder / "a.c", (0, time))
            [line] = self.functions()[0]["lines"]
            self.assertEqual((line["text"], line.get("stale")), (None if stale else text, stale))

    def test_stripped_code_has_guessed_functions(self):
        app = self.squares()
        start = self.starts(app)["leaf"]
        self.tool("strip", "--preserve-dates", app)
        self.assertEqual(self.functions()[0]["name"], f"app+{start:#x}")
        self.assertRegex(self.output("annotate"), r"100.00% +3 +\w+ +imul")

    def test_a_stored_profile_has_its_lines(self):
        self.squares()
        self.output("export", "--to", "pprof", "--lines", "--inline", "-o", "stored.pb.gz")
        leaf = self.functions("-i", "stored.pb.gz")[0]
        self.assertEqual((leaf["name"], self.costs(leaf), leaf["instructions"]), ("leaf", {5: 3}, []))

    def test_a_page_has_instructions_and_only_on_request_the_source(self):
        self.squares()
        for flags in [], ["--source"]:
            page = self.output("export", "--to", "html", *flags)
            self.assertEqual(("imul %" in page, "void leaf(void)" in page), (True, bool(flags)))

    def test_an_unknown_function_is_an_error_with_a_hint(self):
        self.squares()
        self.assert_fails(1, "named 'lea'; there is 'leaf'", "annotate", "lea")

    def test_a_host_has_a_snapshot_and_loads_no_disassembler_by_linking(self):
        self.squares()
        self.assertEqual(self.run_host(HOST), ["leaf 5 3 __attribute_"])
        self.assertNotRegex(self.tool("ldd", "./host"), "Zydis|capstone")

    @needs(ARM + "as")
    def test_aarch64(self):
        self.tool(ARM + "as", "-o", "a.o", input=".type f, %function; f: nop; cbz x0, f; bl g; .size f, 12\n"
                                                 ".type g, %function; g: ret; .size g, 4\n")
        self.tool(ARM + "ld", "-shared", "a.o", "-o", "a.so")
        self.sample_at(self.folder / "a.so", self.starts(self.folder / "a.so", ARM)["f"] + 4)
        self.assertEqual([(each["text"], each["samples"]) for each in self.functions()[0]["instructions"]],
                         [("nop", 0), ("cbz x0, 0", 1), ("bl g", 0)])

    def test_a_real_program_agrees_with_perf_script(self):
        self.record("-F", "4999", "python3", "-c", "for i in range(3000): (b'x' * 500000).find(b'y')")
        expected = collections.defaultdict(collections.Counter)
        script = self.tool("perf", "script", "-F", "ip,sym,symoff,dso")
        for name, offset in re.findall(r"(\w+)\+(0x\w+) \(.*/libc\.so", script):
            expected[name][offset] += 1
        if not expected:
            self.skipTest("libc has no symbols")
        for function in self.functions("-d", "libc.so.6", "--max-functions", "2"):
            self.assertNotIn("(bad)", [each["text"] for each in function["instructions"]])
            for part in "lines", "instructions":
                self.assertEqual(sum(each["period"] for each in function[part]), function["period"])
            if function["name"] in expected:
                sampled = {each["offset"]: each["samples"] for each in function["instructions"] if each["samples"]}
                self.assertEqual(sampled, expected[function["name"]])
