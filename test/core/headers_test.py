"""What a host of perfhist::compiled has to compile."""
import re
import unittest

from harness import CXX, ROOT, output


class Headers(unittest.TestCase):
    def test_a_host_sees_no_body_and_no_other_library(self):
        files = output(*CXX, "-std=c++20", "-DPERFHIST_COMPILED", "-I", ROOT / "include", "-M",
                       ROOT / "include/perfhist/perfhist.hpp").split()
        self.assertIn(str(ROOT / "include/perfhist/hists.hpp"), files)
        unwanted = r"\.ipp$|/absl/|/pcre2\.h$|/(regex|thread|future)$|/detail/(ingest|evlist|view|port)/"
        self.assertEqual([name for name in files if re.search(unwanted, name)], [])

    def test_every_body_is_compiled_once(self):
        units = "".join(path.read_text() for path in (ROOT / "lib/compiled").glob("*.cpp"))
        bodies = [str(path.relative_to(ROOT / "include")) for path in (ROOT / "include").rglob("*.ipp")]
        self.assertCountEqual(re.findall(r'#include "(.*\.ipp)"', units), bodies)
