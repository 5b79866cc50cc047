"""Wall time from the scheduler's tracepoints, whose ids are those of the outermost pid namespace."""
import collections
import random

import perf_data as perf
from program_case import ProgramCase
from scheduled import FIELDS, MS, START, SWITCH, WAKING

BLOCKED, PREEMPTED, DEAD = 1, 0x100, 0x10
Thread = collections.namedtuple("Thread", "own outer")
IDLE = Thread(0, 0)


class Traced(perf.Recording):
    """As `perf record -a` with the two tracepoints and a clock. Times are milliseconds from START."""

    def __init__(self):
        self.switches = perf.Event("sched:sched_switch", FIELDS | perf.CPU | perf.RAW, (1,), type=2, config=9)
        self.waking = perf.Event("sched:sched_waking", FIELDS | perf.CPU | perf.RAW, (2,), type=2, config=8)
        self.clock = perf.Event("cpu-clock", FIELDS | perf.CPU, (3,), period=MS)
        super().__init__(self.switches, self.waking, self.clock)
        self.tracepoints(SWITCH, WAKING)
        self.kernel_symbol("main")

    def turn(self, at, old, new, state=BLOCKED, cpu=0):
        self.kernel_stack("schedule", pid=old.own, time=START + at * MS, cpu=cpu,
                          raw=self.pack("4xiiii", old.outer, old.outer, new.outer, state))

    def wake(self, at, thread, by, cpu=0):
        self.kernel_stack("try_to_wake_up", pid=by.own, time=START + at * MS, cpu=cpu, event=self.waking,
                          raw=self.pack("4xii", by.outer, thread.outer))

    def ran(self, at, thread, cpu=0):
        self.kernel_stack("work", pid=thread.own, period=MS, time=START + at * MS, cpu=cpu, event=self.clock)


class Namespaces(ProgramCase):
    def assert_wall(self, made, expected, keys="tid,state", *flags):
        """`expected` is in milliseconds, by a thread's own id and the other keys. It holds for a file and a stream."""
        self.use(made)
        for layout in "file", "stream":
            found = self.periods(keys, "--wall", *flags)
            self.assertEqual({(int(key.split(":")[0]), *key.split()[1:]): period / MS for key, period in found.items()},
                             dict(expected), layout)
            self.data.write_bytes(made.pipe_layout())

    def test_states_and_wakers_are_those_of_a_model(self):
        """Five threads share two CPUs. The outer ids may be the own ones of other threads, or of none."""
        for seed, owns in enumerate([(1, 2, 3, 4, 5), (11, 12, 13, 14, 15), (2, 3, 4, 5, 1), (2, 3, 0, 0, 1)] * 2):
            chance, made, threads = random.Random(seed), Traced(), list(map(Thread, owns, range(1, 6)))
            states, on_cpu = dict.fromkeys(threads, "blocked"), [IDLE, IDLE]
            expected, woken, since = collections.Counter(), collections.Counter(), dict.fromkeys(threads, 0)
            for own in sorted(set(owns) - {0}):
                made.comm(own, "app")
            made.turn(0, IDLE, IDLE)
            for now in range(1, 201):
                expected.update((thread.own, state) for thread, state in states.items() if thread.own)
                cpu, other = chance.randrange(2), chance.choice([IDLE, *threads])
                old = on_cpu[cpu]
                if seed >= 4:
                    made.ran(now, old, cpu)
                if states.get(other) == "blocked" and old.own:
                    made.wake(now, other, old, cpu)
                    states[other] = "preempted"
                    woken[other.own, str(old.own)] += now - since[other]
                elif states.get(other) != "running" and other != old:
                    blocks = chance.random() < 0.7
                    made.turn(now, old, other, BLOCKED if blocks else PREEMPTED, cpu)
                    states |= {old: "blocked" if blocks else "preempted", other: "running"}
                    states.pop(IDLE, None)
                    on_cpu[cpu], since[old] = other, now
            for cpu, old in enumerate(on_cpu):
                made.turn(200, old, IDLE, cpu=cpu)
            self.assert_wall(made, expected)
            for waker in set(owns) - {0}:
                self.assert_wall(made, {(own,): time for (own, by), time in woken.items() if own and by == str(waker)},
                                 "tid", "--label", f"waker={waker}")

    def test_an_outer_id_is_used_again(self):
        made, first, second = Traced(), Thread(1, 500), Thread(2, 500)
        made.turn(0, IDLE, first)
        made.turn(3, first, IDLE)
        made.turn(5, IDLE, first)
        made.exit(1, time=START + 6 * MS)
        made.turn(6, Thread(-1, 500), IDLE, DEAD)
        made.fork(2, 9, time=START + 10 * MS)
        made.turn(12, IDLE, second)
        made.turn(19, second, IDLE)
        made.turn(20, IDLE, IDLE)
        self.assert_wall(made, {(1, "running"): 3 + 1, (1, "blocked"): 2,
                                (2, "preempted"): 2, (2, "running"): 7, (2, "blocked"): 1})

    def test_a_thread_that_never_switches_out_is_known_by_its_cpu(self):
        made = Traced()
        made.fork(2, 9, time=START)
        made.turn(1, IDLE, Thread(2, 500))
        made.turn(2, IDLE, Thread(3, 501), cpu=1)
        made.exit(2, time=START + 5 * MS)
        made.turn(5, Thread(-1, 500), IDLE, DEAD)
        for now in 6, 7:
            made.ran(now, Thread(3, 501), cpu=1)
        self.assert_wall(made, {(2, "preempted"): 1, (2, "running"): 4, (3, "blocked"): 2, (3, "running"): 5})

    def test_while_an_unmatched_thread_runs_a_silent_one_is_unknown(self):
        made = Traced()
        for pid in 1, 2:
            made.comm(pid, "app")
        made.turn(0, IDLE, Thread(1, 500))
        made.turn(4, Thread(1, 500), Thread(2, 501))
        made.turn(30, IDLE, IDLE, cpu=1)
        self.assert_wall(made, {(1, "running"): 4, (1, "blocked"): 26, (2, "blocked"): 4, (2, "unknown"): 26})
