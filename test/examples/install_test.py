"""A host's build finds an installed tree that was moved, the .deb's files, or the sources."""
import ctypes
import gzip
import os
import re
import shlex
import shutil
import sys
import unittest
from pathlib import Path

from embedders_test import HEADER_ONLY_OUTPUT, QUICKSTART_OUTPUT
from harness import BUILD, CC, FULL, ROOT, SANITIZED, output, plain_only, temporary_folder

CMAKE = os.environ["CMAKE"]
QUICKSTART = ROOT / "examples/quickstart.c"
PAGE_WRITER = ROOT / "examples/sigprof_report.c"
CONFIGURE = [CMAKE, "-G", "Ninja", "-DCMAKE_BUILD_TYPE=Release"]


def build_host(folder, source, *options):
    output(*CONFIGURE, "-S", source, "-B", folder, *options)
    output(CMAKE, "--build", folder)
    return folder


def write_host(folder, languages, lines, target, program=QUICKSTART):
    folder.mkdir()
    (folder / "CMakeLists.txt").write_text(f"""cmake_minimum_required(VERSION 3.21)
        project(host {languages})
        {lines}
        add_executable(host {program})
        target_link_libraries(host PRIVATE {target})\n""")
    return folder


def pkg_config(prefix, *flags):
    environment = os.environ | {"PKG_CONFIG_LIBDIR": str(next(prefix.rglob("perfhist.pc")).parent)}
    return shlex.split(output("pkg-config", "--cflags", "--libs", *flags, "perfhist", env=environment))


class MovedInstall(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = temporary_folder(cls)
        output(CMAKE, "--install", BUILD, "--prefix", cls.folder / "first")
        cls.prefix = (cls.folder / "first").rename(cls.folder / "moved")
        cls.library = next(cls.prefix.rglob("libperfhist.so"))
        cls.options = (f"-DCMAKE_PREFIX_PATH={cls.prefix}", "-DCMAKE_BUILD_TYPE=",
                       f"-DCMAKE_EXE_LINKER_FLAGS={shlex.join(CC[1:])}")

    def test_the_command_runs_and_needs_no_other_file_of_ours(self):
        command = self.prefix / "bin/perfhist"
        self.assertIn(os.environ["PERFHIST_VERSION"], output(command, "--version"))
        self.assertNotIn("perfhist", output("ldd", command))

    def test_each_c_example_builds_from_pkg_config_alone(self):
        for source in (ROOT / "examples").glob("*.c"):
            output(*CC, source, *pkg_config(self.prefix), "-o", self.folder / source.stem)
        environment = os.environ | {"LD_LIBRARY_PATH": str(self.library.parent)}
        self.assertEqual(output(self.folder / "quickstart", env=environment), QUICKSTART_OUTPUT)

    def test_the_static_library_links_from_pkg_config(self):
        flags = [flag.replace("-lperfhist", "-l:libperfhist.a") for flag in pkg_config(self.prefix, "--static")]
        output(*CC, QUICKSTART, *flags, "-o", self.folder / "static")
        self.assertEqual(output(self.folder / "static"), QUICKSTART_OUTPUT)
        output(*CC, "-shared", "-fPIC", "-Dmain=run", ROOT / "examples/sigprof_report.c", *flags, "-Wl,-z,text",
               *["-Wl,-z,defs"] * (not SANITIZED), "-o", self.folder / "static.so")

    def test_completion_offers_commands_and_their_flags(self):
        def offered(*words):
            script = 'source "$1"; COMP_WORDS=("${@:2}") COMP_CWORD=$(($# - 2)); _perfhist "$2"; echo "${COMPREPLY[*]}"'
            return output("bash", "-c", script, "bash", next(self.prefix.rglob("completions/perfhist")),
                          self.prefix / "bin/perfhist", *words).split()

        self.assertEqual(offered("rep"), ["report"])
        self.assertEqual(offered("diff", "--str"), ["--stream"])
        self.assertEqual(offered("report", "--inp"), ["--input"])

    def test_find_package(self):
        for languages, target in ("C", "perfhist"), ("C CXX", "static"):
            source = write_host(self.folder / f"{target}-host", languages,
                                f"find_package(perfhist REQUIRED COMPONENTS {target})", f"perfhist::{target}")
            self.assertEqual(output(build_host(source / "build", source, *self.options) / "host"), QUICKSTART_OUTPUT)

    def test_the_compiled_core_is_installed(self):
        host = build_host(self.folder / "cpp", ROOT / "examples/cpp", *self.options)
        self.assertIn("-11.25 cycles", output(host / "emulator"))


@plain_only("a sanitized tree makes no package")
class OtherWays(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = temporary_folder(cls)

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "this is not Debian")
    def test_the_deb_has_the_command_its_manual_and_what_a_c_program_needs(self):
        output(Path(CMAKE).with_name("cpack"), "-B", self.folder, cwd=BUILD)
        [package] = self.folder.glob("*.deb")
        root = self.folder / "root"
        output("dpkg-deb", "--extract", package, root)
        self.assertIn("libelf1", output("dpkg-deb", "--field", package, "Depends"))
        self.assertIn(r"\-\-percent\-limit", (root / "usr/share/man/man1/perfhist.1").read_text())
        self.assertIn("perfhist", output(root / "usr/bin/perfhist", "--version"))
        output(*CC, QUICKSTART, *pkg_config(root), f"-Wl,-rpath,{root}/usr/lib", "-o", self.folder / "quickstart")
        self.assertEqual(output(self.folder / "quickstart"), QUICKSTART_OUTPUT)
        output(*CC, PAGE_WRITER, *pkg_config(root), f"-Wl,-rpath,{root}/usr/lib", "-o", self.folder / "page_writer")
        self.assert_writes_a_page(self.folder / "page_writer")

    def assert_writes_a_page(self, host):
        output(host, cwd=host.parent)
        self.assertRegex((host.parent / "profile.html").read_text(), r"%<td>\w+<td>" + host.name)

    def fetching_host(self, name, program):
        origin = self.folder / f"{name}-origin"
        shutil.copytree(ROOT, origin, ignore=shutil.ignore_patterns("build*", ".git", "node_modules", "docs"))
        shutil.copytree(ROOT / "lib", origin / "lib", dirs_exist_ok=True)
        for words in ["init", "-q", "-b", "main"], ["add", "-f", "."], ["commit", "-qm", "Sources"]:
            output("git", "-c", "user.name=test", "-c", "user.email=test", *words, cwd=origin)
        return write_host(self.folder / name, "C", f"""include(FetchContent)
            FetchContent_Declare(perfhist GIT_REPOSITORY file://{origin} GIT_TAG main)
            FetchContent_MakeAvailable(perfhist)
            enable_testing()""", "perfhist::perfhist", program)

    def check_fetched_page(self):
        source = self.fetching_host("paging", PAGE_WRITER)
        self.assert_writes_a_page(build_host(source / "build", source, "-DCMAKE_BUILD_TYPE=") / "host")

    def check_core_alone(self):
        core = build_host(self.folder / "core", ROOT, "-DPERFHIST_CORE_ONLY=ON",
                          "-DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON")
        output(CMAKE, "--install", core, "--prefix", core / "prefix")
        host = build_host(core / "host", ROOT / "examples/header_only", f"-DCMAKE_PREFIX_PATH={core}/prefix")
        self.assertEqual(output(host / "header_only"), HEADER_ONLY_OUTPUT)

    def check_plugin(self):
        source = self.folder / "plugin"
        (source / "abseil/absl/hash").mkdir(parents=True)
        (source / "abseil/absl/hash/hash.h").write_text(
            '#pragma once\n#include_next <absl/hash/hash.h>\n'
            '[[gnu::used]] static const char kWhose[] = "the host\'s Abseil";\n')
        libraries = output("pkg-config", "--libs", "absl_hash").strip()
        (source / "CMakeLists.txt").write_text(f"""cmake_minimum_required(VERSION 3.21)
            project(host C CXX)
            foreach(part cleanup hash span strings)
              add_library(own_${{part}} INTERFACE)
              add_library(absl::${{part}} ALIAS own_${{part}})
            endforeach()
            target_include_directories(own_hash SYSTEM INTERFACE abseil)
            target_link_libraries(own_hash INTERFACE {libraries})
            add_subdirectory({ROOT} perfhist EXCLUDE_FROM_ALL)
            add_library(plugin SHARED {QUICKSTART})
            target_compile_definitions(plugin PRIVATE main=run)
            target_link_libraries(plugin PRIVATE perfhist::static)
            target_link_options(plugin PRIVATE LINKER:-z,defs LINKER:--as-needed)\n""")
        build = build_host(source / "build", source, "-DPERFHIST_ELF=OFF", "-DCMAKE_BUILD_TYPE=",
                           "-DCMAKE_DISABLE_FIND_PACKAGE_absl=ON", "-DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON")
        plugin = build / "libplugin.so"
        self.assertEqual(output(sys.executable, "-c", f"import ctypes; ctypes.CDLL('{plugin}').run()"),
                         QUICKSTART_OUTPUT)
        needed = re.findall(r"NEEDED +lib([a-z]+)", output("objdump", "-p", plugin))
        self.assertLessEqual(set(needed), {"absl", "pcre", "stdc", "m", "gcc", "c"})
        self.assertTrue(b"the host's Abseil" in plugin.read_bytes())
        self.assertFalse(b"<script" in next(build.rglob("libperfhist.a")).read_bytes())

    def check_minimal_build(self):
        source = self.fetching_host("minimal", QUICKSTART)
        build = build_host(source / "build", source, "-DPERFHIST_MINIMAL=ON", "-DCMAKE_BUILD_TYPE=",
                           "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
        self.assertEqual(output(build / "host"), QUICKSTART_OUTPUT)
        self.assertRegex((build / "compile_commands.json").read_text(), r'"\S+ +-I\S+ +-o CMakeFiles/host')
        self.assertNotRegex((build / "CMakeCache.txt").read_text(), r"BUILD_TESTING|\nCPACK|BUILD_TYPE:STRING=\w")
        self.assertIn("Total Tests: 0", output(Path(CMAKE).with_name("ctest"), "-N", cwd=build))
        output(CMAKE, "--install", build, "--prefix", source / "prefix")
        self.assertFalse((source / "prefix").exists())

        library = next(build.rglob("libperfhist.so"))
        needed = re.findall(r"NEEDED +lib([a-z]+)", output("objdump", "-p", library))
        self.assertLessEqual(set(needed), {"absl", "pcre", "elf", "z", "stdc", "m", "gcc", "c"})
        exports = [re.findall(r" (ph_\w+)", output("nm", "-D", "--defined-only", file))
                   for file in (library, BUILD / "lib/libperfhist.so")]
        self.assertEqual(*exports)
        minimal = ctypes.CDLL(library)
        evlist, packed, unsupported = ctypes.c_void_p(), gzip.compress(b"main 1"), -3
        minimal.ph_evlist__new(None, ctypes.byref(evlist))
        self.assertEqual(minimal.ph_evlist__read_bytes(evlist, packed, ctypes.c_size_t(len(packed)), None), unsupported)

    if FULL:  # Each builds the library once more.
        test_the_core_installs_by_itself_and_looks_only_for_abseil_and_pcre2 = check_core_alone
        test_a_shared_object_takes_the_archive_with_its_own_abseil_and_no_libelf = check_plugin
        test_a_host_that_fetches_the_sources_writes_a_page = check_fetched_page
        test_a_minimal_build_comes_through_fetch_content_and_leaves_the_host_alone = check_minimal_build
