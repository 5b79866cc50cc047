"""`perfhist annotate` on code of the kernel and of a JIT, and on sources from a server. objdump gives the bounds."""
import os
import re
import unittest.mock

import perf_data as perf
from jitdump import Jitdump
from program_case import WORK, ProgramCase, needs

BUILD_ID = "00112233445566778899aabbccddeeff00112233"
LAYOUT = f"""SECTIONS {{
  . = {perf.KERNEL_START:#x};
  .text : {{ _text = .; . += 0x40; _stext = .; *(.text*) _etext = .; }}
  .notes : {{ *(.note.gnu.build-id) }}
  .bss ALIGN(0x1000) : {{ *(.bss) }}
}}"""
CODE = 0x7f0000010000


class Case(ProgramCase):
    def functions(self, *words):
        return self.json("annotate", "-q", *words)["events"][0]["functions"]

    def listing(self, *words):
        """objdump's instructions, as (address, text)."""
        dump = self.tool("objdump", "--no-show-raw-insn", *words)
        return [(int(at, 16), text) for at, text in re.findall(r"(?m)^ *(\w+):\t(.*)", dump)]

    def assert_instructions(self, function, listing, sampled, count):
        """Only the instruction that starts with `sampled` has samples, and the jumps have their targets."""
        start = listing[0][0]
        self.assertEqual([(int(each["offset"], 16), each["samples"]) for each in function["instructions"]],
                         [(at - start, count * text.startswith(sampled)) for at, text in listing])
        self.assertEqual([int(each["target"], 16) for each in function["instructions"] if "target" in each],
                         [int(text.split()[1], 16) - start for _, text in listing if text.startswith("j")])

    def hot_lines(self, function, figure="samples"):
        return [(line["line"], line["text"], line[figure]) for line in function["lines"] if line.get(figure)]


class Kernel(Case):
    def setUp(self):
        super().setUp()
        (self.folder / "layout").write_text(LAYOUT)
        self.vmlinux = self.compile(WORK, "-O1", "-g", "-mcmodel=kernel", "-fno-pie", "-no-pie", "-nostdlib", "-static",
                                    f"-Wl,-T,layout,-e,main,--build-id=0x{BUILD_ID}", name="vmlinux")

    def sample_kernel(self, shift=0, anchor="_text", build_id=BUILD_ID):
        """Three samples in `leaf`, called from `middle`, of a kernel that was loaded `shift` bytes higher."""
        recording = perf.Recording(perf.Event(sample_type=perf.BASIC | perf.CALLCHAIN))
        start = self.starts(self.vmlinux)[anchor] + shift
        recording.mmap(-1, start, perf.KERNEL_SIZE, f"[kernel.kallsyms]{anchor}", start, perf.KERNEL)
        recording.build_id("[kernel.kallsyms]", build_id, perf.KERNEL)
        chain = [self.instruction(self.vmlinux, "leaf", "imul") + shift,
                 self.instruction(self.vmlinux, "middle", "call") + 5 + shift]
        for _ in range(3):
            recording.sample(chain[0], mode=perf.KERNEL, time=1, callchain=[perf.CONTEXT_KERNEL, *chain])
        recording.write(self.data)

    def test_a_vmlinux_gives_lines_and_instructions_wherever_the_kernel_was_loaded(self):
        for shift, anchor in (0, "_text"), (0x1a400000, "_text"), (0x1a400000, "_stext"):
            with self.subTest(shift=shift, anchor=anchor):
                self.sample_kernel(shift, anchor)
                [leaf], [middle] = (self.functions("--vmlinux", "vmlinux", name) for name in ("leaf", "middle"))
                self.assert_instructions(leaf, self.listing("--disassemble=leaf", "vmlinux"), "imul", 3)
                self.assertEqual(self.hot_lines(leaf), [(5, WORK.splitlines()[4], 3)])
                self.assertEqual(self.hot_lines(middle, "calls_samples"), [(6, WORK.splitlines()[5], 3)])
                self.assertEqual([each["text"] for each in middle["instructions"] if "calls_samples" in each],
                                 ["call leaf"])

    def test_with_only_kallsyms_the_remedy_is_named(self):
        self.sample_kernel()
        (self.folder / "list").write_text(self.tool("nm", "-n", "vmlinux"))
        self.vmlinux.unlink()
        done = self.perfhist("annotate", "--asm", "--kallsyms", "list")
        self.assertEqual((done.returncode, "leaf" in done.stdout, "imul" in done.stdout), (0, True, False))
        self.assertIn("a kernel needs --vmlinux", done.stderr)

    def test_a_vmlinux_of_another_build_is_not_shown(self):
        self.sample_kernel(build_id="ab" * 20)
        done = self.perfhist("annotate", "--asm", "--vmlinux", "vmlinux")
        self.assertEqual(("imul" in done.stdout, "build id" in done.stderr), (False, True), done.stderr)


class Jit(Case):
    def assemble(self, source):
        """Its bytes, and objdump's listing of them."""
        self.tool("as", "-o", "code.o", input=source + "\n")
        self.tool("objcopy", "-O", "binary", "-j", ".text", "code.o", "code")
        return (self.folder / "code").read_bytes(), self.listing("-d", "code.o")

    def sample_jit(self, dump, samples):
        """`samples` are (time, address)."""
        recording = perf.Recording(perf.Event(clock=perf.CLOCK_MONOTONIC))
        recording.mmap2(7, 0x1000, 0x1000, str(dump.write(self.folder)), inode=0, time=1)
        recording.mmap2(7, CODE, 0x10000, "//anon", time=2)
        for time, address in samples:
            recording.sample(address, pid=7, time=time)
        recording.write(self.data)

    def test_each_function_has_its_own_code_and_lines_though_it_moves_or_its_address_is_used_again(self):
        script = self.folder / "app.js"
        script.write_text("function square(n) {\n  n *= n;\n}\nflip();\n")
        square, of_square = self.assemble("push %rbp; 1: imul %rdi, %rdi; dec %esi; jnz 1b; pop %rbp; ret")
        flip, of_flip = self.assemble("nop; not %rax; ret")
        dump = Jitdump(7)
        first = dump.load(10, CODE, "square", square, [(0, str(script), 1), (1, str(script), 2), (5, str(script), 3)])
        dump.move(20, first, CODE, CODE + 0x2000, len(square))
        dump.load(30, CODE, "flip", flip, [(0, str(script), 4)])
        self.sample_jit(dump, [(11, CODE + 1), (12, CODE + 1), (21, CODE + 0x2001), (31, CODE + 1)])
        moved, later = self.functions()
        self.assert_instructions(moved, of_square, "imul", 3)
        self.assert_instructions(later, of_flip, "not", 1)
        self.assertEqual([self.hot_lines(moved), self.hot_lines(later)], [[(2, "  n *= n;", 3)], [(4, "flip();", 1)]])

    def test_a_function_that_was_compiled_twice_keeps_the_samples_of_each_code_apart(self):
        dump = Jitdump(7)
        dump.load(10, CODE, "work", self.assemble("nop; imul %rdi, %rdi; ret")[0])
        dump.load(20, CODE + 0x100, "work", self.assemble("nop; not %rax; ret")[0])
        self.sample_jit(dump, [(11, CODE + 1), (21, CODE + 0x101), (22, CODE + 0x101)])
        self.assertEqual([(each["text"].split()[0], each["samples"]) for function in self.functions("work")
                          for each in function["instructions"] if each["samples"]], [("not", 2), ("imul", 1)])

    def test_a_call_is_not_named_after_what_lies_next_in_the_file(self):
        dump = Jitdump(7)
        dump.load(10, CODE, "caller", self.assemble("call . + 0x60; ret")[0])
        dump.load(10, CODE + 0x1000, "elsewhere")
        self.sample_jit(dump, [(11, CODE)])
        self.assertEqual([each["text"] for each in self.functions()[0]["instructions"]], ["call .+0x60", "ret"])


@needs("debuginfod-find")
class Debuginfod(Case):
    def test_a_source_is_fetched_only_with_the_flag_and_only_if_it_is_not_at_hand(self):
        app = self.compile(WORK, "-O1", "-g", "-pie", "-fPIE", f"-Wl,--build-id=0x{BUILD_ID}")
        self.sample_at(app, self.instruction(app, "leaf", "imul"), build_id=BUILD_ID)
        source = (self.folder / "app.c").resolve()
        served = self.folder / f"served/buildid/{BUILD_ID}/source{source}"
        served.parent.mkdir(parents=True)
        served.write_text(WORK)
        settings = {"DEBUGINFOD_URLS": self.serve(self.folder / "served"), "no_proxy": "*"}

        def annotate(cache, *flags):
            with unittest.mock.patch.dict(os.environ, settings, DEBUGINFOD_CACHE_PATH=str(self.folder / cache)):
                [line] = [line for line in self.functions(*flags)[0]["lines"] if line["samples"]]
            return line["text"], line.get("stale"), (self.folder / "log").read_text().count("/source")
        text = WORK.splitlines()[4]
        self.assertEqual(annotate("cache", "--debuginfod"), (text, None, 0))
        source.unlink()
        self.assertEqual(annotate("cache"), (None, None, 0))
        # The copy is newer than the binary, which says nothing about it.
        self.assertEqual(annotate("cache", "--debuginfod"), (text, None, 1))
        served.unlink()
        self.assertEqual(annotate("empty", "--debuginfod"), (None, None, 2))

    def test_a_relative_source_is_asked_for_and_no_url_is_blamed(self):
        app = self.compile(WORK, "-O1", "-g", "-pie", "-fPIE", f"-Wl,--build-id=0x{BUILD_ID}",
                           f"-ffile-prefix-map={self.folder.resolve()}=.")
        self.sample_at(app, self.instruction(app, "leaf", "imul"), build_id=BUILD_ID)
        served = self.folder / f"served/buildid/{BUILD_ID}/source"
        served.mkdir(parents=True)
        (self.folder / "app.c").rename(served / "app.c")
        with unittest.mock.patch.dict(os.environ, DEBUGINFOD_URLS=self.serve(self.folder / "served"), no_proxy="*",
                                      DEBUGINFOD_CACHE_PATH=str(self.folder / "cache")):
            done = self.perfhist("annotate", "--debuginfod")
        self.assertEqual(("void leaf" in done.stdout, done.stderr), (True, ""))
