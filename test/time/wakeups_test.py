"""Who waited for whom: the critical path, latency and the causes of spikes."""
import collections
import heapq
import random

from program_case import ProgramCase
from scheduled import HARD, MS, SOFT, STALL, START, TIMER, Scheduled, stalled_workers

DISK = "common_interrupt;handle_irq_event;blk_mq_complete_request"


class Model:
    """Threads that share two CPUs. They work, sleep, read a disk, fork, and wait for whoever next posts.

    Time goes in whole milliseconds, and `states[tid][ms]` is (state, function, what it waits for).
    """

    def __init__(self, seed, length=400):
        self.chance, self.made = random.Random(seed), Scheduled(has_wakeups=True)
        self.states, self.creators, self.now = collections.defaultdict(dict), {}, 0
        self.running, self.queue, self.waits, self.alarms, self.places, self.forks = [1], [], {}, [], {}, []
        self.made.comm(1, "app", exec=True, time=START)
        while self.now < length:
            self.tick()
        for tid in list(self.waits):
            self.end_wait(tid, "[never woken]")
        self.made.back(length * MS, tid=0)

    def end_wait(self, tid, waker):
        for at in range(self.waits.pop(tid), self.now):
            self.states[tid][at] = "blocked", self.places[tid], waker
        self.queue.append(tid)

    def leave(self, tid, how, place):
        self.made.out(f"main;{place}", self.now * MS, how, tid)
        self.running.remove(tid)
        self.places[tid] = place

    def tick(self):
        made, chance = self.made, self.chance
        for tid in self.queue:
            self.states[tid][self.now] = "preempted", self.places.get(tid, "[preempted, no stack]"), None
        self.now += 1
        for tid in self.running:
            function = f"work{chance.randrange(3)}"
            made.ran(f"main;{function}", self.now * MS, tid)
            self.states[tid][self.now - 1] = "running", function, None
        while self.alarms and self.alarms[0][0] == self.now:
            _, tid, name = heapq.heappop(self.alarms)
            made.wake(tid, self.now * MS, chance.choice([0, *self.running]), TIMER if name == "timer" else DISK, HARD)
            self.end_wait(tid, f"[{name}]")
        for tid in list(self.running):
            self.act(tid, chance.choices(["work", "post", "wait", "timer", "device", "yield", "fork"],
                                         [6, 4, 3, 1, 1, 1, 1])[0])
        while self.queue and len(self.running) < 2:
            self.running.append(self.queue.pop(0))
            made.back(self.now * MS, self.running[-1])
        while self.forks:
            self.fork(self.forks.pop())

    def act(self, tid, action):
        waiting = [other for other, since in self.waits.items() if self.places[other] == "wait" and since < self.now]
        if action == "post" and waiting:
            other = self.chance.choice(waiting)
            self.made.wake(other, self.now * MS, tid)
            self.end_wait(other, tid)
        elif action == "wait" and len(self.running) + len(self.queue) + len(self.alarms) > 1:
            self.leave(tid, "blocked", "wait")
            self.waits[tid] = self.now
        elif action in ("timer", "device"):
            self.leave(tid, "blocked", f"await_{action}")
            self.waits[tid] = self.now
            heapq.heappush(self.alarms, (self.now + self.chance.randint(1, 9), tid, action))
        elif action == "yield" and self.queue:
            self.leave(tid, "preempted", "yield")
            self.queue.append(tid)
        elif action == "fork" and len(self.creators) < 7 and self.now < 200:
            self.forks.append(tid)

    def fork(self, creator):
        """It waits for a CPU for at least one tick."""
        child = len(self.creators) + 2
        self.made.record(7, self.made.pack("iiiiQiiQQ", 1, 1, child, creator, 0, 1, creator, START + self.now * MS, 1))
        self.made.comm(1, "app", child, time=START + self.now * MS)
        self.creators[child] = creator
        self.queue.append(child)

    def blame(self, tid, at):
        while at not in self.states[tid]:
            tid = self.creators[tid]
        state, function, waker = self.states[tid][at]
        return self.blame(waker, at) if isinstance(waker, int) else f"{tid}:app {state} {waker or function}"


class WakeupCase(ProgramCase):
    def started(self):
        made = Scheduled(has_wakeups=True)
        made.comm(1, "app", exec=True, time=START)
        return made

    def found(self, made, keys, *flags):
        """In milliseconds. The file and the stream must agree."""
        self.use(made)
        found = self.periods(keys, *flags)
        self.data.write_bytes(made.pipe_layout())
        self.assertEqual(self.periods(keys, *flags), found)
        return {key: period / MS for key, period in found.items()}


class Scheduler(WakeupCase):
    def test_states_paths_and_latency_are_those_of_the_model(self):
        for seed in range(4):
            model = Model(seed)
            states = collections.Counter(f"{tid}:app {state} {function}" for tid, life in model.states.items()
                                         for state, function, _ in life.values())
            self.assertEqual(self.found(model.made, "tid,state,sym", "--wall"), states)
            self.assertGreater(len(model.states), 3)
            for tid, flags in (1, []), (3, ["--tid", "3"]):
                path = collections.Counter(model.blame(tid, at) for at in model.states[tid])
                self.assertEqual(self.found(model.made, "tid,state,sym", *flags, "--critical-path"), path)
            latency = collections.Counter()
            for at in range(model.now):
                ran = [life[at][1] for life in model.states.values() if life.get(at, [""])[0] == "running"]
                for function in ran:
                    latency[function] += 1 / len(ran)
            self.assertEqual(self.found(model.made, "sym", "--latency"), latency)


class Wakers(WakeupCase):
    def waited(self, place="main;recv"):
        """Thread 1 waits for 10 ms, while 2 works."""
        made = self.started()
        made.out(place, 0)
        made.play([("running", "main;work", 10)], 2)
        return made

    def test_an_interrupt_never_blames_the_thread_under_it(self):
        packet = "net_rx_action;process_backlog;sock_def_readable"
        for stack, flags, expected in [("futex_wake", 0, "work"), (TIMER, HARD, "[timer]"), (DISK, HARD, "[device]"),
                                       (f"tcp_sendmsg;do_softirq;{packet}", SOFT, "work"),
                                       (f"irq_exit_rcu;{packet}", SOFT, "[device]"),
                                       ("irq_exit_rcu;call_timer_fn", SOFT, "[timer]"), ("odd", SOFT, "[interrupt]")]:
            made = self.waited()
            made.wake(1, 10 * MS, 2, stack, flags)
            made.back(10 * MS)
            self.assertEqual(self.found(made, "sym", "--critical-path"), {expected: 10}, stack)

    def test_a_waker_that_is_not_followed_is_said_to_be_so(self):
        for is_told in False, True:
            made = self.waited()
            if is_told:
                made.wake(1, 10 * MS, 77)
            made.back(10 * MS)
            self.assertEqual(self.found(made, "tid,sym", "--critical-path"), {"1:app [waker not recorded]": 10})
            self.assertEqual(self.found(made, "tid", "--wall"), {"1:app": 10, "2::2": 10})

    def test_ids_of_another_namespace_are_translated(self):
        made = self.started()
        made.wake(2, 0, 1, shift=500)
        made.out("main;recv", 0)
        made.play([("running", "main;work", 10)], 2)
        made.wake(1, 10 * MS, 2, shift=500)
        made.back(10 * MS)
        self.assertEqual(self.found(made, "sym", "--critical-path"), {"work": 10})

    def test_an_exit_wakes_those_that_wait_for_it_and_no_others(self):
        for place, back, expected in [("futex_wait", 11, {"work": 10, "[waker not recorded]": 1}),
                                      ("futex_wait", 90, {"[waker not recorded]": 90}),
                                      ("do_epoll_wait", 11, {"[waker not recorded]": 11}),
                                      ("do_nanosleep", 11, {"[timer]": 11})]:
            made = self.waited(f"main;{place};schedule")
            made.exit(1, tid=2, time=START + 10 * MS)
            made.back(back * MS)
            self.assertEqual(self.found(made, "sym", "--critical-path"), expected, place)
            self.assertEqual("the waker is a guess" in self.warnings("--critical-path"), "work" in expected)

    def test_wakers_that_cannot_be_end_the_chain(self):
        made = self.started()
        for tid in 1, 2:
            made.out("main;wait", 0, tid=tid)
        for tid in 1, 2:
            made.wake(tid, 10 * MS, 3 - tid)
        self.assertEqual(self.found(made, "sym", "--critical-path"), {"[waker not recorded]": 10})

    def test_the_path_is_an_ordinary_event(self):
        for name, length in ("old", 10), ("new", 30):
            made = self.started()
            made.out("main;recv", 0)
            made.play([("running", "main;parse", 10), ("running", "main;work", length)], 2)
            made.wake(1, (10 + length) * MS, 2)
            self.use(made)
            self.output("export", "--critical-path", "--to", "pprof", "-o", name)
        self.assertRegex(self.output("diff", "--critical-path", "old", "new"), r"50\.00% +\+25\.00% .* work")
        self.assertIn("main;work 30000000", self.output("streams", "--critical-path", "--folded"))
        self.assertEqual(self.periods("sym", "--critical-path", "--time", "10.005,10.011999999"),
                         {"parse": 5 * MS, "work": 2 * MS})

    def test_what_is_missing_is_named(self):
        made = Scheduled()
        made.play([("running", "main;work", 1)])
        self.use(made)
        self.assert_fails(1, "-e sched:sched_waking", "report", "--critical-path")
        self.sample_at("/none", 0x10)
        self.assert_fails(1, "-e sched:sched_waking", "report", "--critical-path")
        self.assert_fails(1, "--switch-events", "report", "--latency")
        self.use(self.waited())
        self.assert_fails(1, "the thread 9 has no wall time", "report", "--critical-path", "--tid", "9")
        self.assert_fails(2, "one thread", "report", "--critical-path", "--tid", "1,2")
        self.assert_fails(2, "exclude each other", "report", "--critical-path", "--latency")


class Causes(WakeupCase):
    def setUp(self):
        super().setUp()
        self.use(stalled_workers())

    def test_a_stall_names_all_its_victims_and_the_holder(self):
        for flags in [], ["-c", "worker"]:
            [spike] = [each for each in self.json("timeline", *flags)["spikes"] if each["state"] == "blocked"]
            self.assertEqual(sorted(each["tid"] for each in spike["threads"]), [1, 2, 3, 4])
            [holder] = spike["cause"]["wakers"]
            self.assertEqual((holder["tid"], holder["state"], holder["function"], spike["cause"]["ending"]),
                             (5, "blocked", "nap", "timer"))
            self.assertIn(f"  cause: {STALL}", self.lines("timeline", *flags))

    def test_unrelated_work_is_a_spike_of_its_own(self):
        self.assertEqual([each["function"] for each in self.json("timeline")["spikes"]], ["lock_row", "report"])
