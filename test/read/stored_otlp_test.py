"""OTLP is read as its producers mean it, and ours meets its rules and keeps what it was read from."""
import gzip
import json
import struct
import time

from harness import plain_only
from otlp_file import Otlp
from pprof_file import Message
from samples import cpuprofile, message, otlp, seeds, waits
from stored_case import CORPUS, StoredCase, needs_corpus

HOST = r"""
#include <perfhist/perfhist.h>
#include <stdio.h>
static int keep(void* file, const void* bytes, size_t size) { return fwrite(bytes, 1, size, file) != size; }
int main(void) {
  const struct ph_evlist_opts logged = {.sz = sizeof logged, .flags = PH_EVLIST_TIME_LOG};
  const struct ph_write_opts opts = {.sz = sizeof opts, .format = "otlp", .flags = PH_WRITE_TIMES, .service = "shop",
                                     .time = 500000000, .duration = 10000000000};
  const struct ph_write_opts retired = {.sz = sizeof retired, .flags = 0x8000};
  struct ph_evlist *with, *without;
  FILE* file = fopen("stored", "w");
  if (ph_evlist__new(&logged, &with) || ph_evlist__new(NULL, &without) || ph_evlist__read(with, "given", NULL) ||
      ph_evlist__read(without, "given", NULL)) return 1;
  printf("%d ", ph_evlist__write(without, keep, file, &opts) == PH_ERR_NOT_KEPT);
  printf("%d ", ph_evlist__write(with, keep, file, &retired) == PH_ERR_UNSUPPORTED);
  printf("%d\n", ph_evlist__write(with, keep, file, &opts) == 0);
  ph_evlist__delete(with), ph_evlist__delete(without);
  return fclose(file);
}
"""


class Stored(StoredCase):
    format, decoder = "otlp", Otlp

    def timeline(self, path):
        done = self.perfhist("timeline", "-q", "-i", path)
        return done.returncode, [line for line in done.stdout.splitlines() if str(path) not in line]

    def assert_is_stored_whole(self, path):
        events = self.events(path)
        profiles = [each for each in self.export(path).profiles
                    if each["samples"] and "perfhist.counts" not in each["attributes"]]
        self.assertEqual(sorted(sum(sample["values"][0] for sample in each["samples"]) for each in profiles),
                         sorted(event["period"] for event in events))
        self.assertEqual(self.events(self.stored), events)
        if (timeline := self.timeline(path))[0] == 0:
            self.export(path, "--times")
            self.assertEqual(self.timeline(self.stored), timeline)

    def test_each_format_of_input(self):
        for name in "folded", "pprof", "gperftools", "perf_script", "perf_file", "otlp", "cpuprofile":
            with self.subTest(name):
                self.given.write_bytes(seeds()[name][0])
                self.assert_is_stored_whole(self.given)

    def test_wall_time_keeps_its_timeline(self):
        self.assertEqual(self.timeline(waits().write(self.given))[0], 0)
        self.assert_is_stored_whole(self.given)

    @needs_corpus
    @plain_only("it reads many large files")
    def test_the_corpus(self):
        for path in sorted(CORPUS.glob("*/*")):
            with self.subTest(path.name):
                self.assert_is_stored_whole(path)

    def test_a_producers_file_gives_stacks_threads_spans_and_times(self):
        for data, copies in (otlp(), 1), (gzip.compress(otlp()), 1), ((struct.pack(">I", len(otlp())) + otlp()) * 2, 2):
            self.data.write_bytes(data)
            self.assertEqual(self.paths(), {"main;leaf": 30 * copies, "main": 70 * copies})
            self.assertEqual(self.paths("--time", "1.5,3.5"), {"main;leaf": 20 * copies, "main": 70 * copies})
            self.assertEqual(self.paths("--time", "0%-25%"), {"main;leaf": 10 * copies})
            self.assertEqual(self.paths("--comms", "worker", "--pid", "7"), {"main;leaf": 30 * copies})
            self.assertEqual(self.paths("--label", "span_id=" + "02" * 8), {"main;leaf": 30 * copies})

    def test_a_host_writes_ids_types_threads_links_and_times(self):
        self.given.write_bytes(otlp())
        self.assertEqual(self.run_host(HOST), ["1 1 1"])
        stored = Otlp(self.stored)
        [sample] = [each for each in stored.profiles[0]["samples"] if each["link"]]
        self.assertEqual((stored.resource["service.name"], stored.profiles[0]["window"]), ("shop", (5 * 10**8, 10**10)))
        # The host's `time` dates the first sample, and the second came two seconds later.
        self.assertEqual((sample["link"], sample["values"], sample["times"]),
                         (("01" * 16, "02" * 8), [10, 20], [5 * 10**8, 25 * 10**8]))
        self.assertEqual([sample["attributes"][key] for key in ("thread.name", "process.pid")], ["worker", 7])
        keys = "functions", "profile.frame.type", "process.executable.build_id.gnu"
        self.assertEqual([[frame[key] for key in keys] for frame in sample["stack"]],
                         [[["leaf"], "native", "ab12"], [["main"], "native", "ab12"]])

    def test_what_cannot_be_read_says_why(self):
        older = "before release 1.10"
        for data, cause in [(otlp([message((1, 1), (2, [30]), (3, [1]), (4, 1))]), older),
                            (otlp([message((1, 1), (2, [1]))]), older),
                            (otlp([message((1, 1), (2, [50]), (5, bytes(8)))]), older),
                            (otlp([message((1, 9), (4, [1]))]), "there is no stack 9"),
                            (otlp([message((1, 1), (4, [1, 2]), (5, bytes(8)))]), "2 values for 1 times"),
                            (otlp()[:-5], "truncated"), (otlp() * 2, "several dictionaries")]:
            self.data.write_bytes(data)
            done = self.perfhist("report")
            self.assertEqual(done.returncode, 1)
            self.assertIn(cause, done.stderr)

    def test_times_alone_count_one_each(self):
        self.data.write_bytes(otlp([message((1, 2), (5, struct.pack("<3Q", 5, 6, 7)))]))
        [event] = json.loads(self.output("report", "--json"))["events"]
        self.assertEqual((event["period"], event["samples"]), (3, 3))

    def test_counts_at_different_rates_weigh_their_periods(self):
        def profile(stack, count, period):
            return message((1, message((1, 9), (2, 10))), (2, message((1, stack), (4, [count]))),
                           (5, message((1, 1), (2, 2))), (6, period))

        self.data.write_bytes(otlp(profiles=[profile(1, 100, 10**7), profile(2, 10, 10**8)]))
        self.assertEqual(self.paths("-e", "cpu"), {"main;leaf": 10**9, "main": 10**9})
        # One second at each rate, in files of their own.
        self.data.write_bytes(otlp(profiles=[profile(1, 100, 10**7)]))
        self.given.write_bytes(otlp(profiles=[profile(1, 10, 10**8)]))
        self.assertEqual(self.paths("-q", "-i", self.data, self.given), {"main;leaf": 2 * 10**9})
        self.assertEqual(self.paths("-e", "samples"), {"main;leaf": 100})

    def test_a_collector_may_add_attributes_and_reorder_profiles(self):
        self.given.write_text("main;work 5\nmain;work 7\n")
        stored = self.export(self.given)
        [resource] = stored.parts(1)
        scope = Message(resource[2][0])
        added = message(*((1, message((1, key), (2, value))) for key, value in
                          ((b"host.name", message((1, b"h1"))), (b"load", b"\x21" + struct.pack("<d", 1234567.5)))))
        swapped = message((1, scope[1][0]), *((2, profile) for profile in reversed(scope[2])))
        self.data.write_bytes(message((1, message((1, resource[1][0] + added), (2, swapped))), (2, stored[2][0])))
        self.assertEqual(self.events(self.data), self.events(self.given))
        self.assertEqual(self.periods("label:host.name,label:load,label:service.name"), {"h1 1234567.5 [unknown]": 12})

    def test_the_service_is_kept_unless_another_is_named(self):
        self.given.write_text("main;work 5\n")
        for flags, service in (["--service", "web"], "web"), ([], "web"), (["--service", "db"], "db"):
            self.assertEqual(self.export(self.given, *flags).resource["service.name"], service)
            self.stored.rename(self.given)
            self.assertEqual(self.periods("label:service.name", "-i", self.given), {service: 5})

    def test_a_file_with_no_date_ends_now(self):
        self.given.write_text(cpuprofile())
        before = time.time_ns()
        self.assertTrue(before <= sum(self.export(self.given, "--times").profiles[0]["window"]) <= time.time_ns())

    def test_names_that_no_address_would_find_are_kept(self):
        for name in "cpuprofile", "perf_script":
            self.given.write_bytes(seeds()[name][0])
            self.export(self.given, "--addresses")
            self.assertEqual(self.events(self.stored), self.events(self.given))
