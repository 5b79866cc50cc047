"""Stacks from AArch64: synthetic ones, and with $PERFHIST_ARM64 those of test/tools/record-arm64."""
import os
import re
from pathlib import Path

import perf_data as perf
from program_case import BASE, ProgramCase, needs

TOOLS = "aarch64-linux-gnu-"
STACK, VDSO, SIGNATURE = 0xffffc0000000, 0xffffb0000000, 0x2b << 48
DWARF = perf.Event(sample_type=perf.BASIC | perf.CALLCHAIN | perf.REGS_USER | perf.STACK_USER, user_registers=2**33 - 1)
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
.type bare, %function; bare: stp x29, x30, [sp, -64]!; mov x29, sp; bl leaf; nop; .size bare, . - bare
begin recordless; str x30, [sp, -16]!; .cfi_def_cfa_offset 16; .cfi_offset x30, -16; bl bare; nop; finish recordless
.type restorer, %function; restorer: mov x8, 139; svc 0; .size restorer, . - restorer
"""


def copied(address, frame_pointer, link, size, places):
    """A sample with `size` bytes of stack, which has the words of {offset: words}."""
    stack = [0] * (size // 8)
    for offset, words in places.items():
        stack[offset // 8:offset // 8 + len(words)] = words
    return address, {"words": {perf.REGS_USER: [2, *[0] * 29, frame_pointer, link, STACK, address],
                               perf.STACK_USER: [size, *stack[:size // 8], size]}}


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
        recording.mmap2(1, VDSO, 0x1000, "[vdso]", inode=0, build_id="ab" * 20)
        for address, fields in samples(lambda name, index: BASE + starts[name] + 4 * index):
            recording.sample(address, time=1, **fields)
        recording.write(self.data)

    def test_stacks_are_unwound_through_signed_addresses(self):
        def samples(at):
            for address in at("leaf", 0), at("caller", 3):
                registers = [2, *[0] * 30, at("caller", 3), STACK, address]
                stack = [32, 0, at("root", 1) | SIGNATURE, 0, 0, 32]
                yield address, {"words": {perf.REGS_USER: registers, perf.STACK_USER: stack}}

        for architecture in "aarch64", None:
            self.write(DWARF, samples, architecture)
            self.assertEqual((self.paths(), self.warnings()), ({"root;caller;leaf": 1, "root;caller": 1}, ""))

    def test_the_link_register_is_a_caller_only_where_it_was_not_saved(self):
        def samples(at):
            for address in at("leaf", 0), at("caller", 3):
                yield address, {"callchain": [perf.CONTEXT_USER, address, at("root", 1)],
                                "words": {perf.REGS_USER: [2, at("caller", 3) | SIGNATURE]}}

        self.write(perf.Event(sample_type=perf.BASIC | perf.CALLCHAIN | perf.REGS_USER, user_registers=1 << 30),
                   samples)
        self.assertEqual(self.paths(), {"root;caller;leaf": 1, "root;caller": 1})

    def test_the_stack_pointer_is_not_guessed_after_a_frame_with_no_rules(self):
        def stack(at, caller, its_frame):
            # `bare` has 48 bytes above its record, where a guess would find an old return address.
            frames = {0: [STACK + 64, caller, *[at("leaf", 1)] * 6], 64: its_frame}
            return [copied(at("bare", 2), STACK, 0, 128, frames)]

        self.write(DWARF, lambda at: stack(at, at("caller", 3), [0, at("root", 1)]))
        self.assertEqual((self.paths(), self.warnings()), ({"root;caller;bare": 1}, ""))
        self.write(DWARF, lambda at: stack(at, at("recordless", 2), [at("root", 1)]))
        self.assertEqual(self.paths(), {"recordless;bare": 1})
        self.assertIn("1 of 1 stacks end in code with no unwind rules", self.warnings())

    def signalled(self, at, address, link, record=4688, size=8192, stack_pointer=None):
        """A sample on a signal frame. The signal came at the first instruction of `leaf`."""
        above = STACK + record + 16
        return [copied(address, STACK + record, link, size, {
            312 + 29 * 8: [above, at("caller", 3), stack_pointer or above, at("leaf", 0)],
            record: [above, at("caller", 3), 0, at("root", 1)]})]

    def test_a_signal_frame_leads_to_the_very_instruction_that_was_interrupted(self):
        for function, index, tail in ("leaf", 1, ";leaf"), ("bare", 0, ";bare"), ("restorer", 1, ""):
            for record in 4688, 6000:
                self.write(DWARF, lambda at: self.signalled(at, at(function, index), at("restorer", 0), record))
                self.assertEqual((self.paths(), self.warnings()), ({"root;caller;leaf;restorer" + tail: 1}, ""))

    def test_a_signal_frame_is_crossed_without_the_vdso(self):
        for size, callers in (8192, "root;caller;leaf"), (1024, "caller;leaf"):
            self.write(DWARF, lambda at: self.signalled(at, at("leaf", 1), VDSO + 0x800, size=size))
            self.assertRegex(*self.paths(), rf"^{callers};[^;]*;leaf$")

    def test_a_handler_on_a_stack_of_its_own_counts_as_cut(self):
        self.write(DWARF, lambda at: self.signalled(at, at("leaf", 1), at("restorer", 0), stack_pointer=STACK - 2**20))
        self.assertEqual(self.paths(), {"caller;leaf;restorer;leaf": 1})
        self.assertIn("1 of 1 stacks are cut where the code switched to another stack", self.warnings())


@needs(TOOLS + "gcc", "ld.lld")
class Stubs(ProgramCase):
    def test_each_instruction_of_a_protected_stub_has_its_name_and_its_caller(self):
        flags = "-O1", "-nostdlib", "-mbranch-protection=standard"
        self.compile("void a(void) {} void b(void) {} void c(void) {} __thread int t;", *flags, "-shared", "-fPIC",
                     name="lib.so", compiler=TOOLS + "gcc")
        source = ("void a(void), b(void), c(void), (*volatile p)(void); extern __thread int t;"
                  "void _start(void) { a(); p = b; b(); c(); t++; }")
        for code, kind in ("-fPIC", ["-shared"]), ("-fno-pic", []):
            self.compile(source, *flags, code, "-c", name="app.o", compiler=TOOLS + "gcc")
            for linker in TOOLS + "ld", "ld.lld":
                for signing in [], ["-z", "pac-plt"]:
                    with self.subTest(linker=linker, code=code, signing=signing):
                        self.tool(linker, *kind, *signing, "app.o", "lib.so", "-o", "app")
                        self.check_stubs()

    def check_stubs(self):
        """A stub is named after the relocation of the slot that it loads."""
        slots = {int(slot, 16): name for slot, name in
                 re.findall(r"(?m)^(\w+) .*JUMP_SL\w* +\w+ (\w+)", self.tool("readelf", "-rW", "app"))}
        segment = re.search(r"LOAD +(\w+) (\w+) .* R E", self.tool("readelf", "-lW", "app"))
        bias = BASE + int(segment[1], 16) - int(segment[2], 16)
        link = bias + self.starts(self.folder / "app", TOOLS)["_start"] + 4
        recording, expected = perf.Recording(DWARF), {}
        recording.mmap2(1, BASE, 1 << 20, str(self.folder / "app"), inode=0)
        code = self.tool(TOOLS + "objdump", "-d", "-j", ".plt", "app")
        for stub in re.findall(r"(?s).*?\tbr\t\w+(?:\n[^\n]*\tnop)*", re.sub(r"\n\n.*>:", "", code)):
            load = re.search(r"adrp\tx16, (\w+).*\n.*\[x16(?:, #(\d+))?\]", stub)
            name = load and slots.get(int(load[1], 16) + int(load[2] or 0))
            for address in re.findall(r"(?m)^ +(\w+):\t", stub):
                address, fields = copied(bias + int(address, 16), 0, link, 8, {})
                recording.sample(address, time=1, **fields)
                path = f"_start;{name}@plt" if name else "_start;.plt"
                expected[path] = expected.get(path, 0) + 1
        recording.write(self.data)
        self.assertEqual(len(expected), 4)
        self.assertEqual(self.paths("--max-stack", "2"), expected)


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
