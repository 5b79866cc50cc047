"""The raw layer is that of the header, and the build gives a wheel that works."""
import ctypes
import os
import re
import shlex
import sys
import tarfile
import unittest
import zipfile

from harness import BUILD, CC, ROOT, output, run, temporary_folder
from package import ENVIRONMENT, perfhist


class Raw(unittest.TestCase):
    def test_it_is_what_the_generator_prints(self):
        self.assertEqual((ROOT / "capi/python/perfhist/_raw.py").read_text(),
                         output(sys.executable, ROOT / "capi/generate/python_raw.py"),
                         "run capi/generate/python_raw.py >capi/python/perfhist/_raw.py")

    def test_the_compiler_agrees_on_every_size_offset_and_constant(self):
        header, raw = (ROOT / "include/perfhist/perfhist.h").read_text(), perfhist._raw
        facts = [f"{name} == {getattr(raw, name)}" for name in re.findall(r"\b(PH_\w+) =", header)]
        for tag in re.findall(r"struct (\w+) \{", header):
            struct = getattr(raw, tag)
            facts.append(f"sizeof(struct {tag}) == {ctypes.sizeof(struct)}")
            for name, _ in struct._fields_:
                facts += [f"offsetof(struct {tag}, {name}) == {getattr(struct, name).offset}",
                          f"sizeof(((struct {tag}*)0)->{name}) == {getattr(struct, name).size}"]
        self.assertGreater(len(facts), 1000)
        output(*CC, "-xc", "-fsyntax-only", "-I", ROOT / "include", "-",
               input=header + "".join(f'_Static_assert({fact}, "");\n' for fact in facts))
        self.assertLessEqual(set(re.findall(r"PH_API [^(]*?(ph_\w+)\(", header)), set(vars(raw)))


class Backend(unittest.TestCase):
    def setUp(self):
        self.folder = temporary_folder(type(self))

    def build(self, kind, **environment):
        return run(sys.executable, "-B", "-c", f"import perfhist_backend as b; print(b.build_{kind}('{self.folder}'))",
                   cwd=ROOT / "capi/python", env=os.environ | environment)

    def test_a_wheel_of_an_installed_library_uses_its_own_copy(self):
        (self.folder / "lib").symlink_to(BUILD / "lib")
        (self.folder / "include").symlink_to(ROOT / "include")
        done = self.build("wheel", PERFHIST_PREFIX=str(self.folder), CC=shlex.join(CC))
        version = os.environ["PERFHIST_VERSION"]
        self.assertRegex(done.stdout, rf"^perfhist-{version}-cp39-abi3-linux_\w+\.whl$", done.stderr)
        with zipfile.ZipFile(self.folder / done.stdout.strip()) as wheel:
            wheel.extractall(site := self.folder / "site")
            self.assertLessEqual({"perfhist/py.typed", "perfhist/_native.pyi"}, set(wheel.namelist()))
            self.assertNotRegex(wheel.read(f"perfhist-{version}.dist-info/METADATA"), b"(?i)licen|Requires-Dist")
        code = "import perfhist; print(perfhist.__version__, open('/proc/self/maps').read())"
        printed = output(sys.executable, "-c", code,
                         env=ENVIRONMENT | {"PYTHONPATH": str(site), "LD_LIBRARY_PATH": str(BUILD / "lib")})
        self.assertEqual(printed.split()[0], version)
        self.assertEqual(set(re.findall(r"\S*libperfhist\.\S*", printed)), {f"{site}/perfhist/libperfhist.so.1"})

    def test_a_missing_tool_or_library_is_named(self):
        self.assertIn("cmake/setup.sh", self.build("wheel", PATH=str(self.folder), PERFHIST_PREFIX="").stderr)
        self.assertIn("has no lib/libperfhist.so.1", self.build("wheel", PERFHIST_PREFIX=str(self.folder)).stderr)

    def test_the_sdist_has_the_library_and_the_backend(self):
        with tarfile.open(self.folder / self.build("sdist").stdout.strip()) as sdist:
            names = {name.partition("/")[2] for name in sdist.getnames()}
        self.assertLessEqual({"PKG-INFO", "pyproject.toml", "capi/python/perfhist_backend.py", "capi/hists.cpp"}, names)
