"""The code of docs/python.md runs, and a notebook shows the page."""
import html
import re
import sys
import unittest

from chromium import CHROMIUM, Chromium
from harness import ROOT, output, temporary_folder
from package import ENVIRONMENT, evsel_of

BLOCKS = re.findall(r"```python\n(.*?)```\n(?:\n```text\n(.*?)```)?", (ROOT / "docs/python.md").read_text(), re.DOTALL)


class Page(unittest.TestCase):
    def setUp(self):
        self.folder = temporary_folder(type(self))

    def printed(self, code):
        return output(sys.executable, "-B", "-c", code, env=ENVIRONMENT, cwd=self.folder)

    def test_the_sampler_is_short_and_finds_the_hot_function(self):
        self.assertLess(len(BLOCKS[0][0].splitlines()), 30)
        share = re.search(r"([\d.]+)% +differ +difflib.py +\[\.\] find_longest_match", self.printed(BLOCKS[0][0]))
        self.assertGreater(float(share[1]), 50)
        self.assertIn("<td>find_longest_match", (self.folder / "profile.html").read_text())

    def test_every_other_block_prints_what_follows_it(self):
        self.assertGreater(len(BLOCKS), 1)
        for code, expected in BLOCKS[1:]:
            self.assertEqual(self.printed(code), expected)


class Notebook(unittest.TestCase):
    NAME = '"></iframe><b id=leak>&amp;'

    def test_the_page_is_whole_in_a_sandbox_and_text_stays_text(self):
        evlist, _ = evsel_of({"main;" + self.NAME.replace(";", ""): 1})
        frame = r'^<iframe sandbox="allow-scripts" [^<>]*srcdoc="([^"<>]*)"></iframe>$'
        page, = re.findall(frame, evlist._repr_html_())
        self.assertEqual(re.sub("<base [^>]*>", "", html.unescape(page)), str(evlist.report("html")))
        self.assertRegex(evlist.report()._repr_html_(), r"^<pre>[^<>]*leak[^<>]*</pre>$")
        self.assertIsNone(evlist.export()._repr_html_())

    @unittest.skipUnless(CHROMIUM, "chromium is not installed")
    def test_its_scripts_run_there_without_errors(self):
        evlist, evsel = evsel_of({"main;parse": 3})
        evsel.add([self.NAME, "main"])
        # A sandboxed frame can tell its parent what it sees only by a message.
        probe = """<script>const errors = []; onerror = error => errors.push(error); onload = () => setTimeout(() => {
            document.querySelector('#rows tbody tr').click();
            parent.postMessage([errors, document.querySelector('#rows').textContent], '*') }, 100)</script>"""
        cell = evlist._repr_html_().replace(html.escape("<script"), html.escape(probe + "<script"), 1)
        path = temporary_folder(type(self)) / "notebook.html"
        path.write_text("<script>seen = new Promise(done => onmessage = event => done(event.data))</script>" + cell)
        browser = Chromium()
        self.addCleanup(browser.close)
        browser.open(path.as_uri())
        errors, text = browser.evaluate("Promise.race([seen, new Promise(done => setTimeout(done, 20000))])")
        self.assertEqual(errors, [])
        self.assertIn(self.NAME, text)
        self.assertIsNone(browser.evaluate("document.getElementById('leak')"))
