"""Large copies of stacks, of which a reader of files reads only what it needs."""
import perf_data as perf
from program_case import ProgramCase, needs

DEEP = """static volatile unsigned long sink;
__attribute__((noinline)) void leaf(void) { for (long i = 0; i < 100000000; i++) sink += i; }
__attribute__((noinline)) void down(int depth) {
  volatile char room[200] = {0};
  depth ? down(depth - 1) : leaf();
  sink += room[depth];
}
int main(void) { down(99); }
"""


class LargeStacks(ProgramCase):
    @needs("ld.gold")
    def test_a_stack_of_many_pages_is_whole_whatever_the_order_of_the_unwind_sections(self):
        for linker in "bfd", "gold":
            self.compile(DEEP, "-O1", "-fomit-frame-pointer", f"-fuse-ld={linker}", "-Wl,--eh-frame-hdr")
            self.record("-F", "500", "--call-graph", "dwarf,32768", "./app")
            paths = {path[path.find(";main;"):] for path in self.paths() if path.endswith(";leaf")}
            self.assertEqual(paths, {";main" + ";down" * 100 + ";leaf"})

    def test_a_large_field_that_is_no_stack_is_read(self):
        fields = perf.BASIC | perf.CALLCHAIN | perf.STACK_USER
        made = perf.Recording(perf.Event(sample_type=fields, stack_size=8192))
        stacks = {";".join(f"f{(run + depth) % 50}" for depth in range(1500)): 1 + run for run in range(3)}
        for stack, period in stacks.items():
            made.kernel_stack(stack, period=period, time=1)
            made.kernel_stack("main", time=1, words={perf.STACK_USER: [8192, *[0] * 1024, 0]})
        self.use(made)
        self.assertEqual(self.paths(), stacks | {"main": 3})
