"""pprof and gperftools files, as pprof itself reads them."""
import struct

from program_case import ProgramCase, needs
from samples import message


def profile(strings, *fields):
    return message((1, message((1, 1))), (2, message((1, [1]), (2, [40]))), *fields,
                   *((6, text.encode()) for text in ["", "cpu", *strings]))


class LikePprof(ProgramCase):
    @needs("ld.lld")
    def test_a_mapping_of_everything_has_virtual_addresses(self):
        for flags in ["-pie", "-fPIE"], ["-no-pie"]:
            app = self.compile('void grow(void) { __asm__(".skip 4096"); } void other(void) { __asm__(".skip 8192"); }'
                               "int main(void) {}", "-fuse-ld=lld", *flags)
            for limit in 0, 2**64 - 1:
                self.data.write_bytes(profile([str(app)], (3, message((1, 1), (3, limit), (5, 2))),
                                              (4, message((1, 1), (2, 1), (3, self.starts(app)["grow"] + 64)))))
                self.assertEqual(self.paths(), {"grow": 40})

    def test_only_another_writers_system_names_are_demangled(self):
        mangled = "_ZN4shop4Cart5totalEv"
        place = (4, message((1, 1), (4, message((1, 1)))))
        for system_name, comments, flags, name in [(2, [], [], "shop::Cart::total"), (1, [], [], mangled),
                                                   (2, [], ["--no-demangle"], mangled), (2, [(13, 3)], [], mangled)]:
            self.data.write_bytes(profile([mangled, "Written by perfhist"], place, *comments,
                                          (5, message((1, 1), (2, 2), (3, system_name)))))
            self.assertEqual(self.paths(*flags), {name: 40})

    def gperftools(self, stacks, maps=""):
        words = [0, 3, 0, 10000, 0, *(word for stack in stacks for word in (1, len(stack), *stack)), 0, 1, 0]
        self.data.write_bytes(struct.pack(f"<{len(words)}Q", *words) + maps.encode())
        return self.paths("-q", "-e", "samples")

    def test_the_profilers_own_frames_are_dropped(self):
        self.assertEqual(self.gperftools([(0x10, 0x51, 0x61, 0x31), (0x20, 0x51, 0x61, 0x41)]),
                         {"0x30;0x10": 1, "0x40;0x20": 1})
        self.assertEqual(self.gperftools([(0x10, 0x51, 0x31)] * 20 + [(0x10, 0x51, 0x41)] * 11 + [(0x20, 0x71)]),
                         {"0x30;0x10": 20, "0x40;0x10": 11, "0x70;0x20": 1})

    def test_a_true_caller_of_every_sample_stays(self):
        app = self.compile("void work(void) {} int main(void) { work(); }", "-pie", "-fPIE")
        at = self.starts(app)
        maps = f"0-100000 r-xp 0 08:01 {app.stat().st_ino} {app}\n"
        self.assertEqual(self.gperftools([(at["work"], at["main"] + 9)], maps), {"main;work": 1})
