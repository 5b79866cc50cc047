"""An address in a stack is looked up as it is if code was interrupted there, and in the call if it returns there."""
import platform
import struct
import unittest

from harness import CC, PERFHIST, output, temporary_folder
from perf_data import BASIC, CALLCHAIN, CONTEXT_DEFERRED, CONTEXT_KERNEL, CONTEXT_USER, KERNEL, Event, Recording

START = 0x400000
# With no padding, so that the byte before each function is another's.
FUNCTIONS = {"before": ".fill 8, 1, 0x90; ret", "stopped": "nop; ret", "ends_in_call": "call before",
             "after_call": "ret", "ends_in_syscall": "syscall", "after_syscall": "ret",
             "__restore_rt": "mov $15, %rax; syscall", "handler": "nop; nop; ret", "__start_context": "ret"}


@unittest.skipUnless(platform.machine() == "x86_64", "the code is x86-64's")
class Interrupted(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = temporary_folder(cls)
        cls.app = cls.folder / "app"
        source = "".join(f".type {name}, @function\n{name}: {code}\n.size {name}, .-{name}\n"
                         for name, code in FUNCTIONS.items())
        output(CC[0], "-shared", "-nostdlib", "-Wl,--build-id", "-xassembler", "-", "-o", cls.app, input=source)
        cls.at = {name: START + int(value, 16) for value, _, name in map(str.split, output("nm", cls.app).splitlines())}

    def folded(self, path, *flags):
        return output(PERFHIST, "export", "--to", "folded", "-i", path, *flags).rsplit(" ", 1)[0].split(";")[::-1]

    def record(self, kernel="", user="", is_deferred=False):
        """Each frame, leaf first, is `FUNCTION` for its first byte, or `FUNCTION+` for its second."""
        recording = Recording(Event(sample_type=BASIC | CALLCHAIN))
        recording.mmap2(1, START, 0x10000, str(self.app), inode=self.app.stat().st_ino,
                        build_id=output("readelf", "-n", self.app).split("Build ID: ")[1].split()[0])
        for name in "leaf", "k_before", "k_stopped", "k_ends_in_call", "k_after_call", *kernel.replace("+", "").split():
            recording.kernel_symbol(name)
        recording.write_kallsyms(self.folder / "kallsyms")
        at = self.at | {words[2]: int(words[0], 16)
                        for words in map(str.split, (self.folder / "kallsyms").read_text().splitlines())}
        inner, outer = ([at[name.rstrip("+")] + name.count("+") for name in part.split()] for part in (kernel, user))
        chain = [CONTEXT_KERNEL, *inner] * bool(inner)
        chain += [CONTEXT_DEFERRED, 7] if is_deferred else [CONTEXT_USER, *outer] * bool(outer)
        recording.sample((inner + outer)[0], time=1, callchain=chain, **{"mode": KERNEL} if inner else {})
        if is_deferred:
            recording.deferred(7, outer, time=2)
        return recording.write(self.folder / "perf.data")

    def names(self, *frames, **options):
        names = self.folded(self.record(*frames, **options), "--kallsyms", self.folder / "kallsyms")
        return " ".join(name.removesuffix("_[k]") for name in names)

    def test_a_kernel_frame_under_an_interrupt_or_exception_is_exact(self):
        for entry in "asm_sysvec_apic_timer_interrupt", "asm_exc_page_fault", "asm_common_interrupt", "el1h_64_irq":
            self.assertEqual(self.names(f"leaf {entry}+ k_stopped k_after_call"),
                             f"leaf {entry} k_stopped k_ends_in_call")

    def test_no_call_is_in_the_padding_before_a_kernel_function(self):
        self.assertEqual(self.names("leaf __cfi_target+ target"), "leaf __cfi_target target")

    def test_a_breakpoint_is_before_its_address(self):
        self.assertEqual(self.names("leaf asm_exc_int3+ k_stopped"), "leaf asm_exc_int3 k_before")

    def test_the_first_user_frame_is_exact_unless_it_made_a_system_call(self):
        for is_deferred in False, True:
            for entry, given, expected in (("asm_exc_page_fault", "after_syscall", "after_syscall"),
                                           ("entry_SYSCALL_64_after_hwframe", "after_syscall", "ends_in_syscall"),
                                           ("entry_SYSCALL_64_after_hwframe", "stopped", "stopped")):  # As after exec.
                self.assertEqual(self.names(f"leaf {entry}+", f"{given} after_call", is_deferred=is_deferred),
                                 f"leaf {entry} {expected} ends_in_call")

    def test_a_trampoline_is_returned_to_at_its_first_byte(self):
        self.assertEqual(self.names("", "handler+ __restore_rt after_call __start_context"),
                         "handler __restore_rt ends_in_call __start_context")

    def test_our_own_pprof_keeps_them(self):
        stored = self.folder / "stored.pb.gz"
        for flags in [], ["--addresses"]:
            recording = self.record("", "handler+ __restore_rt after_call")
            output(PERFHIST, "export", "--to", "pprof", "-i", recording, "-o", stored, *flags)
            self.assertEqual(self.folded(stored), ["handler", "__restore_rt", "ends_in_call"])

    def test_gperftools_has_the_frame_that_a_signal_stopped(self):
        """The second stack keeps the trampoline from passing for the profiler's own."""
        at, path = self.at, self.folder / "cpu.prof"
        words = [0, 3, 0, 1000, 0, 1, 4, at["handler"] + 1, at["__restore_rt"], at["stopped"], at["after_call"],
                 1, 1, at["stopped"], 0, 1, 0]
        path.write_bytes(struct.pack(f"{len(words)}Q", *words) +
                         f"{START:x}-{START + 0x10000:x} r-xp 00000000 00:00 0 {self.app}\n".encode())
        self.assertIn("ends_in_call;stopped;__restore_rt;handler 1",
                      output(PERFHIST, "export", "--to", "folded", "-i", path))

    def test_perf_script_names_a_last_call_after_the_next_function(self):
        frames = ["ffffffff81000101 leaf+0x1 ([kernel.kallsyms])",
                  "ffffffff81000216 asm_exc_page_fault+0x16 ([kernel.kallsyms])",
                  "ffffffff81000300 k_stopped+0x0 ([kernel.kallsyms])", "1000 handler+0x0 (/app)",
                  "1100 __restore_rt+0x0 (/app)", "1200 stopped+0x0 (/app)", "1300 after_call+0x0 (/app)"]
        path = self.folder / "perf.txt"
        path.write_text("app 1 1.0: 1 cycles:\n" + "".join(f"\t {frame}\n" for frame in frames))
        names = [name.removesuffix("_[k]") for name in self.folded(path)]
        self.assertEqual(names[:6], ["leaf", "asm_exc_page_fault", "k_stopped", "handler", "__restore_rt", "stopped"])
        self.assertNotIn("after_call", names)
