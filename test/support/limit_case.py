"""Runs the command under caps on memory and time, for tests that go up to a stated limit and one past it."""
import struct

from harness import plain_only, run
from program_case import ProgramCase

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30


def zstd_frame(data, size, packed_size=0):
    """`data` and then zeros, `size` bytes in all. A frame that readers pass over fills it up to `packed_size`."""
    frame = b"\x28\xb5\x2f\xfd\x00\x58" + (len(data) << 3).to_bytes(3, "little") + data
    for at in range(len(data), size, 128 * KIB):
        frame += (min(128 * KIB, size - at) << 3 | 2).to_bytes(3, "little") + b"\0"
    frame += b"\1\0\0"
    rest = max(0, packed_size - len(frame) - 8)
    return frame + struct.pack("<II", 0x184d2a50, rest) + bytes(rest)


@plain_only("ASan needs more address space than the cap")
class LimitCase(ProgramCase):
    gigabytes, seconds = 1, 20

    def capped(self, *words):
        caps = f"ulimit -v {self.gigabytes * 10**9 // KIB}; ulimit -t {self.seconds}"
        return ["sh", "-c", f'{caps}; exec "$@" </dev/null', "sh", *words]

    def command_line(self, *words):
        return self.capped(*super().command_line(*words), "--jobs", "1")

    def piped(self, *words):
        """Runs the command with perf.data on a pipe."""
        return self.run_capped("sh", "-c", 'cat perf.data | "$@" -i - --jobs 1', "sh", *super().command_line(*words))

    def run_capped(self, *words):
        return run(*self.capped(*words), cwd=self.folder)
