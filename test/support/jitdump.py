"""Writes synthetic jitdumps."""
import struct
from pathlib import Path


class Jitdump:
    def __init__(self, pid, byte_order="<", flags=0, padding=0, machine=62):
        self.pid, self.byte_order, self.nr_loads = pid, byte_order, 0
        self.data = self.pack("6IQQ", 0x4A695444, 1, 40, machine, padding, pid, 0, flags)

    def pack(self, layout, *values):
        return struct.pack(self.byte_order + layout, *values)

    def record(self, kind, time, body):
        self.data += self.pack("IIQ", kind, 16 + len(body), time) + body

    def load(self, time, address, name, code=bytes(0x100), lines=(), pid=None):
        """`lines` are (offset, file, line). `pid` is that of a forked writer. Returns the index of the load."""
        if lines:
            self.record(2, time, self.pack("QQ", address, len(lines)) + b"".join(
                self.pack("QII", address + offset, line, 0) + file.encode() + b"\0" for offset, file, line in lines))
        self.nr_loads += 1
        self.record(0, time, self.pack("II4Q", pid or self.pid, self.pid, address, address, len(code), self.nr_loads)
                    + name.encode() + b"\0" + code)
        return self.nr_loads

    def unwinding(self, time, frames, header_first=False):
        """`frames` is the `.eh_frame` of the next load."""
        header = b"\x01\x1b\x03\x3b" + self.pack("4i", 16 if header_first else -len(frames) - 4, 1, 0, 0)
        data = header + frames if header_first else frames + header
        self.record(4, time, self.pack("3Q", len(data), len(header), len(data)) + data + bytes(-len(data) % 8))

    def eh_frame(self, distance, *entries):
        """For x86-64, at `distance` past the start of the code. An entry is (offset, size, instructions)."""
        def sized(body):
            return self.pack("I", len(body)) + body

        frames = sized(bytes(4) + b"\1zR\0\1\x78\x10\1\x1b" + b"\x0c\7\x08\x90\1")
        for offset, size, program in entries:
            frames += sized(self.pack("IiIB", len(frames) + 4, offset - distance - len(frames) - 8, size, 0) + program)
        return frames

    def move(self, time, index, old, new, size=0x100):
        self.record(1, time, self.pack("II5Q", self.pid, self.pid, new, old, new, size, index))

    def write(self, folder):
        path = Path(folder) / f"jit-{self.pid}.dump"
        path.write_bytes(self.data)
        return path
