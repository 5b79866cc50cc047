"""Runs the command in $PERFHIST on synthetic recordings."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from perf_data import BASIC, CALLCHAIN, CPU, Event, Recording

PERFHIST = os.environ["PERFHIST"]


def recording_of(stacks, comm="app"):
    """One sample for each item of {"outer;inner": period}, all of process 1."""
    recording = Recording(Event(sample_type=BASIC | CALLCHAIN | CPU))
    recording.comm(1, comm)
    for stack, period in stacks.items():
        recording.kernel_stack(stack, period=period, time=10)
    return recording


def recording_by_command(commands, samples):
    """`commands` name the processes, from 1. Each sample is a pid, a stack, a period and perhaps a second."""
    recording = Recording(Event(sample_type=BASIC | CALLCHAIN))
    for pid, name in enumerate(commands, 1):
        recording.comm(pid, name)
    for pid, stack, period, *second in samples:
        recording.kernel_stack(stack, pid=pid, period=period, time=10 + sum(second) * 10**9)
    return recording


class CommandCase(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.data = self.folder / "perf.data"
        self.symbol_flags = []

    def use(self, recording):
        recording.write(self.data)
        self.symbol_flags = ["--kallsyms", recording.write_kallsyms(self.folder / "kallsyms")]

    def command_line(self, *words):
        return [PERFHIST, *words, *self.symbol_flags]

    def perfhist(self, *words, stdout=subprocess.PIPE):
        return subprocess.run(self.command_line(*words), cwd=self.folder, stdout=stdout,
                              stderr=subprocess.PIPE, encoding="utf-8", check=False)

    def output(self, *words):
        done = self.perfhist(*words)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def json(self, *words):
        return json.loads(self.output(*words, "--json"))

    def lines(self, *words):
        """The output's lines, without blanks at their ends or empty lines at its end."""
        return [line.rstrip() for line in self.output(*words).rstrip().split("\n")]

    def rows(self, *flags):
        """A report's rows, with one blank between words."""
        return [" ".join(line.split()) for line in self.lines("report", "-q", "-g", "none", *flags)]

    def assert_fails(self, code, cause, *words):
        done = self.perfhist(*words)
        self.assertEqual((done.returncode, done.stdout), (code, ""), done.stderr)
        self.assertIn(cause, done.stderr)
