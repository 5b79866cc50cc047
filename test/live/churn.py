"""Runs programs, and changes their files at random moments. usage: churn.py FOLDER BUILDS SEED KEEPS-TIMES"""
import contextlib
import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

NAMES = "alpha", "gamma", "omega"


def install(source, path, copy=shutil.copy):
    os.replace(copy(source, path.with_suffix(".new")), path)


def change(path, build, rng, keeps_times):
    """One thing that a deploy, a build or a careless user does to a program."""
    kind = rng.choice(["swap", "overwrite", "recreate", "copy", "rename", "touch", "delete"])
    copy = rng.choice([shutil.copy, shutil.copy2 if keeps_times else shutil.copy])
    with contextlib.suppress(OSError):  # It may be running, or gone.
        if kind in ("recreate", "delete"):
            path.unlink()
        if kind in ("overwrite", "recreate"):
            copy(build, path)
        elif kind in ("swap", "copy"):
            install(build if kind == "swap" else path, path, copy)
        elif kind == "rename":
            os.replace(path.rename(path.with_suffix(".old")), path)
        elif kind == "touch":
            os.utime(path)


def churn(folder, builds, seed, keeps_times):
    """Runs the programs of `folder`, and changes the busy ones before, while and after they run."""
    rng = random.Random(seed)
    for name in ["calm", "copied"] + [f"busy{number}" for number in range(12) for _ in range(rng.randint(1, 2))]:
        path, is_busy = folder / name, name.startswith("busy")
        if not path.exists():
            shutil.copy(builds / rng.choice(NAMES), path)
        process = subprocess.Popen([path, str(rng.randint(2, 20) if is_busy else 30)], stdout=subprocess.PIPE)
        for wait in process.stdout.readline, process.communicate, lambda: time.sleep(rng.random() / 200):
            wait()
            if is_busy and rng.random() < 0.5:
                change(path, builds / rng.choice(NAMES), rng, keeps_times)


if __name__ == "__main__":
    churn(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]), sys.argv[4] == "1")
