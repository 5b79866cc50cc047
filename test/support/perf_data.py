"""Writes synthetic perf.data files.

    recording = Recording()
    recording.comm(7, "app")
    recording.sample(recording.kernel_symbol("work"), pid=7, time=10, period=3, mode=KERNEL)
    recording.write(folder / "perf.data")
    recording.write_kallsyms(folder / "kallsyms")

Records go into the file in the order of the calls, whatever their times. Every number is packed by
Recording.pack(), so the byte order is decided in one place.
"""

import struct
from dataclasses import dataclass
from pathlib import Path

# The fields of a sample, as in linux/perf_event.h.
(IP, TID, TIME, ADDR, READ, CALLCHAIN, ID, CPU, PERIOD, STREAM_ID, RAW, BRANCH_STACK, REGS_USER, STACK_USER,
 WEIGHT, DATA_SRC, IDENTIFIER) = (1 << bit for bit in range(17))
BASIC = IP | TID | TIME | PERIOD
SAMPLE_ORDER = (IDENTIFIER, IP, TID, TIME, ADDR, ID, STREAM_ID, CPU, PERIOD, READ, CALLCHAIN, RAW, BRANCH_STACK,
                REGS_USER, STACK_USER, WEIGHT, DATA_SRC)
TRAILER_ORDER = (TID, TIME, ID, STREAM_ID, CPU, IDENTIFIER)

KERNEL, USER, HYPERVISOR, GUEST_KERNEL, GUEST_USER = range(1, 6)
MISC_EXEC = MISC_ALREADY_RUNNING = 1 << 13
MISC_MMAP_BUILD_ID = 1 << 14
MISC_BUILD_ID_SIZE = 1 << 15
CONTEXT_HV, CONTEXT_KERNEL, CONTEXT_USER, CONTEXT_GUEST = (2**64 - n for n in (32, 128, 512, 2048))
CONTEXT_DEFERRED = 2**64 - 640

RECORD_MMAP, RECORD_LOST, RECORD_COMM, RECORD_EXIT = 1, 2, 3, 4
RECORD_FORK, RECORD_SAMPLE, RECORD_MMAP2, RECORD_LOST_SAMPLES = 7, 9, 10, 13
RECORD_DEFERRED, RECORD_FINISHED_ROUND, RECORD_AUXTRACE, RECORD_TIME_CONV = 22, 68, 71, 79
RECORD_SWITCH, RECORD_SWITCH_CPU_WIDE, RECORD_TRACING_DATA = 14, 15, 66
RECORD_KSYMBOL, RECORD_ATTR, RECORD_FEATURE, RECORD_COMPRESSED, RECORD_COMPRESSED2 = 17, 64, 80, 81, 83
FEATURE_TRACING_DATA, FEATURE_BUILD_ID, FEATURE_EVENT_DESC, FEATURE_GROUP_DESC = 1, 2, 12, 17

HEADER_SIZE = 104
ATTR_FREQUENCY, ATTR_SAMPLE_ID_ALL, ATTR_USE_CLOCKID, ATTR_SWITCH_RECORDS = 1 << 10, 1 << 18, 1 << 25, 1 << 26
CLOCK_MONOTONIC = 1
KERNEL_START, KERNEL_SIZE, KERNEL_SYMBOL_SIZE = 0xffffffff81000000, 0x1000000, 0x100


@dataclass
class Event:
    """An attr and its ids. If a name is empty, the recording has no event descriptions."""

    name: str = "cpu-clock"
    sample_type: int = BASIC
    ids: tuple[int, ...] = ()
    type: int = 1
    config: int = 0
    period: int = 1
    flags: int = ATTR_SAMPLE_ID_ALL
    attr_size: int = 128
    read_format: int = 0
    user_registers: int = 0
    clock: int = None
    stack_size: int = 0
    branch_type: int = 0


def padded(text, alignment=8):
    data = text.encode() if isinstance(text, str) else text
    return data + bytes(alignment - len(data) % alignment)


class Recording:
    """Methods that add a record also take `time`, `cpu`, `event` (the first by default) and `id`."""

    def __init__(self, *events, byte_order="<"):
        self.byte_order = byte_order
        self.events = list(events) or [Event()]
        self.records = []
        self.build_ids = []
        self.features = {}
        self.kernel_symbols = {}

    def pack(self, layout, *values):
        return struct.pack(self.byte_order + layout, *values)

    def bit_fields(self, flags):
        """A word of one-bit fields, which a big-endian compiler lays out from the top."""
        return flags if self.byte_order == "<" else int(f"{flags:064b}"[::-1], 2)

    # Records

    def record(self, kind, body=b"", misc=0):
        self.records.append(self.pack("IHH", kind, misc, 8 + len(body)) + body)

    def sample(self, ip, pid=1, tid=None, period=1, mode=USER, callchain=(), raw=bytes(4), event=None,
               words=None, **where):
        """`callchain` is leaf first, markers included. `words` gives any other field as its 64-bit words.
        Fields that the event lacks are left out."""
        event = event or self.events[0]
        fields = self._identity(event, pid, tid, **where) | {
            IP: self.pack("Q", ip),
            PERIOD: self.pack("Q", period),
            CALLCHAIN: self.pack(f"Q{len(callchain)}Q", len(callchain), *callchain),
            RAW: self.pack("I", len(raw)) + raw,
        } | {field: self.pack(f"{len(values)}Q", *values) for field, values in (words or {}).items()}
        body = b"".join(fields.get(field, bytes(8)) for field in SAMPLE_ORDER if event.sample_type & field)
        self.record(RECORD_SAMPLE, body, mode)

    def comm(self, pid, name, tid=None, exec=False, **where):
        body = self.pack("ii", pid, pid if tid is None else tid) + padded(name)
        self._side_record(RECORD_COMM, body, MISC_EXEC if exec else 0, pid, tid, **where)

    def fork(self, pid, parent, tid=None, misc=0, **where):
        """A new thread has `pid` equal to `parent`, and a `tid` of its own."""
        self._task(RECORD_FORK, pid, parent, tid, misc, **where)

    def exit(self, pid, tid=None, **where):
        self._task(RECORD_EXIT, pid, pid, tid, 0, **where)

    def mmap(self, pid, start, size, path, offset=0, mode=USER, **where):
        body = self.pack("iiQQQ", pid, pid, start, size, offset) + padded(path)
        self._side_record(RECORD_MMAP, body, mode, pid, None, **where)

    def mmap2(self, pid, start, size, path, offset=0, mode=USER, inode=1, build_id=None, device=(8, 1),
              generation=0, **where):
        """`build_id` is in hex, and takes the place of device and inode."""
        if build_id is None:
            file = self.pack("IIQQ", *device, inode, generation)
        else:
            file = self.pack("B3x20s", len(build_id) // 2, bytes.fromhex(build_id))
            mode |= MISC_MMAP_BUILD_ID
        read_execute, private = 5, 2
        body = self.pack("iiQQQ", pid, pid, start, size, offset) + file
        body += self.pack("II", read_execute, private) + padded(path)
        self._side_record(RECORD_MMAP2, body, mode, pid, None, **where)

    def deferred(self, cookie, frames, pid=1, tid=None, **where):
        body = self.pack(f"QQ{len(frames)}Q", cookie, len(frames), *frames)
        self._side_record(RECORD_DEFERRED, body, USER, pid, tid, **where)

    def switch(self, how, pid=1, tid=None, cpu_wide=False, **where):
        """`how` is "in", "blocked" or "preempted"."""
        misc = {"in": 0, "blocked": 1 << 13, "preempted": 3 << 13}[how]
        kind, body = (RECORD_SWITCH_CPU_WIDE, bytes(8)) if cpu_wide else (RECORD_SWITCH, b"")
        self._side_record(kind, body, misc, pid, tid, **where)

    def tracepoints(self, *descriptions):
        """Each is the text of a tracepoint's format file."""
        data = b"\x17\x08Dtracing0.6\0" + self.pack("BBI", self.byte_order == ">", 8, 4096)
        data += b"header_page\0" + bytes(8) + b"header_event\0" + bytes(8) + self.pack("II", 0, 1) + b"system\0"
        data += self.pack("I", len(descriptions))
        data += b"".join(self.pack("Q", len(text)) + text.encode() for text in descriptions)
        self.features[FEATURE_TRACING_DATA] = padded(data + bytes(8))

    def text_feature(self, number, text):
        self.features[number] = self.pack("I", 64) + padded(text, 64)

    def lost_samples(self, count, **where):
        self._side_record(RECORD_LOST_SAMPLES, self.pack("Q", count), 0, 0, None, **where)

    def lost(self, count, **where):
        self._side_record(RECORD_LOST, self.pack("QQ", 0, count), 0, 0, None, **where)

    def ksymbol(self, start, size, name, **where):
        self._side_record(RECORD_KSYMBOL, self.pack("QIHH", start, size, 1, 0) + padded(name), KERNEL, 0, None, **where)

    def group(self, name, leader, size):
        text = padded(name, 64)
        self.features[FEATURE_GROUP_DESC] = self.pack("II", 1, len(text)) + text + self.pack("II", leader, size)

    def compress(self, kind, piece_size):
        """Packs all records so far into one zstd frame of raw blocks, which is never ended, as perf's is not."""
        data, self.records = b"".join(self.records), []
        for at in range(0, len(data), piece_size):
            piece = data[at:at + piece_size]
            block = (b"" if at else b"\x28\xb5\x2f\xfd\x00\x58") + (len(piece) << 3).to_bytes(3, "little") + piece
            if kind == RECORD_COMPRESSED2:
                block = self.pack("Q", len(block)) + block + b"\xff" * (-len(block) % 8)
            self.record(kind, block)

    def round(self):
        self.record(RECORD_FINISHED_ROUND)

    def _task(self, kind, pid, parent, tid, misc, **where):
        body = self.pack("iiiiQ", pid, parent, pid if tid is None else tid, parent, where.get("time", 0))
        self._side_record(kind, body, misc, pid, tid, **where)

    def _side_record(self, kind, body, misc, pid, tid, event=None, **where):
        event = event or self.events[0]
        if event.flags & ATTR_SAMPLE_ID_ALL:
            fields = self._identity(event, pid, tid, **where)
            body += b"".join(fields[field] for field in TRAILER_ORDER if event.sample_type & field)
        self.record(kind, body, misc)

    def _identity(self, event, pid, tid, time=0, cpu=0, id=None):
        if id is None:
            id = event.ids[0] if event.ids else 0
        return dict.fromkeys((ID, STREAM_ID, IDENTIFIER), self.pack("Q", id)) | {
            TID: self.pack("ii", pid, pid if tid is None else tid),
            TIME: self.pack("Q", time),
            CPU: self.pack("II", cpu, 0),
        }

    # Symbols

    def kernel_symbol(self, name):
        """An address in the kernel function `name`. The first call maps the kernel."""
        if not self.kernel_symbols:
            self.mmap(-1, KERNEL_START, KERNEL_SIZE, "[kernel.kallsyms]_text", KERNEL_START, KERNEL, id=0)
        start = KERNEL_START + KERNEL_SYMBOL_SIZE * (len(self.kernel_symbols) + 1)
        return self.kernel_symbols.setdefault(name, start) + 0x10

    def kernel_stack(self, stack, **fields):
        """A sample with the stack "outer;inner" of kernel functions."""
        chain = [self.kernel_symbol(name) for name in reversed(stack.split(";"))]
        self.sample(chain[0], mode=KERNEL, callchain=[CONTEXT_KERNEL, *chain], **fields)

    def write_kallsyms(self, path, shift=0):
        """A file for --kallsyms. `shift` moves every symbol, as another boot would."""
        symbols = {"_text": KERNEL_START, **self.kernel_symbols}
        symbols["_etext"] = KERNEL_START + KERNEL_SYMBOL_SIZE * len(symbols)
        Path(path).write_text("".join(f"{start + shift:016x} T {name}\n" for name, start in symbols.items()))
        return path

    def build_id(self, path, build_id, mode=USER):
        """Lists a file in the build-id feature. `build_id` is in hex."""
        body = self.pack("i20sB3x", -1, bytes.fromhex(build_id), len(build_id) // 2) + padded(path, 64)
        self.build_ids.append(self.pack("IHH", 0, mode | MISC_BUILD_ID_SIZE, 8 + len(body)) + body)

    # Layout

    def write(self, path):
        Path(path).write_bytes(self.file_layout())
        return path

    def file_layout(self):
        """The header, ids, attrs, records, the feature table and the features, in that order."""
        ids = attrs = b""
        for event in self.events:
            attrs += self._attr(event) + self.pack("QQ", HEADER_SIZE + len(ids), 8 * len(event.ids))
            ids += self._ids(event)
        data = b"".join(self.records)
        attrs_offset = HEADER_SIZE + len(ids)
        data_offset = attrs_offset + len(attrs)
        features = sorted(self._features().items())
        table = payloads = b""
        for _, payload in features:
            offset = data_offset + len(data) + 16 * len(features) + len(payloads)
            table += self.pack("QQ", offset, len(payload))
            payloads += payload
        bits = sum(1 << bit for bit, _ in features)
        header = self.pack("Q", int.from_bytes(b"PERFILE2", "little"))
        header += self.pack("8Q", HEADER_SIZE, len(attrs) // len(self.events), attrs_offset, len(attrs),
                            data_offset, len(data), 0, 0)
        header += self.pack("4Q", *(bits >> shift & (2**64 - 1) for shift in range(0, 256, 64)))
        return header + ids + attrs + data + table + payloads

    def pipe_layout(self):
        records, self.records = self.records, []
        for event in self.events:
            self.record(RECORD_ATTR, self._attr(event) + self._ids(event))
        for number, payload in sorted(self._features().items()):
            if number == FEATURE_TRACING_DATA:
                self.record(RECORD_TRACING_DATA, self.pack("II", len(payload), 0))
                self.records.append(payload)
            else:
                self.record(RECORD_FEATURE, self.pack("Q", number) + payload)
        header, self.records = self.records, records
        return self.pack("QQ", int.from_bytes(b"PERFILE2", "little"), 16) + b"".join(header + records)

    def _attr(self, event):
        flags = event.flags | (ATTR_USE_CLOCKID if event.clock is not None else 0)
        attr = self.pack("IIQQQQQ24xQQIi", event.type, event.attr_size, event.config, event.period, event.sample_type,
                         event.read_format, self.bit_fields(flags), event.branch_type, event.user_registers,
                         event.stack_size, event.clock or 0)
        attr = attr[:event.attr_size]
        return attr.ljust(event.attr_size, b"\0")

    def _ids(self, event):
        return self.pack(f"{len(event.ids)}Q", *event.ids)

    def _features(self):
        features = {}
        if self.build_ids:
            features[FEATURE_BUILD_ID] = b"".join(self.build_ids)
        if all(event.name for event in self.events):
            descriptions = self.pack("II", len(self.events), self.events[0].attr_size)
            for event in self.events:
                name = padded(event.name, 64)
                descriptions += self._attr(event) + self.pack("II", len(event.ids), len(name))
                descriptions += name + self._ids(event)
            features[FEATURE_EVENT_DESC] = descriptions
        return features | self.features
