"""No mistake in Python crashes the process, hangs it, or gives wrong figures."""
import concurrent.futures
import copy
import faulthandler
import gc
import json
import os
import resource
import signal
import threading
import unittest

import perf_data as perf
from harness import temporary_folder
from package import evsel_of, perfhist, periods

Context, Evlist, Frame, View = perfhist.Context, perfhist.Evlist, perfhist.Frame, perfhist.View
faulthandler.dump_traceback_later(120, exit=True)


def resolving(resolve):
    evlist = Evlist(resolve=resolve)
    evsel = evlist.add_evsel()
    evsel.add_addresses([0x10])
    return evlist, evsel


class Arguments(unittest.TestCase):
    def test_a_bad_sample_raises_and_adds_nothing(self):
        evlist, evsel = evsel_of({})
        good, released = evlist.intern_frame("f"), evlist.intern_frame("g")
        evlist.release(released)
        stacks = {OverflowError: [[-1], [2**64 + good], [Frame("f", line=2**32)]],
                  TypeError: ["main", b"main", None, [None], [1.0], [good, "f"], ["f", good], [Frame(7)]],
                  perfhist.InvalidError: [["a\0b"], [released], [Evlist().intern_frame("f")], [Frame("f", mode="x")]],
                  perfhist.LimitError: [[good] * 65536]}
        options = {OverflowError: [{"count": 2**63}, {"period": -2**63 - 1}, {"time": -1},
                                   {"context": Context(pid=2**31)}, {"context": Context(labels={"n": 2**63})}],
                   TypeError: [{"period": 1.5}, {"count": None}, {"peroid": 1}, {"context": "main"},
                               {"context": Context(labels={"n": None})}],
                   perfhist.InvalidError: [{"context": 0}, {"context": good}, {"context": Context("a\0")}]}
        for error, cases in stacks.items():
            for stack in cases:
                with self.subTest(stack=str(stack)[:80]):
                    self.assertRaises(error, evsel.add, stack)
        for error, cases in options.items():
            for case in cases:
                with self.subTest(case):
                    self.assertRaises(error, evsel.add, [good], **case)
        self.assertRaises(TypeError, evsel.add)
        self.assertRaises(TypeError, evsel.add, [good], 2)
        self.assertEqual(evsel.count, 0)
        evsel.add([good], period=2**63 - 1)
        self.assertRaises(perfhist.TotalOverflowError, evsel.add, [good])

    def test_options_that_would_mean_something_else_are_refused(self):
        evlist, evsel = evsel_of({"f": 1})
        for view in (View(comm=[]), View(comm=[None]), View(labels={"key": None}), View(tid=range(0, 9, 2)),
                     View(cpu=range(0)), View(max_stack=0), View(focus="(")):
            self.assertRaises(perfhist.InvalidError, evsel.hists, view=view)
        for view in View(comm=5), View(tid="5"), View(tid=[None]):
            self.assertRaises(TypeError, evsel.hists, view=view)
        self.assertRaises(OverflowError, evsel.streams, -1)
        self.assertRaises(perfhist.InvalidError, Evlist, drop=["colour"])
        self.assertRaises(perfhist.InvalidError, evlist.read, "a\0b")
        self.assertRaises(perfhist.InvalidError, evlist.read, b"f 1\n", events=[])
        self.assertRaises(KeyError, evlist.evsel, "other")

    def test_a_handle_of_another_kind_is_refused(self):
        evlist, evsel = evsel_of({"f": 1})
        for call in (evlist.merge, evlist.add_latency, evsel.streams().diff,
                     lambda other: evlist.report(baseline=other), lambda other: perfhist.Runs().add(other, new=True)):
            self.assertRaises(TypeError, call, evsel.hists())
        self.assertRaises(TypeError, evsel.hists().diff, evsel.streams())
        self.assertRaises(TypeError, perfhist.Evsel, evlist, 1)
        self.assertRaises(TypeError, copy.copy, evlist)

    def test_errors_have_their_class_and_their_detail(self):
        evlist, evsel = evsel_of({"f": 1}, drop="comm")
        self.assertRaisesRegex(OSError, "no-such-file", evlist.read, temporary_folder(type(self)) / "no-such-file")
        self.assertRaises(perfhist.FormatError, evlist.read, b"\1\2\3")
        self.assertRaisesRegex(ValueError, "colour", evsel.hists, "colour")
        self.assertRaises(perfhist.NotKeptError, evsel.hists, "comm")
        self.assertRaises(perfhist.NotKeptError, evsel.timeline)
        self.assertRaisesRegex(perfhist.InvalidError, "page=True", perfhist.Runs().verdict, "html")

    def test_a_truncated_profile_keeps_its_samples_and_says_so(self):
        made, evlist = perf.Recording(), Evlist()
        made.mmap(1, 0x1000, 0x1000, "/no/such/program")
        for _ in range(3):
            made.sample(0x1010)
        self.assertRaises(perfhist.TruncatedError, evlist.read, made.pipe_layout()[:-4])
        self.assertEqual(evlist.evsel().count, 2)
        self.assertTrue(json.loads(bytes(evlist.report("json")))["truncated"])
        self.assertIn(("missing_file", "/no/such/program"), [(found.code, found.path) for found in evlist.warnings])
        self.assertRaises(perfhist.Error, perfhist.Runs().add, evlist, new=True)

    def test_a_failed_save_leaves_the_old_file_and_a_good_one_its_link_and_mode(self):
        folder, page = temporary_folder(type(self)), evsel_of({"f": 1})[0].report("html")
        (folder / "old").write_text("old")
        (folder / "old").chmod(0o600)
        (folder / "link").symlink_to("old")
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
        try:
            self.assertRaisesRegex(OSError, "link", page.save, folder / "link")
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        self.assertEqual((sorted(os.listdir(folder)), (folder / "old").read_text()), (["link", "old"], "old"))
        page.save(folder / "link")
        self.assertEqual(((folder / "old").read_bytes(), (folder / "old").stat().st_mode & 0o777), (bytes(page), 0o600))


class Lifetimes(unittest.TestCase):
    def test_what_is_closed_raises_and_what_was_made_from_it_lives(self):
        evlist, evsel = evsel_of({"f": 1})
        with evlist:
            hists, streams, stack = evsel.hists("symbol"), evsel.streams(), [evlist.intern_frame("f")]
        self.assertEqual((hists[0].symbol, streams[0].period), ("f", 1))
        hists.close(), streams.close(), evlist.close()
        for use in (lambda: evsel.add(stack), evsel.hists, evlist.decay, evlist.report, lambda: Evlist().merge(evlist),
                    lambda: list(hists), lambda: hists.callchain(0), lambda: streams[0]):
            self.assertRaises(perfhist.ClosedError, use)

    def test_an_evsel_keeps_its_evlist(self):
        evsel = resolving(lambda dso, offset: "named")[1]
        gc.collect()
        self.assertEqual(periods(evsel), {"named": 1})

    def test_closing_during_a_call_waits_for_its_end(self):
        evlist, evsel = resolving(lambda dso, offset: evlist.close() or "named")
        self.assertEqual(periods(evsel), {"named": 1})

    def test_an_exception_in_a_callback_comes_out(self):
        def interrupt(*_):
            raise KeyboardInterrupt

        self.assertRaises(KeyboardInterrupt, Evlist().read, b"f 1\n" * 100000, progress=interrupt)
        self.assertRaises(KeyboardInterrupt, resolving(interrupt)[0].report)
        self.assertRaises(TypeError, resolving(lambda dso, offset: 5)[1].hists)


class Concurrency(unittest.TestCase):
    def test_threads_add_merge_and_read_at_once(self):
        (evlist, evsel), (empty, _) = evsel_of({}), evsel_of({})

        def work(thread):
            for index in range(300):
                evsel.add([evlist.intern_frame(f"f{thread}.{index}")], period=2)
                evsel.add([f"g{thread}.{index}"], period=2)
                if index % 30 == 0:
                    hists = evsel.hists("symbol")
                    self.assertEqual([row.period for row in hists], [2] * hists.total_count)
                    evlist.merge(empty), evlist.export()

        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(4)))
        self.assertEqual(len(evsel.hists("symbol")), 4 * 600)

    def test_a_signal_handler_adds_during_any_call(self):
        (evlist, evsel), ticks, rounds = evsel_of({}), [], 0

        def tick(*_):
            ticks.append(evsel.add([evlist.intern_frame("tick")]))

        signal.signal(signal.SIGPROF, tick)
        signal.setitimer(signal.ITIMER_PROF, 0.001, 0.001)
        try:
            while len(ticks) < 100:
                evsel.add(["main"])
                list(evsel.hists()), evlist.export("folded"), evlist.warnings
                rounds += 1
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
        self.assertEqual(periods(evsel), {"main": rounds, "tick": len(ticks)})

    def test_a_finalizer_adds_during_any_call(self):
        (evlist, evsel), finalized, is_on = evsel_of({}), [], True
        stack = [evlist.intern_frame("del")]

        class Garbage:
            def __init__(self):
                self.cycle = self

            def __del__(self):
                if is_on:
                    finalized.append(Garbage() and None)
                    evsel.add(stack)

        self.addCleanup(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(1, 1, 10**6)
        Garbage()
        for _ in range(50):
            evsel.add(["main"])
            list(evsel.hists()), evlist.export("folded"), Garbage()
        is_on = False
        self.assertEqual(periods(evsel), {"main": 50, "del": len(finalized)})

    def test_a_callback_cannot_use_its_own_evlist(self):
        evlist, evsel = resolving(lambda dso, offset: evsel.add(stack))
        stack = [evlist.intern_frame("f")]
        self.assertRaises(perfhist.BusyError, evsel.hists)
        self.assertEqual(evsel.count, 1)

    def test_of_two_callbacks_that_wait_for_each_other_one_raises(self):
        both_inside = threading.Barrier(2)

        def uses(index):
            return lambda dso, offset: f"{both_inside.wait()} {evsels[index].count}"

        evsels = [resolving(uses(1))[1], resolving(uses(0))[1]]
        with concurrent.futures.ThreadPoolExecutor(2) as pool:
            errors = {type(done.exception()) for done in [pool.submit(evsel.hists, "symbol") for evsel in evsels]}
        self.assertEqual(errors, {perfhist.BusyError, type(None)})

    def test_a_child_gets_an_error_for_an_evlist_that_was_in_a_call(self):
        inside, forked = threading.Event(), threading.Event()
        _, busy = resolving(lambda dso, offset: f"{inside.set()} {forked.wait()}")
        _, idle = evsel_of({"f": 1})
        thread = threading.Thread(target=busy.hists)
        thread.start(), inside.wait()
        if (child := os.fork()) == 0:
            try:
                idle.add(["f"]), busy.add(["f"])
            except perfhist.BusyError:
                os._exit(idle.count)
            finally:
                os._exit(0)
        forked.set(), thread.join()
        self.assertEqual(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), 2)
