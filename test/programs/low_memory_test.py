"""When an allocation inside libelf, libdw or a decompressor fails, the result is whole or the command fails."""
import itertools
import os

from harness import plain_only, run
from program_case import WORK, ProgramCase

FAILING = r"""#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t);
static int fails(void* caller) {
  static long count;
  static const void* known[2];  /* The latest callers that do not count, as dladdr is slow. */
  Dl_info from;
  if (caller == known[0] || caller == known[1] || !dladdr(caller, &from)) return 0;
  if (!strstr(from.dli_fname, "/libelf") && !strstr(from.dli_fname, "/libdw") && !strstr(from.dli_fname, "/libz"))
    return known[1] = known[0], known[0] = caller, 0;
  if (count++ != atol(getenv("FAIL_AT"))) return 0;
  return write(2, "injected\n", 9), errno = ENOMEM, 1;
}
void* malloc(size_t size) { return fails(__builtin_return_address(0)) ? 0 : __libc_malloc(size); }
void* calloc(size_t n, size_t size) { return fails(__builtin_return_address(0)) ? 0 : __libc_calloc(n, size); }
"""


@plain_only("ASan has its own malloc")
class LowMemory(ProgramCase):
    def sweep(self, *flags):
        """Fails each allocation in turn, and returns the whole result."""
        library = self.compile(FAILING, "-shared", "-fPIC", "-O1", name="failing")
        words = ["export", "--to", "folded", "--jobs", "1", *flags]
        expected = self.output(*words)
        for index in itertools.count():
            done = run(*self.command_line(*words), cwd=self.folder,
                       env=os.environ | {"LD_PRELOAD": str(library), "FAIL_AT": str(index)})
            if "injected" not in done.stderr:
                self.assertGreater(index, 10)
                return expected
            if (done.returncode, done.stdout) != (0, expected):
                self.assertEqual((done.returncode, "memory" in done.stderr), (1, True), (index, done.stderr))

    def test_symbols_lines_and_inlined_frames(self):
        for method in "zlib", "zstd":
            app = self.compile(WORK, "-O1", "-g", "-pie", "-fPIE")
            self.tool("objcopy", f"--compress-debug-sections={method}", app)
            self.sample_at(app, self.instruction(app, "leaf", "imul"))
            self.assertEqual(self.sweep("--inline", "--lines"), "leaf app.c:5;inlined app.c:3 1\n")

    def test_unwind_rules(self):
        for flags in [], ["-fno-asynchronous-unwind-tables", "-gz"]:
            self.compile(WORK + 'void start(void) { main(); __asm__("syscall" : : "a"(60), "D"(0)); }', "-O1", "-g",
                         "-fomit-frame-pointer", "-nostdlib", "-static", "-estart", *flags)
            self.record("-c", "10000000", "--call-graph", "dwarf,512", "./app")
            self.assertIn("main;middle;leaf", self.sweep())
