"""The example programs print true figures."""
import re
import unittest

from harness import BUILD, ROOT, output

# Of 100 samples, 25 + 35 and 30.
QUICKSTART_OUTPUT = "60% main > parse > read\n30% main > render > draw\n"


class Quickstart(unittest.TestCase):
    def test_prints_the_two_hottest_paths(self):
        self.assertEqual(output(BUILD / "bin/quickstart"), QUICKSTART_OUTPUT)

    def test_is_under_fifty_lines(self):
        self.assertLess(len((ROOT / "examples/quickstart.c").read_text().splitlines()), 50)


class SelfProfile(unittest.TestCase):
    # The workload runs one loop 6, 3 and 1 million times. 400 samples give a standard error under 2.5.
    SHARES = {"parse": 60, "query": 30, "render": 10}
    TOLERANCE = 12

    @classmethod
    def setUpClass(cls):
        cls.report, cls.streams = output(BUILD / "bin/self_profile").split("# Hot streams")

    def test_report_has_the_shares_of_the_workload(self):
        rows = re.findall(r"([\d.]+)% +([\d.]+)% +(\S+) +(\S+)", self.report)
        children = {symbol: float(share) for share, _, dso, symbol in rows if dso == "self_profile"}
        own = {symbol: float(share) for _, share, _, symbol in rows}
        self.assertIn("# 400 samples", self.report)
        self.assertAlmostEqual(sum(own.values()), 100, delta=0.1)
        self.assertGreater(own["checksum"], 95)
        self.assertGreater(children["main"], 95)
        for function, share in self.SHARES.items():
            self.assertAlmostEqual(children[function], share, delta=self.TOLERANCE, msg=function)

    def test_streams_are_the_three_paths_hottest_first(self):
        hottest = re.findall(r"([\d.]+)%  (.*)", self.streams)[:3]
        self.assertEqual([path for _, path in hottest],
                         [f"main > serve_request > {function} > checksum" for function in self.SHARES])
        for (share, path), expected in zip(hottest, self.SHARES.values()):
            self.assertAlmostEqual(float(share), expected, delta=self.TOLERANCE, msg=path)
