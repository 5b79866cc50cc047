"""A program in a terminal of a tmux server of its own."""
import contextlib
import os
import shlex
import shutil
import signal
import subprocess
import time
from pathlib import Path

TMUX = shutil.which("tmux")
SCROLLBAR = "\u2502\u2592"


def is_running(group):
    """Whether a process of the group has yet to exit. A zombie may wait long for its parent."""
    for path in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            state, _, its_group = (path / "stat").read_bytes().rpartition(b")")[2].split()[:3]
            if int(its_group) == group and state != b"Z":
                return True
    return False


class Terminal:
    """After the program, its shell prints the exit code and whether the terminal's settings are as they were."""

    def __init__(self, folder, command, width=100, height=24, **environment):
        self.socket = folder / f"tmux{time.monotonic_ns()}"
        script = (f'trap : INT QUIT; before=$(stty -g); {shlex.join(map(str, command))}; echo "exit $?"; '
                  '[ "$(stty -g)" = "$before" ] && echo restored; sleep 600')
        settings = [f"-e{name}={value}" for name, value in environment.items()]
        self.tmux("new-session", "-d", "-c", folder, "-x", width, "-y", height, *settings, "sh", "-c", script)

    def tmux(self, *words):
        environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
        return subprocess.run([TMUX, "-u", "-f", "/dev/null", "-S", self.socket, *map(str, words)], check=True,
                              env=environment | {"LC_ALL": "C.UTF-8"}, capture_output=True, encoding="utf-8").stdout

    def close(self):
        group = self.value("pane_pid")
        self.tmux("kill-server")
        # A hang-up in the middle of LeakSanitizer's check can leave the program spinning for ever. It first
        # gets time to exit, since a kill while it writes its coverage counts would damage them.
        deadline = time.monotonic() + 5
        while is_running(group) and time.monotonic() < deadline:
            time.sleep(0.01)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(group, signal.SIGKILL)

    def press(self, *keys):
        for key in keys:
            self.tmux("send-keys", key)
            time.sleep(0.1 * (key == "Escape"))  # Or it would start a sequence.

    def value(self, name):
        return int(self.tmux("display-message", "-p", f"#{{{name}}}"))

    def lines(self):
        """With one blank between words, and no scrollbar."""
        return [" ".join(line.rstrip(SCROLLBAR).split()) for line in self.tmux("capture-pane", "-p").splitlines()]

    def wait(self, condition):
        """Returns the lines, once they satisfy `condition` or one of them contains it."""
        deadline = time.monotonic() + 30
        while time.monotonic() < deadline:
            lines = self.lines()
            if condition(lines) if callable(condition) else any(condition in line for line in lines):
                return lines
            time.sleep(0.02)
        raise AssertionError(f"the screen never showed {condition}:\n" + "\n".join(lines))
