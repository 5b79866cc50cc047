"""Wall time from switch records and off-CPU samples, by arithmetic."""
import collections
import os
import random
import time

import perf_data as perf
from harness import FULL
from program_case import ProgramCase
from scheduled import FIELDS, MS, START, SWITCH, US, Scheduled

ROUND = [("running", "main;work", 4), ("blocked", "main;nap", 8), ("running", "main;reply", 1),
         ("preempted", "main;reply", 2)]


def seconds(time):
    return f"{(START + time) // 10**9}.{(START + time) % 10**9:09}"


class WallCase(ProgramCase):
    def started(self, **options):
        made = Scheduled(**options)
        made.comm(1, "app", exec=True, time=START)
        return made

    def wall(self, made, keys="state,sym", *flags):
        """In milliseconds. The file and the stream must agree."""
        self.use(made)
        found = self.periods(keys, "--wall", *flags)
        self.data.write_bytes(made.pipe_layout())
        self.assertEqual(self.periods(keys, "--wall", *flags), found)
        return {key: period / MS for key, period in found.items()}


class Switches(WallCase):
    def test_each_wait_has_its_own_stack_and_state(self):
        for order in "<>":
            made = self.started(byte_order=order)
            made.play(ROUND * 3)
            self.assertEqual(self.wall(made),
                             {"running work": 12, "blocked nap": 24, "running reply": 3, "preempted reply": 6})
        self.assertEqual(self.wall(made, "sym", "--state", "running,preempted"), {"work": 12, "reply": 9})
        self.assertEqual(self.paths("--wall"), {"main;work": 12 * MS, "main;nap": 24 * MS, "main;reply": 9 * MS})

    def test_a_thread_that_execs_ends_under_its_old_id(self):
        """Thread 2 lives from 1 to 4 ms. The id 1 lives from 0 to 3 ms, and from 4 to 10 ms."""
        made = self.started()
        made.fork(1, 1, tid=2, time=START + MS)
        made.switch("in", tid=2, time=START + MS)
        made.exit(1, time=START + 3 * MS)
        made.comm(1, "next", exec=True, time=START + 4 * MS)
        made.exit(1, time=START + 10 * MS)
        self.assertEqual(self.wall(made, "state"), {"running": 3 + 3 + 6})

    def test_a_wait_with_no_stack_never_gets_an_older_one(self):
        made = self.started()
        made.play([*ROUND, ("running", "main;work", 1), ("blocked", None, 5)])
        self.assertEqual(self.wall(made, "sym", "--state", "blocked"), {"nap": 8, "[blocked, no stack]": 5})

    def test_running_time_far_from_any_sample_has_no_stack(self):
        made = self.started()
        made.ran("main;work", 100 * MS)
        self.assertEqual(self.wall(made), {"running work": 8, "running [running, no stack]": 92})

    def test_a_thread_lives_from_its_fork_to_its_exit_and_an_older_one_all_the_time(self):
        made = self.started()
        made.fork(1, 1, tid=2, time=START + 2 * MS)
        made.back(3 * MS, tid=2, cpu_wide=True)
        made.exit(1, tid=2, time=START + 7 * MS)
        made.out(None, 7 * MS + US, tid=2, cpu_wide=True)
        made.out(None, 4 * MS, tid=0, cpu_wide=True)
        made.back(6 * MS, tid=3)
        made.out("main;nap", 8 * MS, tid=3)
        made.exit(1, time=START + 20 * MS)
        self.assertEqual(self.wall(made, "tid,state"), {"1:app running": 20, "2:app preempted": 1, "2:app running": 4,
                                                        "3::3 blocked": 18, "3::3 running": 2})

    def test_a_sample_on_the_wrong_side_of_its_switch_changes_nothing(self):
        made = self.started()
        made.out("main;nap", MS)
        made.ran("main;work", MS + US)
        made.out(None, MS + 2 * US)
        made.ran("main;work", 11 * MS - US)
        made.back(11 * MS)
        self.assertEqual(self.wall(made), {"running work": 1, "blocked nap": 10})

    def test_threads_in_any_order_of_records_equal_their_steps(self):
        chance, made, expected = random.Random(1), self.started(), collections.Counter()
        for tid in 1, 2, 3:
            steps = [step for _ in range(40) for step in
                     [("running", f"main;f{chance.randrange(4)}", chance.randint(1, 5)),
                      (chance.choice(["blocked", "preempted"]), f"main;w{chance.randrange(4)}", chance.randint(1, 20))]]
            made.exit(1, tid=tid, time=START + made.play(steps, tid))
            for state, stack, length in steps:
                expected[f"{state} {stack[5:]}"] += length
        self.assertEqual(self.wall(made), expected)

    def test_ranges_cut_waits_and_sum_to_the_whole(self):
        made = self.started()
        made.play(ROUND * 3)
        self.assertEqual(self.wall(made, "sym", "--time", f"{seconds(3 * MS)},{seconds(9 * MS - 1)}"),
                         {"work": 1, "nap": 5})
        self.use(made)
        parts = [self.json("report", "--wall", "--time", f"25%/{part}")["events"][0] for part in (1, 2, 3, 4)]
        self.assertEqual([sum(part[figure] for part in parts) for figure in ("samples", "period")], [21, 45 * MS])

    def test_it_is_stored_and_compared(self):
        for name, nap in ("old", 8), ("new", 28):
            made = self.started()
            made.play([("running", "main;work", 2), ("blocked", "main;nap", nap), ("running", "main;reply", 10)])
            self.use(made)
            self.output("export", "--wall", "--to", "pprof", "-o", name)
        self.assertEqual(self.periods("state", "--wall", "-i", "old"), {"running": 12 * MS, "blocked": 8 * MS})
        self.assertRegex(self.output("diff", "--wall", "old", "new"), r"40\.00% +\+30\.00% .* nap")
        self.assertIn("main;nap 28000000", self.output("streams", "--wall", "--folded"))

    def test_a_wait_that_moves_is_a_regression_of_the_function_that_waits(self):
        runs = {f"{side}{run}": locked + run for side, locked in (("old", 10), ("new", 50)) for run in range(4)}
        for name, locked in runs.items():
            made = self.started()
            made.play([("running", "main;work", 5), ("blocked", "main;take_lock;schedule", locked),
                       ("running", "main;work", 5), ("blocked", "main;idle;schedule", 90 - locked)] * 20)
            self.use(made)
            self.data.rename(self.folder / name)
        done = self.perfhist("compare", "--wall", "--base", *(f"old{run}" for run in range(4)),
                             "--new", *(f"new{run}" for run in range(4)))
        self.assertEqual(done.returncode, 3, done.stdout)
        self.assertIn("Regression in take_lock", done.stdout)
        self.assertRegex(self.output("diff", "--wall", "old0", "new0"), r"10\.00% +\+40\.00% .* take_lock")
        self.assertEqual(self.periods("sym", "--wall", "--waits-in-callers", "-i", "old0"),
                         {"work": 200 * MS, "take_lock": 200 * MS, "idle": 1600 * MS})

    def test_the_key_time_cuts_a_wait(self):
        made = self.started()
        made.play([("running", "main;work", 5), ("blocked", "main;nap", 20)])
        self.assertEqual(list(self.wall(made, "time", "--time-quantum", "10ms").values()), [10, 10, 5])

    if FULL:  # It makes two million rows.
        def test_the_limit_on_the_cuts_of_waits(self):
            for cuts, code in (2**21, 0), (2**21 + 1, 1):
                made = self.started()
                made.out(None, 0)
                made.back(cuts + 1)
                self.use(made)
                done = self.perfhist("report", "--wall", "-s", "time", "--time-quantum", "1ns", "--percent-limit", "1")
                self.assertEqual((done.returncode, "2,097,152" in done.stderr), (code, bool(code)))

    def test_it_says_how_to_leave_out_idle_threads(self):
        made = self.started()
        made.play([("running", "main;work", 10)])
        for tid in 2, 3, 4:
            made.play([("blocked", "main;idle", 10)], tid)
        self.use(made)
        self.assertIn("75% of the wall time is of 3 threads that hardly ran", self.perfhist("report", "--wall").stderr)
        self.assertEqual(self.perfhist("report", "--wall", "--ignore", "idle").stderr, "")


class Losses(WallCase):
    def test_what_a_loss_may_hide_is_unknown(self):
        made = self.started()
        made.play(ROUND[:2])
        made.out("main;nap", 12 * MS)
        made.lost(5, time=START + 100 * MS)
        made.back(102 * MS)
        made.ran("main;work", 103 * MS)
        self.assertEqual(self.wall(made), {"running work": 5, "blocked nap": 8, "unknown [records lost]": 90})
        self.assertIn("unknown for 90 ms", self.perfhist("report", "--wall").stderr)
        self.assertIn("5 records were lost", self.perfhist("report", "--wall").stderr)

    def test_whatever_is_missing_a_thread_has_exactly_its_life(self):
        for seed in range(8):
            made, chance = self.started(), random.Random(seed)
            kept = len(made.records)
            end = made.play(ROUND * 10)
            made.records[kept:] = [record for record in made.records[kept:] if chance.random() < 0.7]
            made.exit(1, time=START + end)
            found = self.wall(made)
            self.assertEqual(sum(found.values()), 150)
            self.assertGreater(min(found.values()), 0)
            self.assertIn("records of switches are missing", self.perfhist("report", "--wall").stderr)


class NotInvented(WallCase):
    def test_a_child_that_is_not_followed_has_no_time(self):
        made = self.started()
        made.fork(2, 1, time=START)
        made.play(ROUND)
        self.assertEqual(self.wall(made, "tid"), {"1:app": 15})

    def test_a_listed_thread_that_never_runs_is_blocked_if_it_is_followed(self):
        for followed, expected in ([1, 2], {"2:stuck blocked": 15}), ([1], {}):
            made = Scheduled()
            made.follow(*followed)
            made.comm(1, "app")
            made.comm(1, "stuck", 2)
            made.back(0)
            made.play(ROUND)
            self.assertEqual(self.wall(made, "tid,state"),
                             {"1:app running": 5, "1:app blocked": 8, "1:app preempted": 2} | expected)

    def test_a_silence_that_may_be_a_pause_is_unknown(self):
        made = self.started()
        made.command_line("perf record --control fifo:a,b ./app")
        made.play([*ROUND, ("running", "main;work", 1), ("blocked", "main;nap", 500), ("running", "main;work", 1)])
        self.assertEqual(self.wall(made, "state"), {"running": 7, "blocked": 8, "preempted": 2, "unknown": 500})
        self.assertRegex(self.warnings("--wall"), "--control may have paused .* 500 ms")

    def test_time_off_some_of_the_cpus_is_unknown(self):
        both = {"running": 5, "blocked": 8, "preempted": 2}
        for layout, values, expected in [("HHH2x", (0, 1, 1), {"running": 5, "unknown": 10}),
                                         ("HHH2x", (0, 1, 0xffff), both), ("HHHI6x", (1, 1, 4, 3), both),
                                         ("HHHI6x", (1, 1, 4, 2), {"running": 5, "unknown": 10}),
                                         ("HHHH", (2, 0, 1, 1), {"running": 5, "unknown": 10}),
                                         ("HHHH", (2, 0, 0, 1), both)]:
            made = self.started()
            made.features[7] = made.pack("II", 8, 2)
            made.record(74, made.pack(layout, *values))
            made.play(ROUND)
            self.assertEqual(self.wall(made, "state"), expected, values)

    def attached(self, busy_at_start, flags=""):
        made = Scheduled(has_wakeups=True)
        made.follow(1)
        made.comm(1, "app")
        made.command_line(f"perf record {flags} -p 1 sleep 2")
        made.ran("main;work", 0) if busy_at_start else made.back(0)
        made.out("main;nap", made.play([("running", "main;work", 100)]))
        self.use(made)

    def test_the_quiet_ends_of_an_attachment_are_waits_if_it_ran_to_its_end(self):
        if self.tool("stat", "-c", "%W", ".").strip() == "0":
            self.skipTest("this file system keeps no times of birth")
        for busy_at_start, place in (False, "[blocked, no stack]"), (True, "nap"):
            self.attached(busy_at_start)
            os.utime(self.data, (time.time() + 3,) * 2)
            self.assertEqual(self.periods("sym", "--wall"), {"work": 100 * MS, place: 1900 * MS})
            self.assertEqual(self.periods("state", "--critical-path"), {"running": 100 * MS, "blocked": 1900 * MS})

    def test_one_that_was_interrupted_touched_or_delayed_says_what_it_counts(self):
        for lifetime, flags in (0, ""), (60, ""), (3, "-D 500"):
            self.attached(False, flags)
            os.utime(self.data, (time.time() + lifetime,) * 2)
            self.assertEqual(self.periods("sym", "--wall"), {"work": 100 * MS})
            self.assertIn("only of the 100 ms from its first record", self.warnings("--wall"))

    def test_deferred_user_frames_come_after_their_wait(self):
        made, now = self.started(), START
        for cookie, (name, length) in enumerate([("short", 1), ("long", 50)] * 2, 1):
            made.sample(made.kernel_symbol(name), mode=perf.KERNEL, event=made.switches, time=now,
                        callchain=[perf.CONTEXT_KERNEL, made.kernel_symbol(name), perf.CONTEXT_DEFERRED, cookie])
            made.switch("blocked", time=now)
            now += length * MS
            made.switch("in", time=now)
            made.deferred(cookie, [0x1000 * length], time=now, event=made.switches)
        self.assertEqual(self.wall(made, "sym"), {"short": 2, "long": 100})
        self.assertEqual({path.split(";")[-1]: len(path.split(";")) for path in self.paths("--wall")},
                         {"short": 2, "long": 2})


class OtherRecordings(WallCase):
    def test_the_tracepoint_of_switches_is_enough_for_whole_cpus(self):
        for shift in 0, 4000:  # In a pid namespace, the tracepoint's ids are not perf's.
            made = perf.Recording(perf.Event("sched:sched_switch", FIELDS | perf.RAW, type=2, config=9))
            made.tracepoints(SWITCH)
            for at, tid, to, state in (0, 0, 1, 0), (3, 1, 2, 0x100), (4, 2, 1, 1), (9, 1, 0, 2), (20, 0, 2, 0):
                outer, to = (each and each + shift for each in (tid, to))
                made.kernel_stack("schedule", pid=tid, time=START + at * MS,
                                  raw=made.pack("4xiiii", outer, outer, to, state))
            self.use(made)
            self.assertEqual({key: period / MS for key, period in self.periods("tid,state", "--wall").items()},
                             {"1::1 running": 8, "1::1 preempted": 1, "1::1 blocked": 11,
                              "2::2 running": 1, "2::2 blocked": 3 + 16})
        Scheduled.follow(made, 1)
        self.use(made)
        self.assert_fails(1, "--switch-events", "report", "--wall")

    def test_cycles_beside_off_cpu_samples_go_by_the_rate_of_the_cpu(self):
        """It runs for a tenth of each millisecond at 2 GHz."""
        waits = perf.Event("offcpu-time", FIELDS, (2,), config=10)
        made = perf.Recording(perf.Event("cycles", FIELDS, (1,), type=0, period=4000,
                                         flags=perf.ATTR_SAMPLE_ID_ALL | perf.ATTR_FREQUENCY), waits)
        for index in range(400):
            made.sample(0x10, period=50000, time=START + index // 4 * MS + index % 4 * 25 * US)
        made.sample(0x10, period=90 * MS, time=0xffffffff00000000, event=waits)
        self.assertAlmostEqual(self.wall(made, "state")["running"], 10, delta=0.01)
        self.assertIn("an estimate", self.warnings("--wall"))

    def test_off_cpu_samples_are_waits(self):
        waits = perf.Event("offcpu-time", FIELDS, (2,), config=10)
        made = perf.Recording(perf.Event("cpu-clock", FIELDS, (1,), period=MS), waits)
        made.kernel_stack("main;work", period=MS, time=START)
        made.sample(0x10, period=7 * MS, time=0xffffffff00000000, event=waits)
        self.assertEqual(self.wall(made, "state"), {"running": 1, "blocked": 7})

    def test_one_that_cannot_give_it_gets_the_line_that_can(self):
        self.sample_at("/none", 0x10)
        for command in ["report"], ["streams"], ["export", "--to", "folded"], ["diff", "perf.data", "perf.data"]:
            self.assert_fails(1, "perf record -g --switch-events", *command, "--wall")
        self.data.write_text("main;work 1\n")
        self.assert_fails(1, "perf record --switch-events", "report", "--wall")
        self.assert_fails(2, "is not running, blocked", "report", "--state", "asleep")


class Stretches(WallCase):
    def setUp(self):
        super().setUp()
        made = self.started()
        made.play([("running", "main;warm", 10), ("running", "main;serve", 30)])
        self.use(made)

    def test_diff_takes_ranges_for_each_file_or_two_stretches_of_one(self):
        ranges = f",{seconds(20 * MS)}:{seconds(20 * MS + 1)},"
        for files in ["perf.data"], ["perf.data", "perf.data"]:
            text = self.output("diff", "--time", ranges, *files)
            self.assertRegex(text, r"50\.00% +\+50\.00% .* serve")
        self.assertRegex(self.output("diff", "--time", f":{seconds(20 * MS + 1)},", "perf.data"), r"75\.00% +\+25\.00%")

    def test_the_ranges_must_fit_the_files(self):
        self.assert_fails(2, "ranges for 3 files", "diff", "--time", "1,:2,:3,", "perf.data", "perf.data")
        self.assert_fails(2, "only once", "diff", "--time", "1,:2,", "-")
