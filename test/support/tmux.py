"""A program in a terminal of a tmux server of its own."""
import contextlib
import os
import shlex
import shutil
import signal
import subprocess
import time

TMUX = shutil.which("tmux")
SCROLLBAR = "\u2502\u2592"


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
        # A hang-up in the middle of LeakSanitizer's check can leave the program spinning for ever.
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
