"""Each limit on what names an address, just below it and just above. The samples are kept on both sides."""
import gzip
import lzma
import re
import struct

import perf_data as perf
from harness import FULL
from jitdump import Jitdump
from limit_case import KIB, MIB, LimitCase, zstd_frame
from program_case import WORK

CODE = 0x7f0000010000
HOST = r"""#include <perfhist/perfhist.h>
#include <stdio.h>
static uint32_t deepest;
static int resolve(void* ctx, uint32_t nesting, struct ph_frame* frame) {
  frame->function = "again";
  if (nesting > deepest) deepest = nesting;
  return 0;
}
int main(void) {
  struct ph_evlist* evlist; struct ph_evsel* evsel; struct ph_hists* hists;
  struct ph_evlist_opts opts = {.sz = sizeof opts, .resolve = resolve};
  uint64_t address = 0x1000;
  struct ph_sample sample = {.sz = sizeof sample, .addresses = &address, .depth = 1, .period = 1};
  struct ph_hists_opts by = {.sz = sizeof by, .sort = "srcfunc"};
  if (ph_evlist__new(&opts, &evlist) || ph_evlist__add_evsel(evlist, NULL, &evsel) ||
      ph_evsel__add_samples(evsel, &sample, 1, 0) || ph_evsel__create_hists(evsel, &by, &hists)) return 1;
  printf("%u\n", deepest);
}"""


class Limits(LimitCase):
    maxDiff = 1000

    def test_bytes_of_a_mangled_name_and_of_its_plain_form(self):
        plain = "f" * 16 * KIB
        names = {"_Z1g".ljust(64 * KIB, "i"): "g", "_Z1h".ljust(64 * KIB + 1, "i"): None,
                 f"_Z{len(plain)}{plain}v": plain, f"_Z{len(plain) + 1}{plain}fv": None}
        app = self.compile("".join(f"void {name}(void) {{}}" for name in names) + "int main(void) {}", "-pie", "-fPIE")
        self.sample_at(app, *map(self.starts(app).get, names))
        self.assertEqual(self.paths(), {shown or name: 1 for name, shown in names.items()})

    def test_functions_inlined_at_one_address(self):
        # Function fN lies on line N, and calls the one before it. The innermost are kept.
        for count in 256, 257:
            bodies = ['__asm__ volatile("stc")', *(f"f{number}()" for number in range(1, count))]
            source = "".join(f"static inline __attribute__((always_inline)) void f{number}(void) {{ {body}; }}\n"
                             for number, body in enumerate(bodies, 1))
            app = self.compile(source + f"int main(void) {{ f{count}(); }}", "-O1", "-g", "-pie", "-fPIE")
            self.sample_at(app, self.instruction(app, "main", "stc"))
            [path] = self.paths("--inline", "--lines")
            self.assertEqual(path.split(";"),
                             [f"main app.c:{count + 1}", *(f"f{line} app.c:{line}" for line in range(256, 0, -1))])

    def test_a_host_that_always_has_one_more_inlined_function(self):
        self.assertEqual(self.run_host(HOST), ["255"])

    def sample_jit_code(self, dump, *addresses):
        recording = perf.Recording(perf.Event(sample_type=perf.BASIC | perf.CALLCHAIN, clock=perf.CLOCK_MONOTONIC))
        recording.mmap2(7, 0x1000, 0x1000, str(dump.write(self.folder)), inode=0, time=1)
        recording.mmap2(7, CODE, 16 * MIB, "//anon", time=1)
        for address in addresses:
            recording.sample(address, pid=7, time=9, callchain=[perf.CONTEXT_USER, address])
        recording.write(self.data)

    if FULL:  # These take hundreds of megabytes, and seconds.
        def test_bytes_of_a_jit_functions_lines(self):
            for size, expected in (64 * MIB, "f a:5"), (64 * MIB + 1, "f"):
                # The record has 32 bytes before its entries. The path of the last entry takes what is left over.
                count, rest = divmod(size - 32, 18)
                dump = Jitdump(7)
                dump.record(2, 2, dump.pack("QQ", CODE, count) + dump.pack("QII2s", CODE, 5, 0, b"a") * (count - 1)
                            + dump.pack("QII", CODE + 8, 6, 0) + b"b" * (1 + rest) + b"\0")
                dump.load(2, CODE, "f")
                self.sample_jit_code(dump, CODE)
                self.assertEqual(self.paths("--lines"), {expected: 1})

        def test_loads_of_a_jitdump(self):
            self.gigabytes, self.seconds, most = 4, 60, 4194304
            load = struct.Struct("<IIQII4Q2sB")  # Of a function `f` that has one byte.
            dump = Jitdump(7)
            dump.data += b"".join(load.pack(0, load.size, 2, 7, 7, CODE + i, CODE + i, 1, i, b"f", 0)
                                  for i in range(2, most + 1))
            for address, name in (CODE, "last"), (CODE + 1, "past"):
                dump.load(3, address, name, bytes(1))
                dump.record(3, 3, b"")  # The runtime closes the file.
                self.sample_jit_code(dump, CODE, CODE + 1)
                done = self.perfhist("export", "--to", "folded")
                self.assertEqual((done.returncode, done.stdout), (0, f"{CODE + 1:#x} 1\nlast 1\n"), done.stderr)
                self.assertEqual("limit of 4,194,304 loads" in done.stderr, name == "past", done.stderr)

        def check_unpacked(self, most, prepare, name, *flags):
            for size in most, most + 1:
                prepare(size)
                done = self.perfhist("export", "--to", "folded", *flags)
                self.assertEqual((done.returncode, name in done.stdout), (0, size == most), done.stdout + done.stderr)

        def test_bytes_of_a_module_once_unpacked(self):
            module = self.compile("void in_module(void) {}", "-c", name="demo").read_bytes()
            for suffix, pack in [("xz", lambda size: lzma.compress(module.ljust(size, b"\0"), preset=0)),
                                 ("gz", lambda size: gzip.compress(module.ljust(size, b"\0"), 1)),
                                 ("zst", lambda size: zstd_frame(module, size))]:
                path, recording = self.folder / f"demo.ko.{suffix}", perf.Recording()
                recording.mmap(1, 0x100000, 0x1000, str(path), mode=perf.KERNEL)
                recording.sample(0x100000, mode=perf.KERNEL, time=1)
                self.check_unpacked(256 * MIB, lambda size: (path.write_bytes(pack(size)), recording.write(self.data)),
                                    "in_module")
                self.assertIn("it unpacks to over 256 MiB", self.warnings())

        def test_bytes_of_an_xz_section_once_unpacked(self):
            full = self.compile(WORK, "-pie", "-fPIE", name="full")

            def prepare(size):
                (self.folder / "xz").write_bytes(lzma.compress(full.read_bytes().ljust(size, b"\0"), preset=0))
                self.tool("objcopy", "--strip-all", "--add-section", ".gnu_debugdata=xz", full, "app")
                self.sample_at(self.folder / "app", self.starts(full)["leaf"])
            self.check_unpacked(256 * MIB, prepare, "leaf")

        def test_bytes_of_a_zstd_debug_section_once_unpacked(self):
            app = self.compile(WORK, "-O1", "-g", "-pie", "-fPIE")
            image, place = app.read_bytes(), self.instruction(app, "leaf", "imul")
            index = int(re.search(r"(\d+)\] \.debug_str ", self.tool("readelf", "-SW", app))[1])
            header = struct.unpack_from("<Q", image, 0x28)[0] + 64 * index
            start, length = struct.unpack_from("<QQ", image, header + 24)

            def prepare(size, packed_size):
                """The section moves to the end of the file, with the flag SHF_COMPRESSED."""
                section = struct.pack("<IIQQ", 2, 0, size, 1) + zstd_frame(image[start:start + length], size,
                                                                           packed_size)
                changed = bytearray(image + section)
                struct.pack_into("<4Q", changed, header + 8, 0x800, 0, len(image), len(section))
                app.write_bytes(changed)
                self.sample_at(app, place)
            for most, packed_size in (256 * MIB, 0), (300 * MIB, 3 * MIB):
                self.check_unpacked(most, lambda size: prepare(size, packed_size), "inlined", "--inline")
