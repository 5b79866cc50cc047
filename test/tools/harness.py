"""What the Python tests share. `harness.py MODULE` runs one, in the environment of python_test.cmake."""
import os
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["PERFHIST_BUILD"])
PERFHIST = BUILD / "bin/perfhist"
CC = shlex.split(os.environ["PERFHIST_CC"])
CXX = shlex.split(os.environ["PERFHIST_CXX"])
FULL = "PERFHIST_FULL" in os.environ  # Set by test/run.sh --full.
SANITIZED = any(word.startswith("-fsanitize") for word in CC)
SKIPPED = 77


def plain_only(reason):
    """Marks a test that cannot run under sanitizers."""
    return unittest.skipIf(SANITIZED, f"{reason}; `test/run.sh --full plain` runs it")


def loading_environment():
    """The environment of a program that was built without sanitizers, and loads the library."""
    if not SANITIZED:
        return dict(os.environ)
    runtime = output(CC[0], "-print-file-name=libasan.so").strip()
    return os.environ | {"LD_PRELOAD": runtime, "ASAN_OPTIONS": "detect_leaks=0"}


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, errors="replace", **options)


def output(*command, **options):
    """The standard output of a command that must succeed."""
    done = run(*command, **options)
    if done.returncode:
        raise AssertionError(f"{shlex.join(map(str, command))} exited {done.returncode}:\n"
                             f"{done.stdout}{done.stderr}")
    return done.stdout


def temporary_folder(test_class):
    folder = tempfile.TemporaryDirectory()
    test_class.addClassCleanup(folder.cleanup)
    return Path(folder.name)


if __name__ == "__main__":
    result = unittest.main(module=None, verbosity=2, exit=False).result
    if not result.wasSuccessful():
        sys.exit(1)
    sys.exit(SKIPPED if result.skipped else 0 if result.testsRun else "no test ran")
