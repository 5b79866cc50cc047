"""The portable tarball works from any folder, on glibc 2.28, and beside whatever its host has loaded."""
import json
import os
import re
import shlex
import shutil
import sys
import tarfile
import unittest

from harness import BUILD, ROOT, output, run, temporary_folder

TOOLS = BUILD / "tools"
OLD_CC = TOOLS / "bin/x86_64-conda-linux-gnu-cc"
OLD_GLIBC = TOOLS / "x86_64-conda-linux-gnu/sysroot/lib64"
GLIBC = {"libc.so.6", "libm.so.6", "libdl.so.2", "libpthread.so.0", "librt.so.1", "ld-linux-x86-64.so.2"}
QUICKSTART = "60% main > parse > read\n30% main > render > draw\n"

PROGRAM = r"""#include <pthread.h>
#include <stdlib.h>
void* volatile kept;
__attribute__((noinline)) void* spin(void* unused) {
  for (volatile long i = 0; i < 300000000; ++i) {}
  kept = malloc(3000000);
  return unused;
}
int main(void) {
  pthread_t thread;
  return pthread_create(&thread, 0, spin, 0) || pthread_join(thread, 0);
}
"""

# It has an Abseil, a libstdc++ and exceptions of its own, and makes us throw ours.
CXX_HOST = r"""#include <absl/container/flat_hash_map.h>
#include <perfhist/perfhist.h>
#include <stdexcept>
#include <string>
extern "C" int agent() try {
  absl::flat_hash_map<std::string, int> codes;
  ph_evlist* evlist;
  codes["new"] = ph_evlist__new(nullptr, &evlist);
  codes["good"] = ph_evlist__read_bytes(evlist, "a;b 1\n", 6, nullptr);
  codes["bad"] = ph_evlist__read(evlist, "/missing", nullptr);
  if (codes["new"] == PH_OK && codes["good"] == PH_OK && codes["bad"] == PH_ERR_IO) throw std::runtime_error("");
  return 1;
} catch (const std::runtime_error&) {
  return 0;
}
"""


def exported(library):
    return {line.split()[2].partition("@")[0] for line in output("nm", "-D", "--defined-only", library).splitlines()}


def entries(report):
    return {entry["keys"]["symbol"]["name"]: entry for entry in json.loads(report)["events"][0]["entries"]}


class Portable(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = temporary_folder(cls)
        [tarball] = BUILD.glob("*.tar.gz")
        with tarfile.open(tarball) as archive:
            archive.extractall(cls.folder / "some where")
        [cls.root] = (cls.folder / "some where").iterdir()
        cls.lib, cls.program = cls.root / "lib", cls.folder / "program"
        (cls.folder / "program.c").write_text(PROGRAM)
        output(OLD_CC, "-O2", "-g", "-pthread", "-o", cls.program, cls.folder / "program.c")

    def old(self, *command, **options):
        """Runs a program with the loader and the libraries of glibc 2.28, and none of the system's."""
        return output(OLD_GLIBC / "ld-2.28.so", "--inhibit-cache", "--library-path", OLD_GLIBC, *command, **options)

    def command(self, *arguments):
        return self.old(self.root / "bin/perfhist", *arguments, cwd=self.folder)

    def flags(self, *options):
        environment = os.environ | {"PKG_CONFIG_PATH": str(self.lib / "pkgconfig")}
        return [*shlex.split(output("pkg-config", *options, "perfhist", env=environment)), f"-Wl,-rpath,{self.lib}"]

    def test_it_needs_only_glibc_and_what_is_beside_it(self):
        beside = {path.name for path in self.lib.iterdir()}
        for binary in [self.root / "bin/perfhist", *self.lib.rglob("*.so*")]:
            needed = set(re.findall(r"NEEDED.*\[(.*)\]", output("readelf", "-d", binary)))
            self.assertLessEqual(needed, GLIBC | beside, binary)
            versions = re.findall(r"GLIBC_2\.(\d+)", output("readelf", "-V", binary))
            self.assertLessEqual(max(map(int, versions)), 28, binary)
        self.assertEqual([name for name in beside if re.search("absl|stdc", name)], [])

    def test_it_exports_only_the_c_abi(self):
        declared = set(re.findall(r"\b(?:ph_\w+(?=;)|PERFHIST_1\.\d)", (ROOT / "capi/perfhist.map").read_text()))
        self.assertEqual(exported(self.lib / "libperfhist.so"), declared)

    @unittest.skipUnless(shutil.which("perf"), "perf is not installed")
    def test_the_command_reads_a_dwarf_recording_with_lines(self):
        output("perf", "record", "-z", "-e", "cpu-clock:u", "--call-graph", "dwarf", "-F", "500",
               "-o", "perf.data", self.program, cwd=self.folder)
        self.assertRegex(self.command("report", "--no-children", "-q", "-g", "none", "-s", "srcline"),
                         r"^ *(9\d|100)\.\d\d% +program\.c:5\b")
        self.assertGreater(entries(self.command("report", "--json"))["start_thread"]["children"]["samples"], 20)
        self.assertIn("$0x11e1a2ff", self.command("annotate", "--asm", "spin"))  # 300,000,000 less one

    def test_the_profilers_profile_a_program(self):
        for name in ("cpu", "heap"):
            # The loader takes no path with a space in this variable.
            (self.folder / name).symlink_to(self.lib)
            self.old(self.program, env={"LD_PRELOAD": f"{self.folder}/{name}/perfhist/{name}.so",
                                        "PERFHIST_OUT": f"{self.folder}/{name}.pb.gz", "PERFHIST_HEAP_INTERVAL": "1"})
        cpu = entries(self.command("report", "--json", "-i", "cpu.pb.gz"))
        self.assertGreater(cpu["spin"]["samples"], 0.9 * sum(entry["samples"] for entry in cpu.values()))
        heap = entries(self.command("report", "--json", "-i", "heap.pb.gz", "-e", "inuse_space"))
        self.assertEqual(heap["spin"]["period"], 3000000)

    def test_the_tests_in_c_pass_on_the_old_glibc(self):
        tests = ROOT / "test/c"
        for name in "contract diff entry_ops other_languages read reader report ring snapshot threads unwind".split():
            with self.subTest(name):
                output(OLD_CC, "-O1", "-g", "-o", self.folder / name, tests / f"{name}_test.c", tests / "fixture.c",
                       tests / "recording.c", *self.flags("--cflags", "--libs"), "-pthread", "-lm", "-ldl",
                       "-Dmallinfo2=mallinfo")
                self.old(self.folder / name, cwd=self.folder)

    def test_a_host_links_either_library_with_cmake_and_no_cxx(self):
        project = self.folder / "project"
        project.mkdir()
        (project / "CMakeLists.txt").write_text(f"""cmake_minimum_required(VERSION 3.13)
            project(host C)
            find_package(perfhist 1.1 REQUIRED)
            foreach(kind IN ITEMS perfhist static)
              add_executable(on_${{kind}} {ROOT}/examples/quickstart.c)
              target_link_libraries(on_${{kind}} perfhist::${{kind}})
            endforeach()""")
        output("cmake", "-S", project, "-B", project, f"-DCMAKE_PREFIX_PATH={self.root}")
        output("cmake", "--build", project)
        self.assertEqual([output(project / f"on_{kind}") for kind in ("perfhist", "static")], [QUICKSTART] * 2)

    def test_a_host_writes_a_page(self):
        folder = temporary_folder(type(self))
        output(OLD_CC, "-O1", "-o", folder / "host", ROOT / "examples/sigprof_report.c",
               *self.flags("--cflags", "--libs"), "-pthread", "-lrt")
        self.old(folder / "host", cwd=folder)
        self.assertRegex((folder / "profile.html").read_text(), r"%<td>\w+<td>host")

    def test_an_agent_with_another_abseil_links_either_library(self):
        abseil = output("pkg-config", "--libs", "absl_flat_hash_map").split()
        static = ["-l:libperfhist.a" if word == "-lperfhist" else word
                  for word in self.flags("--cflags", "--libs", "--static")]
        for flags in (self.flags("--cflags", "--libs"), static):
            agent = self.folder / "agent.so"
            output("c++", "-shared", "-fPIC", "-O2", "-Wl,-z,defs", "-o", agent, "-xc++", "-", "-xnone", *flags,
                   *abseil, input=CXX_HOST)
            output(sys.executable, "-c", f"import ctypes; exit(ctypes.CDLL('{agent}').agent())")

    def test_the_manuals_agent_exports_only_its_own_names(self):
        folder = temporary_folder(type(self))
        (folder / "agent.c").write_text(
            "#include <perfhist/perfhist.h>\nint agent(void) { struct ph_evlist* e; return ph_evlist__new(0, &e); }")
        commands = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/shipping.md").read_text(), re.DOTALL)[1]
        output("bash", "-ec", commands, cwd=folder, env=os.environ | {"PERFHIST": str(self.root)})
        self.assertEqual(exported(folder / "agent.so"), {"agent"})
        output(sys.executable, "-c", "import ctypes; exit(ctypes.CDLL('./agent.so').agent())", cwd=folder)

    def test_the_systems_libelf_can_take_the_place_of_ours(self):
        copy = shutil.copytree(self.root, self.folder / "replaced", symlinks=True)
        shutil.copy(output("cc", "-print-file-name=libelf.so").strip(), copy / "lib/libperfhist_elf.so.1")
        output(self.program, env={"LD_PRELOAD": f"{copy}/lib/perfhist/cpu.so", "PERFHIST_OUT": f"{copy}/out.pb.gz"})
        self.assertIn("spin", entries(self.command("report", "--json", "-i", copy / "out.pb.gz")))

    def test_a_hosts_libdw_keeps_its_own_libelf(self):
        (self.folder / "link").symlink_to(self.lib)
        done = run(sys.executable, "-c", "import ctypes; ctypes.CDLL('libdw.so.1', mode=2)", cwd=self.folder,
                   env=os.environ | {"LD_PRELOAD": f"{self.folder}/link/perfhist/cpu.so", "LD_DEBUG": "bindings"})
        bound = set(re.findall(r"file \S*libdw\S* \[0\] to \S*/(\S+) \[0\]: normal symbol `g?elf_", done.stderr))
        self.assertEqual(bound, {"libelf.so.1"})

    def test_the_wheel_is_for_glibc_2_28_and_writes_a_page(self):
        [wheel] = BUILD.glob("*.whl")
        self.assertIn("-manylinux_2_28_x86_64", wheel.name)
        least = re.search(r'tag: "manylinux_2_(\d+)_', output(TOOLS / "bin/auditwheel", "show", wheel))
        self.assertLessEqual(int(least[1]), 28)
        output(sys.executable, "-m", "venv", self.folder / "venv")
        output(self.folder / "venv/bin/pip", "install", "--no-index", wheel)
        blocks = re.findall(r"^```python\n(.*?)^```", (ROOT / "docs/python.md").read_text(), re.MULTILINE | re.DOTALL)
        [sampler] = (block for block in blocks if "_current_frames" in block)
        (self.folder / "sampler.py").write_text(sampler)
        self.assertIn("%", output(self.folder / "venv/bin/python", "sampler.py", cwd=self.folder))
        self.assertEqual(len(list(self.folder.glob("*.html"))), 1)
