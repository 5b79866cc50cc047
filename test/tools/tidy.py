#!/usr/bin/env python3
"""Runs clang-tidy once on each unit of a build folder, unless the same inputs have passed before.

The inputs are the tool, its configuration, the unit's command, and every file that the unit includes. What has passed
is kept in the user's cache folder, without the checkout's path, so all checkouts share it.
"""
import argparse
import concurrent.futures
import functools
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TIDY, SCANNER = "clang-tidy-19", "clang-scan-deps-19"
ROOT = Path.cwd()
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "perfhist/clang-tidy"
KEPT_SECONDS = 30 * 24 * 3600


def digest(data):
    return hashlib.sha256(data.replace(os.fsencode(ROOT), b".")).hexdigest()


@functools.cache
def fingerprint(path):
    return digest(os.fsencode(path) + b"\0" + Path(path).read_bytes())


def units_of(build):
    """{source: command}. A source that several targets compile is linted as the first does."""
    commands = json.loads((build / "compile_commands.json").read_text())
    return {command["file"]: command for command in reversed(commands)}


def included_files(database):
    """{source: the files that it reads}. One that cannot be preprocessed is missing, and clang-tidy will say why."""
    done = subprocess.run([SCANNER, "-compilation-database", database, "-format=experimental-full"],
                          capture_output=True)
    return {command["input-file"]: sorted(set(map(os.path.normpath, command["file-deps"])))
            for unit in json.loads(done.stdout)["translation-units"] for command in unit["commands"]}


def tool_identity(checks):
    program = Path(shutil.which(TIDY)).stat()
    return [subprocess.check_output([TIDY, "--version"], text=True), program.st_size, program.st_mtime, checks,
            fingerprint(ROOT / ".clang-tidy")]


def lint(source, database, checks, stamp):
    """Only a failing unit prints, and all in one piece."""
    done = subprocess.run([TIDY, "-p", database, "--quiet", f"--config-file={ROOT}/.clang-tidy", f"--checks={checks}",
                           source], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
    if done.returncode:
        print(done.stdout or f"{source}: {TIDY} exited {done.returncode}", flush=True)
    elif stamp:
        stamp.touch()
    return done.returncode == 0


def forget_old_stamps():
    for stamp in PASSED.iterdir():
        if stamp.stat().st_mtime < time.time() - KEPT_SECONDS:
            stamp.unlink(missing_ok=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checks", default="", help="checks to add to those of .clang-tidy")
    parser.add_argument("build", type=Path, help="a folder with compile_commands.json")
    parser.add_argument("sources", nargs="*", help="files that must each be part of a unit")
    options = parser.parse_args()
    units, tool = units_of(options.build), tool_identity(options.checks)
    PASSED.mkdir(parents=True, exist_ok=True)

    with tempfile.TemporaryDirectory() as folder:
        database = Path(folder) / "compile_commands.json"
        database.write_text(json.dumps(list(units.values())))
        files = included_files(database)
        stamps = {source: PASSED / digest(json.dumps([tool, units[source], sorted(map(fingerprint, read))]).encode())
                  for source, read in files.items()}
        unchanged = {source for source, stamp in stamps.items() if stamp.exists()}
        for source in unchanged:
            stamps[source].touch()
        # The largest go first, so that no core waits for one at the end.
        changed = sorted(units.keys() - unchanged, key=lambda source: -len(files.get(source, [])))
        print(f"{len(changed)} of {len(units)} units have changed", flush=True)
        with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            passes = list(pool.map(lambda source: lint(source, folder, options.checks, stamps.get(source)), changed))

    forget_old_stamps()
    reached = set(units).union(*files.values())
    strays = [source for source in options.sources if str(ROOT / source) not in reached]
    for source in strays:
        print(f"{source} is in no target")
    return 0 if all(passes) and not strays else 1


if __name__ == "__main__":
    sys.exit(main())
