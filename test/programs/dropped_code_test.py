"""Code that the linker has dropped or folded keeps its debug information, which must not cover live code."""
import re
import shutil

from program_case import ProgramCase, needs

# Only lines 1 to 6 are live. `unused` is long enough to reach from address 0 over all of them.
LIVE = """volatile int sink;
static inline __attribute__((always_inline)) void step(int i) { sink += i * i; }
__attribute__((noinline)) void leaf(int n) {
  for (int i = 0; i < n; i++) step(i);
}
int main(int count, char** words) { leaf(60000000 * count); return sink == 1; }
"""
DEAD = """static inline __attribute__((always_inline)) void gone(void) { __asm__ volatile(".skip 24, 0x90"); sink++; }
void unused(void) {
  volatile char room[4000];
""" + "  gone();\n" * 300 + "  room[sink] = 1;\n}\n"
COLLECT = ["-ffunction-sections", "-Wl,--gc-sections"]


class DroppedCode(ProgramCase):
    def sample_all_of(self, app, *functions):
        """A sample at every byte."""
        sizes = {name: (int(start, 16), int(size, 16))
                 for start, size, name in re.findall(r"(\w+) (\w+) [tT] (.*)", self.tool("nm", "-S", app))}
        address, offset = re.search(r"\.text +\w+ +(\w+) +\w+ +(\w+)", self.tool("objdump", "-h", app)).groups()
        shift = int(offset, 16) - int(address, 16)
        self.sample_at(app, *(sizes[name][0] + shift + at for name in functions for at in range(sizes[name][1])))

    def frames(self, source, *flags, functions=("leaf", "main")):
        self.tool(self.compiler, source, "-o", "app", *flags)
        self.sample_all_of(self.folder / "app", *functions)
        return self.paths("--inline", "--lines")

    def assert_as_if_never_written(self, compile_flags, links):
        """The program without the dropped code is the model."""
        for name, text in ("live", LIVE), ("both", LIVE + DEAD):
            (self.folder / "app.c").write_text(text)
            self.tool(self.compiler, "-c", "app.c", "-o", f"{name}.o", "-O1", "-fPIE", COLLECT[0], *compile_flags)
        for link in links:
            with self.subTest(flags=compile_flags, link=link):
                expected = self.frames("live.o", *link)
                self.assertIn("leaf app.c:4;step app.c:2", expected)
                self.assertEqual(self.frames("both.o", COLLECT[1], *link), expected)

    def links(self):
        links = [[f"-fuse-ld={name}"] for name in ("bfd", "gold", "lld") if shutil.which(f"ld.{name}")]
        if shutil.which("ld.lld"):
            links += [["-fuse-ld=lld", f"-Wl,-z,dead-reloc-in-nonalloc=.debug_*={tombstone:#x}"]
                      for tombstone in (2**64 - 1, 2**64 - 2)]
        return links

    @needs("gcc")
    def test_gcc(self):
        self.compiler = "gcc"
        self.assert_as_if_never_written(["-gdwarf-5"], self.links())
        self.assert_as_if_never_written(["-gdwarf-4"], self.links()[:2])

    @needs("clang")
    def test_clang(self):
        self.compiler = "clang"
        self.assert_as_if_never_written(["-gdwarf-5"], self.links()[1:4])

    @needs("gcc")
    def test_code_that_really_starts_at_zero(self):
        self.compiler = "gcc"
        self.assert_as_if_never_written(["-g"], [["-nostdlib", "-static", "-Wl,-Ttext=0,-e,main,--build-id=none"]])

    @needs("gcc", "ld.gold")
    def test_gold_adds_offsets_to_its_tombstone(self):
        self.compiler = "gcc"
        kept = re.sub(r"(?m)^(__attribute__\(\(noinline|int main)", r'__attribute__((section(".text.kept"))) \1', LIVE)
        dead = DEAD.split("\n", maxsplit=1)[0] + "".join(f"\nvoid f{index}(void) {{ gone(); }}" for index in range(90))
        found = []
        for text in kept, kept + dead:
            (self.folder / "app.c").write_text(text)
            found.append(self.frames("app.c", "-g", "-O1", "-fuse-ld=gold", COLLECT[1], "-nostdlib", "-pie", "-emain"))
        self.assertIn("leaf app.c:4;step app.c:2", found[0])
        self.assertEqual(found[1], found[0])

    @needs("gcc", "ld.gold", "ld.lld")
    def test_folded_functions_do_not_mix_their_lines(self):
        self.compiler = "gcc"
        body = "(int n) {\n  sink += n;\n  sink ^= n;\n}\n"
        (self.folder / "app.c").write_text(f"volatile int sink;\nvoid a{body}void b{body}"
                                           "int main(void) { a(1); b(2); }\n")
        for linker in "gold", "lld":
            frames = self.frames("app.c", "-g", *COLLECT, f"-fuse-ld={linker}", "-Wl,--icf=all", functions=["a"])
            self.assertEqual({int(frame.split(":")[1]) for frame in frames}, {2, 3, 4, 5}, linker)

    @needs("gcc")
    def test_rules_in_debug_frame(self):
        declaration, live = LIVE.split("\n", maxsplit=1)
        self.compile(f"{declaration}\n{DEAD}{live}", "-O1", "-g", "-fno-asynchronous-unwind-tables",
                     "-fomit-frame-pointer", *COLLECT, compiler="gcc")
        self.record("--call-graph", "dwarf,8192", "./app")
        self.assertGreater(self.share(self.paths(), ";main;leaf"), 0.9)
