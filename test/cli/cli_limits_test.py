"""Each limit on a flag or an option, and on how much is shown, just below it and just above."""
import json
import re

import perf_data as perf
from harness import FULL
from limit_case import MIB, LimitCase

RING_HOST = r"""#include <perfhist/perfhist.h>
#include <stdio.h>
int main(void) {
  struct ph_ring* ring;
  for (struct ph_ring_opts opts = {.sz = sizeof opts, .bytes = 1 << 30}; opts.bytes <= (1 << 30) + 1; opts.bytes++)
    printf("%d\n", ph_ring__new(&opts, &ring));
}"""


class Limits(LimitCase):
    def check(self, flags_of, most, cause):
        self.data.write_text("main;work 1\n")
        self.output("report", *flags_of(most))
        self.assert_fails(2, cause, "report", *flags_of(most + 1))

    def test_sort_keys(self):
        self.check(lambda size: ["-s", ",".join(f"label:k{i}" for i in range(size))], 64, "more than 64 sort keys")

    def test_bytes_of_a_regular_expression(self):
        for pattern_of in lambda size: "a" * size, lambda size: f"a{{{size - 1}}}":
            self.check(lambda size: ["--focus", pattern_of(size)], 2048, "the limit of 2048 bytes")

    def test_width_of_an_aligned_cell(self):
        for width, is_aligned in (256, True), (257, False):
            self.data.write_text(f"{'L' * (width - len('[.] '))} 1\nshort 5\n")
            short, long = self.output("report", "-q", "--no-children", "-g", "none", "-s", "sym,dso").split("\n")[:2]
            self.assertIn("L" * (width - len("[.] ")), long)
            self.assertEqual(len(short) > 200, is_aligned)

    def check_warnings(self, most, prepare):
        for count in most, most + 1:
            recording = perf.Recording()
            for pid in range(1, count + 1):
                prepare(self.folder / f"binary{pid}")
                recording.mmap2(pid, 0x1000, 0x1000, f"{self.folder}/binary{pid}", inode=0)
                recording.sample(0x1000, pid=pid, time=1)
            recording.write(self.data)
            warnings = self.warnings("-s", "sym")
            self.assertEqual((warnings.count("/binary"), "and 1 more" in warnings), (most, count > most), warnings)

    def test_warnings_with_one_remedy(self):
        self.check_warnings(3, lambda path: None)

    def test_warnings_in_all(self):
        self.check_warnings(10, lambda path: path.write_text("no ELF file"))

    def test_blocks_of_a_page(self):
        for count in 5000, 5001:
            recording = perf.Recording(perf.Event(sample_type=perf.BASIC | perf.BRANCH_STACK))
            for start in range(0x1000, 0x1000 + 0x40 * count, 0x40):
                recording.sample(start, words={perf.BRANCH_STACK: [2, start + 0x20, 0x50, 1 << 4, 0x8, start, 0]})
            recording.write(self.data)
            self.assertEqual(re.search(r'"otherBlocks":{"count":(\d+)', self.output("export", "--to", "html"))[1],
                             str(count - 5000))

    def test_commands_and_threads_of_a_page(self):
        for count in 100, 101:
            recording = perf.Recording()
            for pid in range(1, count + 1):
                recording.comm(pid, f"app{pid}")
                recording.sample(0x1000, pid=pid, time=1)
            recording.write(self.data)
            unlisted = re.search(r'"nrUnlisted":({.*?})', self.output("export", "--to", "html"))[1]
            self.assertEqual(json.loads(unlisted), {"command": count - 100, "thread": count - 100})

    if FULL:  # These take seconds.
        def is_refused(self, pattern, *names):
            self.data.write_text("".join(f"main;{name} 1\n" for name in names))
            done = self.perfhist("report", "--focus", pattern)
            self.assertEqual(bool(done.returncode), "it takes too long" in done.stderr, done.stderr)
            return bool(done.returncode)

        def test_steps_of_a_regular_expression(self):
            # The lookahead reads the rest of the name from each start, so the work is half the square of its length.
            # The steps that a byte takes are up to the engine, from 1 to 128, so the boundary is searched for.
            below, above = 500, 8192
            while above - below > 1:
                size = (below + above) // 2
                below, above = (below, size) if self.is_refused("(?=.*b)a", "a" * size) else (size, above)
            self.assertEqual([self.is_refused("(?=.*b)a", "a" * size) for size in (below, above)], [False, True])

        def test_steps_of_a_regular_expression_grow_with_the_names(self):
            self.assertFalse(self.is_refused("ab", *(str(i).ljust(MIB, "a") for i in range(20))))

        def test_bytes_of_a_hosts_ring(self):
            self.gigabytes = 2
            self.assertEqual(self.run_host(RING_HOST), ["0", "-7"])  # PH_ERR_LIMIT
