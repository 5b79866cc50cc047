"""What each release promised. Its folder changes only by a step of the upgrade guide; a later release adds its own."""
import hashlib
import re
import shutil
import struct
import unittest
from pathlib import Path

from harness import BUILD, CC, ROOT, output, run, temporary_folder
from perf_data import Event, Recording

RELEASES = sorted(Path(__file__).parent.glob("1.*"))
LIBRARY = BUILD / "lib/libperfhist.so.1"
RETIRED = {"PH_EVLIST_RESOLVE_CALL_SITES": ("ph_evlist_flags", 4), "PH_WRITE_PLAIN_TYPES": ("ph_write_flags", 0x8000)}


def header_of(release):
    return re.sub(r"/\*.*?\*/", "", (release / "perfhist/perfhist.h").read_text(), flags=re.DOTALL)


def calls(text):
    return set(re.findall(r"\b(ph_\w+)\(", text))


def pins(header):
    """Assertions of each released constant, and of each member's offset and size, worked out from their types."""
    for name, value in re.findall(r"(PH_\w+) =\s+(-?\w+)", header):
        if name not in RETIRED:
            yield f"{name} == {value}"
    for name, body in re.findall(r"struct (\w+) \{(.*?)\};", header, re.DOTALL):
        offset = 0
        for member in filter(str.strip, body.split(";")):
            field = (re.search(r"\(\*(\w+)\)", member) or re.search(r"(\w+)\s*$", member))[1]
            size = struct.calcsize("P") if re.search(r"\*|size_t", member) else 4 if "int32_t" in member else 8
            if field != "reserved":  # A later release may give it a use.
                yield f"offsetof(struct {name}, {field}) == {offset} && sizeof(((struct {name}*)0)->{field}) == {size}"
            offset += size
        yield f"sizeof(struct {name}) >= {offset}"


class Releases(unittest.TestCase):
    def test_their_files_are_unchanged(self):
        for release in RELEASES:
            for line in (release / "SHA256SUMS").read_text().splitlines():
                digest, name = line.split()
                self.assertEqual(hashlib.sha256((release / name).read_bytes()).hexdigest(), digest, release / name)

    def test_their_hosts_still_work(self):
        recording = Recording(Event())
        recording.sample(0x1000, period=10, time=10)
        recording.sample(0x1000, period=20, time=10 + 10**9)
        recording.lost_samples(1, time=20)
        path = temporary_folder(type(self)) / "pipe.data"
        path.write_bytes(recording.pipe_layout())
        for release in RELEASES:
            for host in "c_on_its_header", "c_on_our_header", "cpp":
                output(BUILD / f"bin/host_{release.name.replace('.', '_')}_{host}", path)

    def test_each_has_a_node_and_a_c_host_with_the_calls_that_it_added(self):
        symbols = output("nm", "--dynamic", "--defined-only", LIBRARY)
        earlier = set()
        for release in RELEASES:
            added = calls(header_of(release)) - earlier
            self.assertEqual(calls((release / "host.c").read_text()) - earlier, added)
            self.assertEqual(set(re.findall(rf"(ph_\w+)@@PERFHIST_{release.name}$", symbols, re.MULTILINE)), added)
            earlier |= added

    @unittest.skipUnless(struct.calcsize("P") == 8, "the offsets are those of 64-bit systems")
    def test_offsets_and_constants_are_pinned(self):
        assertions = [f'_Static_assert({pin}, "{pin}");\n' for release in RELEASES for pin in pins(header_of(release))]
        self.assertGreater(len(assertions), 900)
        output(*CC, "-fsyntax-only", "-include", ROOT / "include/perfhist/perfhist.h", "-xc", "-",
               input="".join(assertions))

    def test_a_retired_value_is_never_used_again(self):
        for name, (enum, value) in RETIRED.items():
            body = re.search(rf"enum {enum} \{{(.*?)\}};", header_of(ROOT / "include"), re.DOTALL)[1]
            self.assertNotIn(value, [int(each, 0) for each in re.findall(r"=\s+(\w+)", body)], name)

    @unittest.skipUnless(shutil.which("abidiff"), "abidiff is not installed")
    def test_abidiff_finds_only_additions(self):
        current = temporary_folder(type(self)) / "libperfhist.abi"
        current.write_text(output(Path(__file__).with_name("describe.sh"), LIBRARY))
        self.assertIn("'max_bytes'", current.read_text(), "the library has no debug information")
        done = run("abidiff", "--no-added-syms", Path(__file__).with_name("libperfhist.abi"), current)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
