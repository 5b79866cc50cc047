"""Each limit of `perfhist annotate`, just below it and just above."""
import re

from harness import FULL
from limit_case import MIB, LimitCase
from program_case import WORK


class Limits(LimitCase):
    def leaf(self, source):
        """The annotation of `leaf`, whose file holds `source` by the time that it is read."""
        if not self.data.exists():
            app = self.compile(WORK, "-O1", "-g", "-pie", "-fPIE")
            self.sample_at(app, self.instruction(app, "leaf", "imul"))
        (self.folder / "app.c").write_text(source)
        [function] = self.json("annotate", "leaf")["events"][0]["functions"]
        return next(line for line in function["lines"] if line["samples"])

    def test_bytes_of_a_source(self):
        # Empty lines take the most memory.
        for size, text in (16 * MIB, WORK.splitlines()[4]), (16 * MIB + 1, None):
            self.assertEqual(self.leaf(WORK.ljust(size, "\n"))["text"], text)
        self.assertIn("the limit of 16 MiB", self.perfhist("annotate").stderr)

    def test_bytes_of_a_line(self):
        for size in 1024, 1025:
            lines = [f"{line} //".ljust(size, "x") for line in WORK.splitlines()]
            self.assertEqual(self.leaf("\n".join(lines))["text"], lines[4][:1024])

    def test_functions_of_a_page(self):
        for count in 20, 21:
            source = "".join(f'void f{i}(void) {{ __asm__("stc"); }}\n' for i in range(count)) + "int main(void) {}"
            app = self.compile(source, "-pie", "-fPIE")
            self.sample_at(app, *(start for name, start in self.starts(app).items() if re.fullmatch(r"f\d+", name)))
            self.assertEqual(self.output("export", "--to", "html").count(" stc\\n"), 20)

    def annotate_nops(self, size):
        self.tool("as", "-o", "a.o", input=f".type f, @function; f: .skip {size}, 0x90; .size f, {size}\n")
        self.tool("ld", "-shared", "a.o", "-o", "a.so")
        self.sample_at(self.folder / "a.so", self.starts(self.folder / "a.so")["f"] + size - 1)
        done = self.perfhist("annotate", "--asm")
        self.assertEqual(done.returncode, 0, done.stderr)
        return done

    def test_a_function_that_is_too_large(self):
        done = self.annotate_nops(4 * MIB + 1)
        self.assertEqual(("nop" in done.stdout, "the limit of 4 MiB" in done.stderr), (False, True), done.stderr)

    if FULL:  # It takes over a gigabyte, and seconds.
        def test_the_largest_function_of_the_shortest_instructions(self):
            self.gigabytes, self.seconds = 2, 60
            text = self.annotate_nops(4 * MIB).stdout
            self.assertEqual(text.count(" nop\n"), 4 * MIB)
            self.assertRegex(text[-200:], r"100.00% +1 +3fffff +nop")
