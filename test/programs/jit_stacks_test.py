"""DWARF stacks through code whose unwind rules are in a jitdump. $PERFHIST_PYTHON names a Python of 3.13 or later."""
import os
import re
from pathlib import Path

import perf_data as perf
from harness import run
from jitdump import Jitdump
from program_case import ProgramCase, needs

PYTHON = os.environ.get("PERFHIST_PYTHON", "python3.13")
CODE, STACK = 0x7f0000000000, 0x7ffc00000000
INNER, MIDDLE, OUTER = CODE, CODE + 0x100, CODE + 0x200
OUTERMOST = b"\x07\x10"


class Records(ProgramCase):
    def unwound(self, *entries, header_first=False, machine=62, moved=0):
        """The path of a sample at byte 16 of `inner`, which has 32 bytes. Its frame has 24, and rbx points at it."""
        dump = Jitdump(1, machine=machine)
        for address, name, rules in (INNER, "inner", entries), (MIDDLE, "middle", [(0, 32, b"")]), (
                OUTER, "outer", [(0, 32, OUTERMOST)]):
            dump.unwinding(2, dump.eh_frame(32 + 20 * header_first, *rules), header_first)
            dump.load(2, address, name, bytes(32))
        if moved:
            dump.move(3, 1, INNER, INNER + moved, 32)
        fields = perf.BASIC | perf.CALLCHAIN | perf.REGS_USER | perf.STACK_USER
        recording = perf.Recording(perf.Event(sample_type=fields, user_registers=0x1c2, clock=perf.CLOCK_MONOTONIC))
        recording.mmap2(1, CODE, 0x10000, "//anon", time=1)
        recording.mmap2(1, CODE + 0x10000, 0x1000, str(dump.write(self.folder)), inode=0, time=1)
        address = INNER + moved + 16
        recording.sample(address, time=4, words={perf.REGS_USER: [2, STACK, 0, STACK, address],
                                                 perf.STACK_USER: [32, STACK + 24, 0, MIDDLE + 5, OUTER + 5, 32]})
        recording.write(self.data)
        return " ".join(self.paths())

    def test_each_layout(self):
        entries = (0, 8, OUTERMOST), (8, 24, b"\x48\x0e\x18\x41\x0e\x08")
        for options in {}, {"header_first": True}, {"machine": 0}, {"moved": 0x400}:
            self.assertEqual((self.unwound(*entries, **options), self.warnings()), ("outer;middle;inner", ""), options)

    def test_each_way_to_state_a_rule(self):
        for program in ("0210 0e18 030100 0e08", "0c0318", "12077d", "0e18 0d03", "137d", "0e18 0a 0e40 0b",
                        "0e18 9003 d0", "0e18 9003 111001", "0f03 770006", "0e18 1010 02 7710",
                        "0e18 1610 04 09f8 22 06"):
            self.assertEqual(self.unwound((0, 32, bytes.fromhex(program))), "outer;middle;inner", program)

    def test_damaged_rules_give_no_callers(self):
        for program in "0e18 0b", "0e18 3f", "0c6318", "0f7f77", "0e18" + "0a" * 99, "0e18" + "00" * 70000:
            self.assertEqual(self.unwound((0, 32, bytes.fromhex(program))), "inner", program[:20])
            self.assertIn("1 of 1 stacks end in code with no unwind rules", self.warnings())


class Runtimes(ProgramCase):
    @needs(PYTHON)
    def test_python_keeps_its_callers(self):
        found = run(PYTHON, "-c", "import sys; print(sys.executable)", env=os.environ | {"PYENV_VERSION": "3.13"})
        if found.returncode:
            self.skipTest(f"{PYTHON} does not run")
        (self.folder / "app.py").write_text("import os\nopen('pid', 'w').write(str(os.getpid()))\n"
                                            "def inner():\n    for i in range(2000000): i * i\n"
                                            "def outer(): inner()\nouter()\n")
        self.record("-k", "mono", "-F", "500", "--call-graph", "dwarf,16384", found.stdout.strip(), "-X", "perf_jit",
                    "app.py")
        self.addCleanup(Path(f"/tmp/jit-{(self.folder / 'pid').read_text()}.dump").unlink)
        paths = {path: period for path, period in self.paths().items() if re.search("py::inner", path)}
        self.assertGreater(self.share(paths, r"Py_BytesMain;.*;py::<module>.*;py::outer.*;py::inner"), 0.9)
