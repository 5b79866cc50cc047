"""A small profile of each format, written from the formats' descriptions. `samples.py FOLDER` saves them as seeds."""
import gzip
import json
import random
import struct
import sys
from pathlib import Path

import perf_data as perf
from scheduled import Allocations, Scheduled
from jitdump import Jitdump

FOLDED = "main;parse (json);lire_é 30\nmain;eval 60\nmain 10\n"
SCRIPT = """\
Web Content 2    12/13    [001]  5.000001:         30 cycles:u:
\t            1040 lire_é+0x4 (inlined)
\t            1040 parse(int, char)+0x10 (/opt/my app (deleted))
\t            2010 main+0x10 (/opt/my app (deleted))

Web Content 2    12/13    [000]  6.500000:         70 cycles:u:
\tffffffff81000010 [unknown] ([kernel.kallsyms])
\t            2020 main+0x20 (/opt/my app (deleted))

              dd    14/14    [000]  7.000000:          5 page-faults:      7f0000001234 copy+0x4 (/usr/lib/libc.so.6)
"""
DEFERRED = """\
app    41  120.500000:     250 cpu-clock:
\tffffffff81001010 vfs_write+0x10 ([kernel.kallsyms])
\t       b00000001 (cookie) ([unknown])

app    42  120.500010:     100 cpu-clock:
\tffffffff81002010 vfs_read+0x10 ([kernel.kallsyms])
\t       b00000001 (cookie) ([unknown])

app    41  120.500020: DEFERRED CALLCHAIN [cookie: b00000001]
\t    55d0c0001139 save+0x9 (/srv/app)
\t    55d0c0001200 main+0x20 (/srv/app)
"""
KALLSYMS = "ffffffff81000000 T _text\nffffffff81000100 t work\nffffffffc0001010 t play\t[snd_hda]\n"
JIT_MAP = "1000 20 JS:*spin app.js:1\n0x1020 0x10 lire_é\n"


def varint(number):
    number &= 2**64 - 1
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(*fields):
    """Each is (number, value): bytes, a list to pack, or an integer."""
    encoded = b""
    for number, value in fields:
        if isinstance(value, list):
            value = b"".join(map(varint, value))
        encoded += (varint(number << 3) + varint(value) if isinstance(value, int)
                    else varint(number << 3 | 2) + varint(len(value)) + value)
    return encoded


def pprof(path="/none/app", address=0x5010):
    """objects and bytes (the default): 3 and 300 in leaf, inlined into main; -1 and -100 at a bare address."""
    strings = ["", "objects", "count", "bytes", "leaf", "main", "a.c", path, "route", "/home", "size"]
    return message(
        (1, message((1, 3), (2, 3))), (1, message((1, 1), (2, 2))),
        (2, message((1, [7]), (2, [300, 3]), (3, message((1, 8), (2, 9))), (3, message((1, 10), (3, 100))))),
        (2, message((1, 2**40), (1, 7), (2, -100), (2, -1))),
        (3, message((1, 1), (2, 0x5000), (3, 0x90000), (4, 0), (5, 7))),
        (4, message((1, 7), (2, 1), (3, 0x5100), (4, message((1, 1), (2, 11))), (4, message((1, 2), (2, 22))))),
        (4, message((1, 2**40), (2, 1), (3, address))),
        (5, message((1, 1), (2, 4), (4, 6))), (5, message((1, 2), (2, 5), (4, 6))),
        *((6, text.encode()) for text in strings), (14, 3))


def otlp(samples=None, profiles=None):
    """cpu: 10 and 20 in leaf under main at two times, in a span; 70 in main. The resource is the process 7."""
    def times(*numbers):
        return struct.pack(f"<{len(numbers)}Q", *numbers)

    strings = ["", "cpu", "nanoseconds", "leaf", "main", "/none/app", "thread.name", "profile.frame.type",
               "process.executable.build_id.gnu", "samples", "count"]
    tables = {
        1: [message((1, 0x1000), (2, 0x2000), (4, 5), (5, [3]))],
        2: [message((1, 1), (2, 0x1000 + 16 * number), (3, message((1, number))), (4, [2])) for number in (1, 2)],
        3: [message((1, 3)), message((1, 4))],
        4: [message((1, b"\1" * 16), (2, b"\2" * 8))],
        5: [text.encode() for text in strings[1:]],
        6: [message((1, key), (2, message((1, text)))) for key, text in ((6, b"worker"), (7, b"native"), (8, b"ab12"))],
        7: [message((1, [1, 2])), message((1, [2]))]}
    samples = samples or [message((1, 1), (2, [1]), (3, 1), (4, [10, 20]), (5, times(10**9, 3 * 10**9))),
                          message((1, 2), (4, [70]), (5, times(2 * 10**9)))]
    profiles = profiles or [message((1, message((1, 1), (2, 2))), *((2, sample) for sample in samples))]
    resource = message((1, message((1, b"process.pid"), (2, message((3, 7))))))
    dictionary = message(*((table, item) for table, items in tables.items() for item in [b"", *items]))
    scope = message(*((2, profile) for profile in profiles))
    return message((1, message((1, resource), (2, scope))), (2, dictionary))


def cpuprofile(**changes):
    """Of 1,000 microseconds, 100 are in main, 700 in two samples of parse under it, and 200 in a nameless function."""
    def node(number, name, line, *children):
        frame = {"functionName": name, "url": "file:///srv/app.js", "lineNumber": line, "columnNumber": 0}
        return {"id": number, "callFrame": frame, "hitCount": number - 1, "children": children}

    nodes = [node(1, "(root)", -1, 2), node(2, "main", 0, 3, 4), node(3, "parse_é", 4), node(4, "", 8)]
    return json.dumps({"nodes": nodes, "startTime": 5000, "endTime": 6200, "samples": [2, 3, 4, 3],
                       "timeDeltas": [100, 300, 200, 400]} | changes, indent=1, ensure_ascii=False)


def simpleperf(feature):
    """3 samples in drawFrame and 1 in layout, whose names are in the feature 132, or in the older 128."""
    path, base, elf = b"/data/app/libui.so", 0x7100000000, 2
    symbols = (0x2000, 0x80, b"drawFrame"), (0x2080, 0x40, b"layout")
    if feature == 132:
        entry = message((1, path), (2, elf), (3, 0x2000), (6, message((1, 0x1000))),
                        *((4, message(*enumerate(symbol, 1))) for symbol in symbols))
    else:
        entry = path + struct.pack("<xIQI", elf, 0x2000, len(symbols))
        entry += b"".join(struct.pack("<QI", start, size) + name + b"\0" for start, size, name in symbols)
        entry += struct.pack("<Q", 0x1000)
    made = perf.Recording(perf.Event(""))
    made.mmap2(7, base + 0x1000, 0x1000, path, offset=0x1000)
    for time, offset in enumerate((0x1010, 0x1020, 0x1030, 0x1090), 1):
        made.sample(base + offset, pid=7, time=time)
    made.features[feature] = struct.pack("<I", len(entry)) + entry
    made.features[129] = b"simpleperf_version\x001\0event_type_info\0cpu-clock,1,0\0"
    return made


def gperftools(layout="<Q"):
    """10 ms a sample: 3 at 0x1010 under the call before 0x1101, and 1 at 0x1020."""
    words = [0, 3, 0, 10000, 0, 3, 2, 0x1010, 0x1101, 1, 1, 0x1020, 0, 1, 0]
    return (struct.pack(layout[0] + layout[1] * len(words), *words)
            + b"build=/none\n00001000-00002000 r-xp 00000200 08:01 7   $build/my app\n")


def recording(byte_order="<"):
    """Two events in a group, with a callchain, a module and a BPF program."""
    fields = perf.BASIC | perf.CALLCHAIN | perf.IDENTIFIER
    events = [perf.Event("cycles", fields, ids=(1,)), perf.Event("misses", fields, ids=(2,), attr_size=128)]
    made = perf.Recording(*events, byte_order=byte_order)
    made.group("{anon_group}", 0, 2)
    made.comm(1, "app")
    made.kernel_stack("main;work", period=60, time=10)
    made.kernel_stack("main", period=4, time=11, event=events[1])
    made.mmap(-1, 0xffffffffc0500000, 0x2000, "/lib/modules/1/snd-hda.ko.zst", mode=perf.KERNEL)
    made.ksymbol(0xffffffffc0600000, 0x100, "bpf_prog_12_filter", time=12)
    made.round()
    made.fork(2, 1, time=13)
    made.sample(0xffffffffc0500020, pid=2, mode=perf.KERNEL, period=30, time=14)
    made.sample(0xffffffffc0600010, pid=2, mode=perf.KERNEL, period=10, time=15)
    return made


def rich_recording():
    """Counters, branches, a user stack and a memory access."""
    fields = (perf.BASIC | perf.ADDR | perf.READ | perf.CALLCHAIN | perf.BRANCH_STACK | perf.REGS_USER
              | perf.STACK_USER | perf.WEIGHT | perf.DATA_SRC)
    made = perf.Recording(perf.Event("loads", fields, ids=(1,), read_format=12, user_registers=0x1c0))
    made.mmap2(1, 0x1000, 0x1000, "/none/app")
    l1_hit, no_snoop, tlb_miss = 0xa << 5, 2 << 19, 0x14 << 26
    for time, weight in (10, 30), (11, 30), (12, 40):
        made.sample(0x1010, time=time, words={
            perf.ADDR: [0x1848], perf.READ: [1, 7 * time, 1], perf.WEIGHT: [weight],
            perf.BRANCH_STACK: [2, 0x1020, 0x1010, 0x52, 0x1020, 0x1010, 0x61],
            perf.REGS_USER: [2, 0x7010, 0x7000, 0x1010], perf.STACK_USER: [32, 0x1101, 0, 0x7018, 0x1201, 32],
            perf.DATA_SRC: [l1_hit | no_snoop | tlb_miss]})
    return made


def waits():
    made = Scheduled()
    made.fork(1, 1, tid=2, time=1)
    made.play([("running", "main;work", 2), ("blocked", "main;nap", 3), ("preempted", "main;work", 1)])
    made.lost(1, time=2 * 10**10)
    made.exit(1, time=3 * 10**10)
    return made


def allocations():
    made = Allocations()
    made.allocate("main;work", 64, flags=13)
    return made


def jitdump(byte_order):
    dump = Jitdump(7, byte_order)
    dump.move(2, dump.load(1, 0x1000, "first", bytes(32), [(64, "a.js", 1), (80, "a.js", 2)]), 0x1000, 0x2000)
    dump.unwinding(3, dump.eh_frame(8, (0, 4, bytes.fromhex("410e10 8602 0a 41 0d06 090301 41 0b c6")),
                                    (4, 4, bytes.fromhex("0f03 770806 1003027600 160c0209ff 140d01"))))
    dump.load(3, 0x1000, "second", bytes(8))
    return dump.data


def go_table():
    """One function of 64 bytes, whose second half is inlined. Its tree lies in the table itself."""
    names, units, files = b"main.f\0main.g\0\0\0", struct.pack("<I", 0), b"a.go\0\0\0\0"
    values = bytes([0, 2, 64, 0, 0, 32, 2, 32, 0, 0, 0, 0])
    offsets = [88 + len(b"".join((names, units, files, values)[:count])) for count in range(5)]
    record = struct.pack("<10I3xB7I", 0, 0, 0, 0, 1, 1, 1, 3, 0, 1, 4, 0, 0, 4, 0, 0, 0, 72)
    return (struct.pack("<I2xBB8Q4I", 0xfffffff1, 1, 8, 1, 1, 0, *offsets, 0, 7, 4, 1) + names + units + files + values
            + struct.pack("<4I", 0, 16, 64, 0) + record)


def eh_frame():
    return struct.pack("<II", 16, 0) + b"\1zR\0\1\x78\x10\1\x1b\0\0\0" + struct.pack("<IIiII", 16, 24, -0x101c, 64, 0)


def line_table(offset):
    """Of DWARF 5, with one folder, and two files that have checksums. `offset` is "I", or "Q" for 64-bit DWARF."""
    path, folder, time, size, md5 = range(1, 6)
    data4, string, block, udata, data16, line_strp = 0x06, 0x08, 0x09, 0x0f, 0x1e, 0x1f
    rest = bytes([1, 1, 1, 251, 14, 13, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1, 1, path, string, 1]) + b"/src\0"
    rest += bytes([5, path, line_strp, folder, udata, time, block, size, data4, md5, data16, 2])
    for number in 1, 2:
        rest += struct.pack(f"<{offset}BBBI", 4 * number, 0, 1, 7, 100) + bytes([number] * 16)
    unit = struct.pack(f"<HBB{offset}", 5, 8, 0, len(rest)) + rest
    unit += b"\0\x09\2" + struct.pack("<Q", 0x1000) + b"\x13\x4b\4\0\3\x7f\2\x08\1\0\1\1"
    return b"\xff" * 4 * (offset == "Q") + struct.pack("<" + offset, len(unit)) + unit


def debug_info(offset):
    """The sections of a unit with one function and one inlined call, apart by `|||`."""
    abbreviations = (b"\1\x11\1\x10\x17\x55\x17\0\0" + b"\2\x2e\1\3\x0e\x11\1\x12\x06\0\0"
                     + b"\3\x1d\0\x31\x13\x55\x17\0\0\0")
    unit = struct.pack("<HBBI" "BII" "BIQI" "BII" "BB", 5, 1, 8, 0, 1, 0, 16, 2, 4, 0x1000, 32, 3, 21, 16, 0, 0)
    others = b"a.c\0main\0b.c\0\0\0\0" + struct.pack("<BQBB", 7, 0x1000, 16, 0)
    return b"|||".join((struct.pack("<I", len(unit)) + unit, abbreviations, line_table(offset), others))


def seeds():
    """{parser: [bytes]}"""
    recordings = [recording(), recording(">"), rich_recording(), recording(), rich_recording(), waits(), allocations()]
    recordings[3].compress(perf.RECORD_COMPRESSED, 100)
    recordings[4].compress(perf.RECORD_COMPRESSED2, 100)
    return {
        "perf_file": [made.file_layout() for made in recordings + [simpleperf(128), simpleperf(132)]],
        "perf_pipe": [made.pipe_layout() for made in recordings],
        "pprof": [pprof(), gzip.compress(pprof())],
        "otlp": [otlp(), (struct.pack(">I", len(otlp())) + otlp()) * 2],
        "trace_events": [b'[{"ph":"B","name":"a","ts":1,"tid":1},{"ph":"X","ts":2.5,"dur":3,"tid":1,"args":{"n":1}},'
                         b'{"ph":"E","ts":9,"tid":1},{"ph":"X","name":"a","ts":10,"dur":1,"pid":1,"id":"x"},'],
        "cpuprofile": [cpuprofile().encode(), cpuprofile(samples=[], timeDeltas=[]).encode()],
        "gperftools": [gperftools(), gperftools(">I")],
        "folded": [FOLDED.encode(), b"# comment\r\n0x12;a_[k] -5\r\n", b"a_[j];b 1.5\nc 2e-3\n"],
        "stack_text": [b"@a[b, \n  [inlined] f+1@a.c:2\n, \n\t12 g+3 (/x)\n]: 5\n@a[]: 1\n",
                       b"  f [m]\n  --\n  0x12\n  - app (7)\n    3\n", b"  app\n  m`f+0x1\n    4\n",
                       b"@[\n" + b"ab" * 20 + b" 0x12\n0x7f00\n]: 7\n"],
        "heap_text": [b"heap_v2/64\n@ 0x11 0x21\n t*: 2: 9 [3: 70]\nMAPPED_LIBRARIES:\n10-20 r-xp 0 8:1 7 /a\n",
                      b"heap profile: 1: 5 [1: 5] @ heap/20\n1: 5 [1: 5] @ 0x47\n#\t0x46\tf+0x1\ta.go:7\n"],
        "perf_script": [SCRIPT.encode(), b"\t 12 f\n  a.c:3\n\n\t 13 g (x)\n", b"a 1 sched:switch: pid=2\n",
                        b"  a 1 U  1.0: e:   7f 1e |OP N/A|BLK  N/A     55bdda5ee6b3 f (/a) ilen: 3 4K\n|7 code\n",
                        DEFERRED.encode()],
        "abi": [random.Random(seed).randbytes(1500) for seed in range(12)],
        "symbol_lists": [KALLSYMS.encode(), JIT_MAP.encode()],
        "jitdump": [jitdump("<"), jitdump(">")],
        "go_table": [go_table()],
        "eh_frame": [eh_frame()],
        "debug_info": [debug_info("I"), debug_info("Q")],
        "names": [b"camlDemo__work$2b_1", b"La/B;f([ILa/C;)V", b"_Z1fI" + b"P" * 1100 + b"iEvv"],
    }


if __name__ == "__main__":
    for parser, inputs in seeds().items():
        folder = Path(sys.argv[1]) / parser
        folder.mkdir(parents=True, exist_ok=True)
        for number, data in enumerate(inputs):
            (folder / f"seed{number}").write_bytes(data)
