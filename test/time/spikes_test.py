"""The search for spikes, in synthetic recordings whose spikes are known."""
import random
import shlex

import perf_data as perf
from command_case import CommandCase
from scheduled import FIELDS, MS, START, Scheduled


class Spikes(CommandCase):
    def sampled(self, stack_at, length=3000, threads=(1,), name="cpu-clock", period=MS, step=1):
        """A sample each `step` milliseconds of what `stack_at(millisecond, tid)` returns, unless that is None."""
        made = perf.Recording(perf.Event(name, FIELDS, type=int(name == "cpu-clock")))
        made.comm(1, "app")
        for tid in threads:
            made.comm(1, "app", tid)
            for now in range(0, length, step):
                if stack := stack_at(now, tid):
                    made.kernel_stack(stack, tid=tid, period=period * step, time=START + now * MS)
        self.use(made)

    def assert_spikes(self, *expected, within=20):
        found = self.json("timeline")["spikes"]
        self.assertEqual([spike["function"] for spike in found], [function for function, _, _ in expected], found)
        for spike, (_, start, end) in zip(found, expected):
            self.assertAlmostEqual((spike["start"] - START) / MS, start, delta=within)
            self.assertAlmostEqual((spike["end"] - START) / MS, end, delta=within)
        return found

    def setUp(self):
        super().setUp()
        self.chance = random.Random(7)

    def usual(self, *_):
        return self.chance.choices(["main;serve;parse", "main;serve;reply;copy", "main;log"], [5, 3, 2])[0]

    def test_a_rare_call_is_named_where_the_program_took_another_turn(self):
        for options in {}, {"name": "cycles", "period": 3 * MS}, {"step": 10}:
            self.sampled(lambda now, _: "main;serve;rehash;copy" if 1200 <= now < 1400 else self.usual(), **options)
            [spike] = self.assert_spikes(("rehash", 1200, 1400))
        self.assertEqual([frame["function"] for frame in spike["frames"]], ["copy", "rehash", "serve", "main"])
        self.assertEqual((spike["tid"], spike["period"], spike["usual_period"]), (1, 200 * MS, 0))
        self.assertRegex(self.output(*shlex.split(spike["command"])[1:]), r"\+100\.00% .* rehash")

    def test_a_dense_recording_gives_exact_ends_and_figures(self):
        made, step = perf.Recording(perf.Event("cpu-clock", FIELDS)), MS // 20
        for now in range(0, 2000 * MS, step):
            stack = "main;serve;rehash" if 1200 * MS <= now < 1230 * MS else self.usual()
            made.kernel_stack(stack, period=step, time=START + now)
        self.use(made)
        [spike] = self.assert_spikes(("rehash", 1200, 1230), within=1)
        self.assertAlmostEqual(spike["period"], spike["end"] - spike["start"], delta=step)

    def test_a_change_of_mix_at_constant_load(self):
        for stack, function in ("main;log", "log"), ("main;serve;parse", "parse"):
            self.sampled(lambda now, _: stack if 900 <= now < 1200 and self.chance.random() < 0.9 else self.usual())
            self.assert_spikes((function, 900, 1200))

    def test_a_change_of_load_with_the_same_mix(self):
        self.sampled(lambda now, _: self.usual() if 900 <= now < 1200 or self.chance.random() < 0.2 else None)
        [spike] = self.json("timeline")["spikes"]
        self.assertAlmostEqual(spike["start"] - START, 900 * MS, delta=20 * MS)
        self.assertAlmostEqual(spike["end"] - START, 1200 * MS, delta=20 * MS)

    def test_a_stall_with_and_without_its_stack(self):
        self.sampled(lambda now, _: None if 2000 <= now < 2250 else self.usual())
        [stall] = self.assert_spikes(("[no samples]", 2000, 2250))
        self.assertEqual(stall["periods"], {"running": 0, "blocked": 0, "preempted": 0, "unknown": stall["period"]})
        self.assertAlmostEqual(stall["period"], MS, delta=1)  # The sample that ends it.
        made, rounds = Scheduled(), [("running", "main;work", 4), ("blocked", "main;poll;schedule", 6)] * 100
        made.play([*rounds, ("running", "main;work", 1), ("blocked", "main;fsync;schedule", 250), *rounds])
        self.use(made)
        self.assertEqual(self.assert_spikes(("fsync", 1001, 1251), within=0)[0]["state"], "blocked")

    def test_a_gap_that_a_long_period_explains_is_no_stall(self):
        """The thread has 1000 cycles each millisecond. The kernel writes a period before or after it has passed."""
        for long_at, expected in (2000, []), (2250, []), (None, [("[no samples]", 2000, 2250)]):
            made = perf.Recording(perf.Event("cycles", FIELDS, type=0))
            for now in *range(2001), *range(2250, 3000):
                made.kernel_stack("main", period=250_000 if now == long_at else 1000, time=START + now * MS)
            self.use(made)
            self.assert_spikes(*expected)
            self.assertEqual(self.json("timeline")["edges"], [])

    def test_spikes_come_strongest_first_and_near_ones_stay_apart(self):
        stretches = [("gc", 2000, 2300), ("gc", 2700, 2900), ("flush", 1000, 1100)]
        self.sampled(lambda now, _: next((f"main;{name}" for name, start, end in stretches if start <= now < end),
                                         self.usual()), length=10000, step=2)
        self.assert_spikes(*stretches)

    def test_hiccups_at_random_times_or_in_a_part_of_the_run(self):
        for starts in [1000, 2000, 3000], [600, 1500, 2100, 3500, 4200, 5600, 6300, 7700, 8400]:
            self.sampled(lambda now, _: "main;slow" if any(0 <= now - at < 100 for at in starts) else self.usual(),
                         length=10000, step=2)
            found = self.json("timeline")["spikes"]
            self.assertEqual(sorted((spike["start"] - START) // MS for spike in found), starts)

    def test_one_thread_of_a_pool_and_all_of_them(self):
        pool = {"length": 2000, "threads": range(1, 9), "step": 2}
        self.sampled(lambda now, tid: "main;scan" if tid == 5 and 700 <= now < 900 else self.usual(), **pool)
        self.assertEqual(self.assert_spikes(("scan", 700, 900))[0]["tid"], 5)
        self.sampled(lambda now, _: "main;spin" if 700 <= now < 900 else self.usual(), **pool)
        self.assertEqual(len(self.assert_spikes(("spin", 700, 900))[0]["threads"]), 8)

    def test_two_threads_have_a_spike_each_at_one_time(self):
        self.sampled(lambda now, tid: f"main;odd{tid}" if 700 <= now < 1100 - 100 * tid else self.usual(), 2000, (1, 2))
        self.assert_spikes(("odd1", 700, 1000), ("odd2", 700, 900))

    def test_preempted_time_is_not_running(self):
        made, rounds = Scheduled(), [("running", "main;work", 1), ("blocked", "main;poll", 9)] * 100
        made.play([*rounds, *[("running", "main;query", 2), ("preempted", "main;query", 4)] * 100, *rounds])
        self.use(made)
        self.assertIn("  running in query: 200 ms, where 0.0 ms is usual; also preempted for 400 ms",
                      self.lines("timeline"))

    def test_what_is_steady_or_periodic_has_none(self):
        programs = [self.usual, lambda *_: self.usual() if self.chance.random() < 0.1 else None]
        for period in 100, 450, 1000:
            for other in "main;gc", None:
                programs.append(lambda now, _, p=period, o=other: o if 0.4 <= now % p / p < 0.6 else self.usual())
        for program in programs:
            self.sampled(program)
            self.assert_spikes()
        self.sampled(lambda now, tid: "main;big" if now // 100 % 4 == tid - 1 else None, threads=(1, 2, 3, 4))
        self.assert_spikes()

    def test_starting_up_is_set_aside(self):
        self.sampled(lambda now, _: "main;load" if now < 300 else self.usual())
        self.assert_spikes()
        self.assertEqual(self.json("timeline")["edges"][0]["function"], "load")

    def test_slices_sum_to_the_whole_with_the_rest_of_the_threads(self):
        self.sampled(lambda now, tid: "main" if now % tid == 0 else None, 600, (1, 2, 3, 4))
        threads = self.json("timeline", "-n", "2", "--slices", "7")["threads"]
        self.assertEqual([(each["tid"], each["threads"], sum(each["running"]) // MS) for each in threads],
                         [(1, 1, 600), (2, 1, 300), (-1, 2, 350)])

    def test_the_text_draws_and_keeps_names_from_the_terminal(self):
        busy = {*range(0, 1000, 4), 999}
        self.sampled(lambda now, _: "main;\x1b[2J" if 400 <= now < 600 else "main;work" if now in busy else None, 1000)
        lines = self.lines("timeline", "--slices", "10")
        self.assertEqual(lines[3:5], ["app (1)  ▃▃▃▃██▃▃▃▃  401 ms", "spikes       11"])
        self.assertIn(r"  running in \x1b[2J: 200 ms, where 0.0 ms is usual", lines)

    def test_the_limits_of_its_shape(self):
        self.sampled(self.usual, 10)
        for most, above in ((100000, 100), (100000, 101)), ((100000, 1), (100001, 1)), ((1, 1000), (1, 1001)):
            self.output("timeline", "--slices", str(most[0]), "-n", str(most[1]))
            self.assert_fails(2, "at most", "timeline", "--slices", str(above[0]), "-n", str(above[1]))

    def test_a_profile_with_no_times_is_refused(self):
        self.data.write_text("main;work 1\n")
        self.assert_fails(1, "no times", "timeline")
        self.assert_fails(2, "one range", "timeline", "--time", "1,2 3,4")
        self.sampled(self.usual, 10)
        self.assertIn("No samples pass", self.output("timeline", "-c", "nobody"))
