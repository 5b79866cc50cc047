"""The source tree keeps the shape that docs/architecture.md describes."""
import collections
import re
import unittest
from pathlib import PurePosixPath

from harness import CXX, FULL, ROOT, SANITIZED, output, temporary_folder

CORE, COMMAND = "include/perfhist", "examples/cli"
MOST_UNITS = 24


def public(names):
    return [f"{CORE}/{name}.hpp" for name in names.split()]


def folders(parent, names):
    return [[f"{parent}/{name}".removesuffix("/.")] for name in names.split()]


# Each layer is a folder, or some public headers. A file includes only its own layer and earlier ones.
LIBRARY_LAYERS = [
    public("namespace status warning sample span identity dso mapping symbolizer filter view evlist_options "
           "branch_stats "
           "sort_key hist_entry hists_options callchain_node diff_value distribution row profile_info"),
    *folders(f"{CORE}/detail", "base store ingest evlist"),
    public("evsel evlist"),
    *folders(f"{CORE}/detail", "view view/keys snapshot port heap"),
    public("ring heap decay merge sort_keys hists hist_entry_ops callchain streams timeline block_hist_entry diff "
           "block_diff stream_diff frames_at perfhist"),
    public("elf_symbolizer annotation proc read requests report_options write runs report_plan report_table parse text "
           "unwind wall"),
    *folders("lib", "compiled syntax codec arch unwind self objects/base objects/elf objects/go objects/jit "
                    "objects/dwarf objects/find objects/kernel objects"),
    *folders("lib/read", "base records trace machine events wall perf pprof otlp json script stacks ."),
    *folders("lib/analysis", "base annotate lines waits timeline requests summary verdict"),
    ["lib/write/base", "lib/write/format.hpp"],
    *folders("lib/write", "stored model text json diff annotate summary page ."),
    ["lib/minimal"],
    ["capi", "capi/boundary", f"{CORE}/perfhist.h"],
]
# The command is a host like any other, of the C++ headers that are installed.
COMMAND_LAYERS = [
    [f"{CORE}/{path.name}" for path in (ROOT / CORE).glob("*.hpp")],
    *folders(COMMAND, "base model flags browser live commands ."),
]


def sources(*roots):
    return {PurePosixPath(path.relative_to(ROOT)): path.read_text() for root in roots
            for path in (ROOT / root).rglob("*")
            if path.suffix in (".h", ".hpp", ".ipp", ".cpp") and "node_modules" not in path.parts}


LIBRARY, CLI = sources("include", "lib", "capi"), sources(COMMAND)


def ranking(layers):
    rank = {name: index for index, layer in enumerate(layers) for name in layer}

    def rank_of(path):
        header = re.sub(r"/impl(/\w+)\.ipp$", r"\1.hpp", str(path))  # Bodies are in the layer of their header.
        return rank.get(header, rank.get(str(path.parent)))

    return rank_of


def faults_of_direction(files, layers):
    rank_of, known = ranking(layers), LIBRARY | CLI | files
    for path, text in files.items():
        if rank_of(path) is None:
            yield f"{path} is in no layer"
            continue
        for name in re.findall(r'#include (?:"|<(?=perfhist/))([^">]+)', text):
            places = [PurePosixPath(root) / name for root in (path.parent, "include", "lib", COMMAND)]
            target = next((place for place in places if place in known), None)
            if name != "page_assets.hpp" and (not target or rank_of(target) is None or rank_of(target) > rank_of(path)):
                yield f"{path} includes {name}"


class Layout(unittest.TestCase):
    def test_includes_point_one_way(self):
        self.assertEqual(list(faults_of_direction(LIBRARY, LIBRARY_LAYERS)), [])
        self.assertEqual(list(faults_of_direction(CLI, COMMAND_LAYERS)), [])

    def test_only_the_c_layer_names_the_c_abi(self):
        for path, text in (sources("lib") | CLI).items():
            self.assertNotRegex(text, r"perfhist\.h\b|\b(ph|PH)_[a-zA-Z]", path)

    def test_the_command_names_nothing_private(self):
        for path, text in CLI.items():
            self.assertNotRegex(text, r"\bdetail(::|/)|[.>]internal\b", path)

    def test_an_include_the_wrong_way_is_found(self):
        for path, name, layers in [(f"{CORE}/detail/store/new.hpp", "perfhist/evlist.hpp", LIBRARY_LAYERS),
                                   ("lib/objects/new.cpp", "../read/base/input.hpp", LIBRARY_LAYERS),
                                   (f"{COMMAND}/model/new.cpp", "flags/command.hpp", COMMAND_LAYERS),
                                   ("lib/write/text/new.cpp", "perfhist/perfhist.h", LIBRARY_LAYERS),
                                   (f"{COMMAND}/commands/new.cpp", "write/text/table.hpp", COMMAND_LAYERS),
                                   (f"{COMMAND}/commands/new.cpp", "perfhist/detail/base/id.hpp", COMMAND_LAYERS)]:
            faults = faults_of_direction({PurePosixPath(path): f'#include "{name}"'}, layers)
            self.assertEqual(list(faults), [f"{path} includes {name}"])

    def test_no_folder_is_a_heap(self):
        units = collections.Counter(unit.parent for unit in {path.with_suffix("") for path in LIBRARY | CLI})
        del units[PurePosixPath(CORE)]  # Released headers keep their paths.
        self.assertEqual({folder: count for folder, count in units.items() if count > MOST_UNITS}, {})

    def test_readers_and_writers_reach_the_core_through_their_port(self):
        for path, text in sources("lib/read", "lib/write").items():
            self.assertNotRegex(text, r"\bAccess\b|dynamic_cast", path)
            if path.name != "core.hpp":
                self.assertNotRegex(text, r"\bdetail(::|/)", path)
            elif str(path.parent) in ("lib/read/base", "lib/write/stored"):  # Reports also take threads and sorting.
                self.assertRegex(" ".join(re.findall(r'#include "(.*)"', text)), r"^perfhist/detail/port/\w+\.hpp$")

    def test_every_library_namespace_is_the_one_that_a_host_can_rename(self):
        for path, text in LIBRARY.items():
            self.assertNotRegex(text, r"(?m)^namespace perfhist\b", path)

    if FULL and not SANITIZED:  # It compiles the core twice.
        def test_two_copies_of_the_core_share_a_process_and_no_symbol(self):
            folder = temporary_folder(type(self))
            host = """#include <perfhist/perfhist.hpp>
                      int PERFHIST_INLINE_NAMESPACE() {
                        perfhist::Evlist evlist;
                        return evlist.add_evsel("event").add({}).ok() ? int(evlist.evsel(0).total().count) : 0;
                      }"""
            abseil = output("pkg-config", "--cflags", "absl_hash").split()
            for name in "one", "two":
                output(*CXX, "-std=c++20", "-I", ROOT / "include", *abseil, f"-DPERFHIST_INLINE_NAMESPACE={name}",
                       "-c", "-xc++", "-", "-o", folder / f"{name}.o", input=host)
                scopes = set(re.findall(r"\bperfhist::(\w+)", output("nm", "-C", folder / f"{name}.o")))
                self.assertEqual(scopes, {name})
            output(*CXX, folder / "one.o", folder / "two.o", "-xc++", "-", "-o", folder / "host",
                   *output("pkg-config", "--libs", "absl_hash", "libpcre2-8").split(),
                   input="int one(), two(); int main() { return one() + two() != 2; }")
            output(folder / "host")
