"""Symbols that lie in a compressed section, and those of a kernel module's file."""
import lzma
import re
import unittest

import perf_data as perf
from harness import CC, PERFHIST, output, temporary_folder

SOURCE = """
static int hidden(int x) { return x * 3; }
int exported(int x) { return hidden(x) + 1; }
__attribute__((section(".init.text"))) int setup(void) { return 1; }
__attribute__((section(".text.unlikely"), aligned(256))) int rare(void) { return 2; }
int legacy(void) __asm__("_ZN4core3ptr23drop_in_place$LT$u8$GT$17h0123456789abcdefE");
int legacy(void) { return 3; }
int modern(void) __asm__("_RNvNtCs1234_7mycrate3foo3bar");
int modern(void) { return 4; }
"""


class Packed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = temporary_folder(cls)

    def compile(self, name, *flags):
        output(CC[0], "-O0", "-fPIC", *flags, "-xc", "-", "-o", self.folder / name, input=SOURCE)
        symbols = re.findall(r"(\w+) [tT] (\S+)", output("nm", self.folder / name))
        return {name: int(start, 16) for start, name in symbols}

    def names_at(self, path, offsets, mode):
        recording = perf.Recording()
        recording.mmap(1, 0x100000, 0x100000, str(path), mode=mode)
        for rank, offset in enumerate(offsets):
            recording.sample(0x100000 + offset, mode=mode, time=1, period=100 - rank)
        report = output(PERFHIST, "report", "-q", "-s", "sym", "-i", recording.write(self.folder / "perf.data"))
        return re.findall(r"\] (.*)", report)

    def test_gnu_debugdata_adds_to_the_dynamic_symbols(self):
        starts = self.compile("full.so", "-shared")
        output("objcopy", "--only-keep-debug", "full.so", "debug", cwd=self.folder)
        output("objcopy", "--strip-all", "--keep-symbol=hidden", "debug", cwd=self.folder)
        (self.folder / "debug.xz").write_bytes(lzma.compress((self.folder / "debug").read_bytes()))
        output("objcopy", "--strip-all", "--add-section", ".gnu_debugdata=debug.xz", "full.so", "mini.so",
               cwd=self.folder)
        rust = sorted(name for name in starts if re.match("_[RZ]N", name))
        offsets = [starts[name] for name in ("hidden", "exported", *rust)]
        self.assertEqual(self.names_at(self.folder / "mini.so", offsets, perf.USER),
                         ["hidden", "exported", "mycrate::foo::bar", "core::ptr::drop_in_place<u8>"])

    def test_a_module_has_its_code_sections_one_after_the_other(self):
        starts = self.compile("demo.ko", "-c")
        for tool in "xz", "zstd", "gzip":
            output(tool, "-k", self.folder / "demo.ko")
        for name in "demo.ko", "demo.ko.xz", "demo.ko.zst", "demo.ko.gz":
            self.assertEqual(self.names_at(self.folder / name, [starts["exported"], 256], perf.KERNEL),
                             ["exported", "rare"])
