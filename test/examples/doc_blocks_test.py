"""Each C or C++ block of the documentation is part of the header or of a built example, or compiles by itself."""
import re
import sys
import unittest

from harness import CC, CXX, ROOT, output, run

BLOCK = re.compile(r"^ *```(c|cpp|c\+\+) *\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
COMPILERS = {"c": [*CC, "-xc", "-std=c99"], "cpp": [*CXX, "-xc++", "-std=c++20"]}


def unindented(code):
    return "\n" + "".join(line.strip() + "\n" for line in code.splitlines())


EXAMPLES = [unindented(path.read_text()) for path in (ROOT / "examples").rglob("*")
            if path.suffix in (".c", ".cpp") and "node_modules" not in path.parts]
HEADER = (ROOT / "include/perfhist/perfhist.h").read_text()


def fault(language, code):
    """What the compiler has against a block, or the empty string."""
    if code.strip() in HEADER or any(unindented(code) in example for example in EXAMPLES):
        return ""
    done = run(*COMPILERS[language.replace("+", "p")], "-fsyntax-only", "-Wall", "-Werror",
               "-Wno-unused-function", "-I", ROOT / "include", "-", input=code)
    return done.stderr if done.returncode else ""


class DocBlocks(unittest.TestCase):
    def test_every_block_is_checked_by_a_compiler(self):
        nr_blocks = 0
        for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]:
            text = page.read_text()
            for block in BLOCK.finditer(text):
                nr_blocks += 1
                with self.subTest(page=page.name, line=text.count("\n", 0, block.start()) + 1):
                    complaint = fault(*block.groups())
                    self.assertFalse(complaint, f"is in no example, and does not compile:\n{complaint}")
        self.assertGreater(nr_blocks, 0)

    def test_an_excerpt_passes_only_while_it_is_verbatim(self):
        self.assertEqual(fault("c", "check(ph_evlist__new(NULL, &evlist));\n"), "")
        self.assertNotEqual(fault("c", "check(ph_evlist__new(&evlist));\n"), "")

    def test_the_c_reference_is_that_of_the_header(self):
        reference = (ROOT / "docs/c-api.md").read_text()
        self.assertEqual(reference, output(sys.executable, ROOT / "docs/make_c_api.py"))
        for function in re.findall(r"PH_API [^(]*?(ph_\w+)\(", HEADER):
            self.assertIn(f"### `{function}`", reference)

    def test_every_link_leads_somewhere(self):
        for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
            for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text()):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page.name}: {path}")
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else []
                anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
                self.assertIn(anchor, ["", *anchors], page.name)
