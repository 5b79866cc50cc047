"""Synthetic recordings of threads that run and wait, and of tracepoints."""
import perf_data as perf

FIELDS = perf.BASIC | perf.CALLCHAIN | perf.IDENTIFIER
US, MS, START = 1000, 10**6, 10**10


class Scheduled(perf.Recording):
    """A CPU sample each millisecond, switch records, and a stack at each switch. Times count from START."""

    def __init__(self, has_stacks=True, **options):
        self.clock = perf.Event("cpu-clock", FIELDS, (1,), period=MS,
                                flags=perf.ATTR_SAMPLE_ID_ALL | perf.ATTR_SWITCH_RECORDS)
        self.switches = perf.Event("context-switches", FIELDS, (2,), config=3)
        super().__init__(self.clock, *[self.switches] * has_stacks, **options)
        self.kernel_symbol("main")

    def ran(self, stack, time, tid=1):
        self.kernel_stack(stack, tid=tid, period=MS, time=START + time)

    def out(self, stack, time, how="blocked", tid=1, **options):
        if stack and self.switches in self.events:
            self.kernel_stack(stack, tid=tid, time=START + time, event=self.switches)
        self.switch(how, tid=tid, time=START + time, **options)

    def back(self, time, tid=1, **options):
        self.switch("in", tid=tid, time=START + time, **options)

    def play(self, steps, tid=1):
        """Steps are (state, stack, milliseconds). Returns when they end."""
        now = 0
        for state, stack, length in steps:
            if state == "running":
                for at in range(1, length + 1):
                    self.ran(stack, now + at * MS, tid)
            else:
                self.out(stack, now, state, tid)
                self.back(now + length * MS, tid)
            now += length * MS
        return now


ALLOC = """name: alloc
ID: 7
format:
\tfield:int common_pid;\toffset:0;\tsize:4;\tsigned:1;

\tfield:unsigned long call_site;\toffset:4;\tsize:8;\tsigned:0;
\tfield:long bytes;\toffset:12;\tsize:8;\tsigned:1;
\tfield:unsigned int flags;\toffset:20;\tsize:4;\tsigned:0;
\tfield:short node;\toffset:24;\tsize:2;\tsigned:1;
\tfield:char pool[10];\toffset:26;\tsize:10;\tsigned:0;
\tfield:__data_loc char[] path;\toffset:36;\tsize:4;\tsigned:0;
\tfield:__rel_loc char[] pid;\toffset:40;\tsize:4;\tsigned:0;

print fmt: "call_site=%pS bytes=%ld flags=%s%s pool=%s path=%s", (void *)REC->call_site, REC->bytes, \
(REC->flags & ((1UL << 3) - 1)) ? __print_flags(REC->flags & 7, "|", { (gfp_t)0x1, "IO" }, { 1 << 1, "FS" }) : "none", \
REC->flags & 8 ? "+" : "", REC->pool, __get_str(path)
"""


class Allocations(perf.Recording):
    """The tracepoint ALLOC, beside a clock."""

    def __init__(self, description=ALLOC, **options):
        self.alloc = perf.Event("kmem:alloc", FIELDS | perf.RAW, (1,), type=2, config=7)
        self.clock = perf.Event("cpu-clock/freq=99,call-graph=fp/", FIELDS, (2,))
        super().__init__(self.alloc, self.clock, **options)
        self.tracepoints(description)

    def allocate(self, stack, size, flags=0, node=0, pool="slab", path="/a", tag="x", time=10):
        raw = self.pack("iQqIh10sII", 1, self.kernel_symbol("caller"), size, flags, node, pool.encode(),
                        16 << 16 | 44, 8 << 16 | 16) + self.pack("16s8s", path.encode(), tag.encode())
        self.kernel_stack(stack, raw=raw, time=time)
