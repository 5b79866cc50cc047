"""Writes synthetic jitdumps."""
import struct
from pathlib import Path


class Jitdump:
    def __init__(self, pid, byte_order="<", flags=0, padding=0):
        self.pid, self.byte_order, self.nr_loads = pid, byte_order, 0
        self.data = self.pack("6IQQ", 0x4A695444, 1, 40, 62, padding, pid, 0, flags)

    def pack(self, layout, *values):
        return struct.pack(self.byte_order + layout, *values)

    def record(self, kind, time, body):
        self.data += self.pack("IIQ", kind, 16 + len(body), time) + body

    def load(self, time, address, name, code=bytes(0x100), lines=()):
        """`lines` are (offset, file, line). Returns the index of the load."""
        if lines:
            self.record(2, time, self.pack("QQ", address, len(lines)) + b"".join(
                self.pack("QII", address + offset, line, 0) + file.encode() + b"\0" for offset, file, line in lines))
        self.nr_loads += 1
        self.record(0, time, self.pack("II4Q", self.pid, self.pid, address, address, len(code), self.nr_loads)
                    + name.encode() + b"\0" + code)
        return self.nr_loads

    def move(self, time, index, old, new, size=0x100):
        self.record(1, time, self.pack("II5Q", self.pid, self.pid, new, old, new, size, index))

    def write(self, folder):
        path = Path(folder) / f"jit-{self.pid}.dump"
        path.write_bytes(self.data)
        return path
