"""The crate's raw layer and version are those of the library."""
import os
import re
import shutil
import sys
import unittest

from harness import CC, ROOT, output, temporary_folder

SYS = ROOT / "capi/rust/src/sys.rs"
# The names are found without the generator's parser, so that one that it has dropped is missed.
HEADER = re.sub(r"/\*.*?\*/", "", (ROOT / "include/perfhist/perfhist.h").read_text(), flags=re.DOTALL)
STRUCTS = {tag: re.findall(r"(\w+)(?:\)\([^;]*)?;", body)
           for tag, body in re.findall(r"struct (\w+) \{(.*?)\}", HEADER, re.DOTALL)}
CONSTANTS = sorted(set(re.findall(r"\bPH_\w+", HEADER)) - {"PH_API"})


def facts():
    """Each number's name, and its expressions in C and in Rust."""
    for name in CONSTANTS:
        yield name, name, name
    for tag, members in STRUCTS.items():
        yield f"size of {tag}", f"sizeof(struct {tag})", f"size_of::<{tag}>()"
        yield f"sz of {tag}", f"sizeof(struct {tag})", f"{tag}::default().sz"
        yield f"alignment of {tag}", f"_Alignof(struct {tag})", f"align_of::<{tag}>()"
        for member in members:
            yield (f"offset of {tag}.{member}", f"offsetof(struct {tag}, {member})",
                   f"{{ let it = {tag}::default(); at(&it.r#{member}) - at(&it) }}")
            yield (f"size of {tag}.{member}", f"sizeof((struct {tag}*)0)->{member}",
                   f"size_of_val(&{tag}::default().r#{member})")


class RawLayer(unittest.TestCase):
    def test_it_is_what_the_generator_prints(self):
        self.assertEqual(SYS.read_text(), output(sys.executable, "-B", ROOT / "capi/generate/rust_sys.py"),
                         "run: capi/generate/rust_sys.py >capi/rust/src/sys.rs")

    def test_it_has_every_exported_function(self):
        exported = re.findall(r"\bph_\w+", (ROOT / "capi/perfhist.map").read_text())
        self.assertCountEqual(re.findall(r"pub fn (\w+)", SYS.read_text()), exported)

    def test_the_version_is_the_projects(self):
        self.assertIn(f'\nversion = "{os.environ["PERFHIST_VERSION"]}"\n', (ROOT / "capi/rust/Cargo.toml").read_text())

    @unittest.skipUnless(shutil.which("rustc"), "rustc is not installed")
    def test_constants_and_layouts_are_the_c_compilers(self):
        folder = temporary_folder(type(self))
        names, in_c, in_rust = zip(*facts())
        output(CC[0], "-I", ROOT / "include", "-xc", "-", "-o", folder / "c", input=f"""
            #include <perfhist/perfhist.h>
            #include <stdio.h>
            long long all[] = {{ {", ".join(in_c)} }};
            int main(void) {{ for (int i = 0; i < {len(names)}; ++i) printf("%lld ", all[i]); }}""")
        output("rustc", "--edition=2021", "-", "-o", folder / "rust", input=f"""
            #[path = "{SYS}"] mod sys;
            use {{std::mem::*, sys::*}};
            fn at<T>(it: &T) -> usize {{ it as *const T as usize }}
            fn main() {{ for it in [{", ".join(f"({it}) as i64" for it in in_rust)}] {{ print!("{{it}} ") }} }}""")
        expected, found = (dict(zip(names, output(folder / program).split())) for program in ("c", "rust"))
        self.assertEqual(found, expected)
        self.assertEqual(found["offset of ph_sample.count"], found["size of ph_sample.sz"])
