"""Synthetic recordings of threads that run and wait, and of tracepoints."""
import perf_data as perf

FIELDS = perf.BASIC | perf.CALLCHAIN | perf.IDENTIFIER
US, MS, START = 1000, 10**6, 10**10


COMMON = """format:
\tfield:unsigned char common_flags;\toffset:0;\tsize:1;\tsigned:0;
\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;
"""
WAKING = f"name: sched_waking\nID: 8\n{COMMON}\tfield:pid_t pid;\toffset:8;\tsize:4;\tsigned:1;\n"
SWITCH = f"""name: sched_switch
ID: 9
{COMMON}\tfield:pid_t prev_pid;\toffset:8;\tsize:4;\tsigned:1;
\tfield:pid_t next_pid;\toffset:12;\tsize:4;\tsigned:1;
\tfield:int prev_state;\toffset:16;\tsize:4;\tsigned:1;
"""
HARD, SOFT = 0x08, 0x10
TIMER = "sysvec_apic_timer_interrupt;hrtimer_interrupt;hrtimer_wakeup"


class Scheduled(perf.Recording):
    """A CPU sample each millisecond, switch records, and a stack at each switch. Times count from START."""

    def __init__(self, has_stacks=True, has_wakeups=False, **options):
        self.clock = perf.Event("cpu-clock", FIELDS, (1,), period=MS,
                                flags=perf.ATTR_SAMPLE_ID_ALL | perf.ATTR_SWITCH_RECORDS)
        self.switches = perf.Event("context-switches", FIELDS, (2,), config=3)
        self.waking = perf.Event("sched:sched_waking", FIELDS | perf.RAW, (3,), type=2, config=8)
        super().__init__(self.clock, *[self.switches] * has_stacks, *[self.waking] * has_wakeups, **options)
        if has_wakeups:
            self.tracepoints(WAKING)
        self.kernel_symbol("main")

    def ran(self, stack, time, tid=1):
        self.kernel_stack(stack, tid=tid, period=MS, time=START + time)

    def out(self, stack, time, how="blocked", tid=1, **options):
        if stack and self.switches in self.events:
            self.kernel_stack(stack, tid=tid, time=START + time, event=self.switches)
        self.switch(how, tid=tid, time=START + time, **options)

    def back(self, time, tid=1, **options):
        self.switch("in", tid=tid, time=START + time, **options)

    def wake(self, tid, time, by, stack="try_to_wake_up", flags=0, shift=0):
        """`by` is the thread that was running. `shift` is added to the ids of the outermost pid namespace."""
        self.kernel_stack(stack, tid=by, time=START + time, event=self.waking,
                          raw=self.pack("B3xii", flags, by + shift, tid + shift))

    def follow(self, *tids):
        """As `perf record -p` or `-t` does."""
        self.record(73, self.pack("Q", len(tids)) + b"".join(self.pack("Q16x", tid) for tid in tids))

    def command_line(self, line):
        words = line.split()
        self.features[11] = self.pack("I", len(words)) + b"".join(self.pack("I64s", 64, w.encode()) for w in words)

    def play(self, steps, tid=1, now=0):
        """Steps are (state, stack, milliseconds). Returns when they end."""
        for state, stack, length in steps:
            if state == "running":
                for at in range(1, length + 1):
                    self.ran(stack, now + at * MS, tid)
            else:
                self.out(stack, now, state, tid)
                self.back(now + length * MS, tid)
            now += length * MS
        return now


STALL = "4 worker threads blocked in lock_row, woken by holder (5), which was blocked in nap, until a timer"


def stalled_workers():
    """From 1 to 1.8 s, four workers queue for a lock whose holder sleeps. Meanwhile one thread works, and the holder's
    last act wakes an idle one."""
    made, rounds = Scheduled(has_wakeups=True), [("running", "main;serve", 1), ("blocked", "main;poll", 9)] * 100
    for tid, name in enumerate(["worker"] * 4 + ["holder", "decoy", "idle"], 1):
        made.comm(1, name, tid)
    for tid in 1, 2, 3, 4:
        made.play([*rounds, ("running", "main;serve", 1)], tid)
        made.out("main;lock_row;futex_wait", 1001 * MS, tid=tid)
        made.wake(tid, (1800 + tid) * MS, tid - 1 or 5)
        made.back((1800 + tid) * MS, tid)
        made.play(rounds, tid, (1800 + tid) * MS)
    made.fork(1, 1, tid=5, time=START + 999 * MS)
    made.comm(1, "holder", 5, time=START + 999 * MS)
    made.back(999 * MS, 5)
    made.out("main;transaction;nap", 999 * MS, tid=5)
    made.wake(5, 1800 * MS, 6, TIMER, HARD)
    made.back(1800 * MS, 5)
    made.exit(1, 5, time=START + 1801 * MS)
    made.play([*rounds, ("running", "main;report", 900), *rounds[:180]], 6)
    made.wake(7, 1801 * MS, 5)
    made.back(1801 * MS, 7)
    made.out("main;idle", 1801 * MS, tid=7)
    return made


def served_requests():
    """Returns a recording and its trace events. Of 200 requests that render for 2 ms, number 50 also waits 40 ms for a
    thread that rebuilds, and number 150 spends 30 ms in regex."""
    made, events, now = Scheduled(has_wakeups=True), [], 0
    made.clock.clock = made.switches.clock = made.waking.clock = 1
    made.comm(1, "server", exec=True, time=START)
    made.comm(1, "holder", 2)
    for number in range(1, 201):
        start = now
        if number == 50:
            made.out("main;cache_get", now)
            made.back(now, 2)
            now = made.play([("running", "main;rebuild", 40)], 2, now)
            made.wake(1, now, 2)
            made.exit(1, 2, time=START + now)
            made.back(now)
        now = made.play([("running", "main;regex", 30 * (number == 150)), ("running", "main;render", 2)], now=now)
        events.append({"ph": "X", "name": "<b>get", "ts": (START + start) / US, "dur": (now - start) / US, "pid": 1,
                       "tid": 1, "args": {"request": number, "user": "bob" if number % 2 else "ann"}})
        now = made.play([("running", "main;accept", 1)], now=now)
    return made, events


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
