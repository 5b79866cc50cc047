"""Stacks from AArch64: synthetic ones, and with $PERFHIST_ARM64 those of test/tools/record-arm64."""
import os
from pathlib import Path

import perf_data as perf
from program_case import BASE, ProgramCase, needs

TOOLS = "aarch64-linux-gnu-"
STACK, SIGNATURE = 0xffffc0000000, 0x2b << 48
SOURCE = """
.macro begin name; .type \\name, %function; \\name: .cfi_startproc; .endm
.macro finish name; .cfi_endproc; .size \\name, . - \\name; .endm
begin root; .cfi_undefined x30; bl caller; nop; finish root
begin caller
  paciasp; .cfi_negate_ra_state
  stp x29, x30, [sp, -32]!; .cfi_def_cfa_offset 32; .cfi_offset x29, -32; .cfi_offset x30, -24
  bl leaf
  nop
finish caller
begin leaf; nop; ret; finish leaf
"""


@needs(TOOLS + "as")
class Aarch64(ProgramCase):
    def write(self, event, samples, architecture="aarch64"):
        """`samples(at)` gives the arguments of each sample, where `at(name, n)` is a function's nth instruction."""
        self.tool(TOOLS + "as", "-march=armv8.3-a", "-o", "app.o", input=SOURCE)
        self.tool(TOOLS + "ld", "-shared", "app.o", "-o", "app")
        starts = self.starts(self.folder / "app", TOOLS)
        recording = perf.Recording(event)
        if architecture:
            recording.text_feature(6, architecture)
        recording.mmap2(1, BASE, 0x10000, str(self.folder / "app"), inode=0)
        for address, fields in samples(lambda name, index: BASE + starts[name] + 4 * index):
            recording.sample(address, time=1, **fields)
        recording.write(self.data)

    def test_stacks_are_unwound_through_signed_addresses(self):
        def samples(at):
            for address in at("leaf", 0), at("caller", 3):
                registers = [2, *[0] * 30, at("caller", 3), STACK, address]
                stack = [32, 0, at("root", 1) | SIGNATURE, 0, 0, 32]
                yield address, {"words": {perf.REGS_USER: registers, perf.STACK_USER: stack}}

        fields = perf.BASIC | perf.CALLCHAIN | perf.REGS_USER | perf.STACK_USER
        for architecture in "aarch64", None:
            self.write(perf.Event(sample_type=fields, user_registers=2**33 - 1), samples, architecture)
            self.assertEqual((self.paths(), self.warnings()), ({"root;caller;leaf": 1, "root;caller": 1}, ""))

    def test_the_link_register_is_a_caller_only_where_it_was_not_saved(self):
        def samples(at):
            for address in at("leaf", 0), at("caller", 3):
                yield address, {"callchain": [perf.CONTEXT_USER, address, at("root", 1)],
                                "words": {perf.REGS_USER: [2, at("caller", 3) | SIGNATURE]}}

        self.write(perf.Event(sample_type=perf.BASIC | perf.CALLCHAIN | perf.REGS_USER, user_registers=1 << 30),
                   samples)
        self.assertEqual(self.paths(), {"root;caller;leaf": 1, "root;caller": 1})


if "PERFHIST_ARM64" in os.environ:
    class Recorded(ProgramCase):
        def test_each_recording_has_the_true_paths(self):
            folder = Path(os.environ["PERFHIST_ARM64"])
            for name in "fp", "dwarf", "pac":
                paths = self.paths("-i", folder / f"{name}.data", "--symfs", folder / "symfs", "--kallsyms",
                                   folder / "kallsyms")
                paths = {path: period for path, period in paths.items() if "el0" not in path and "el1" not in path}
                for tail, truth in [("parse;leaf", 0.6), ("render;leaf", 0.2), ("render", 0.1),
                                    (r"qsort_r;(0x\w+;){1,2}compare", 0.1)]:
                    share = self.share(paths, rf"^_start;__libc_start_main;0x\w+;main;{tail}$")
                    self.assertAlmostEqual(share, truth, delta=0.05, msg=f"{name}: {tail}")
