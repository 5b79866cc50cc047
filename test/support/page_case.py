"""Reads and works the HTML page in headless Chromium."""
import json
import unittest

from chromium import CHROMIUM, Chromium
from command_case import CommandCase

ROW = 18  # The height of a frame.


def folded(stacks):
    return "".join(f"{stack} {period}\n" for stack, period in stacks.items())


@unittest.skipUnless(CHROMIUM, "chromium is not installed")
class PageCase(CommandCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = Chromium()
        cls.addClassCleanup(cls.browser.close)

    def tearDown(self):
        self.browser.drawn()
        requests = {seen["request"]["url"].split("#")[0] for seen in self.browser.seen("Network.requestWillBeSent")}
        self.assertEqual(requests - {"data:,"}, {self.url})
        errors = [seen for seen in self.browser.seen("Log.entryAdded") if seen["entry"]["level"] == "error"]
        self.assertEqual(self.browser.seen("Runtime.exceptionThrown") + errors, [])

    def save(self, name, stacks):
        (self.folder / name).write_text(folded(stacks))
        return name

    def open(self, fragment=""):
        self.url = (self.folder / "page.html").as_uri()
        self.browser.open(self.url + fragment)

    def export(self, *flags):
        self.output("export", "--to", "html", "-o", "page.html", *flags)
        self.open()

    def text(self, selector):
        return self.browser.evaluate(f"document.querySelector({json.dumps(selector)}).innerText")

    def table(self, selector="#rows"):
        return self.browser.evaluate(f"""[...document.querySelectorAll('{selector} tbody tr')]
            .map(row => [...row.cells].map(cell => cell.firstChild?.textContent.trim() ?? ''))""")

    def rests(self, selector="#rows"):
        """The first figure and the label of each row that ends a table."""
        return self.browser.evaluate(f"""[...document.querySelectorAll('{selector} tfoot tr')]
            .map(row => [row.cells[0].firstChild.textContent, row.querySelector('.name').textContent])""")

    def pick(self, name):
        self.browser.evaluate(f"""[...document.querySelectorAll('#rows tbody .name')]
            .find(cell => cell.textContent == {json.dumps(name)}).click()""")

    def search(self, text):
        self.browser.press("/", *text, "Escape")
        return self.text("#matched")

    def focused(self):
        return self.browser.evaluate("document.activeElement.querySelector('.name')?.textContent")

    def choose(self, selector, label):
        self.browser.evaluate(f"""{{ const select = document.querySelector('{selector}');
            select.selectedIndex = [...select.options].findIndex(option => option.text == {json.dumps(label)});
            select.dispatchEvent(new Event('change')); }}""")

    def frame_at(self, fraction, depth, clicks=False):
        """The tooltip's lines, or None where there is no frame."""
        box = self.browser.box("canvas")
        self.browser.mouse(box["x"] + fraction * box["width"], box["y"] + (depth + 0.5) * ROW, clicks)
        self.browser.drawn()
        return self.browser.evaluate("""{ const tip = document.querySelector('#tooltip');
            tip.hidden ? null : [...tip.children].map(line => line.textContent) }""")

    def pixel(self, fraction, depth):
        return self.browser.evaluate(f"""{{ const canvas = document.querySelector('canvas');
            [...canvas.getContext('2d').getImageData({fraction} * canvas.width, {depth * ROW + 1}, 1, 1).data] }}""")

    def reported(self, *flags):
        """What `report` prints, in the page's columns."""
        rows = [row.split() for row in self.rows("-n", "-s", "sym", *flags)]
        return sorted([own, total, count, name] for total, own, count, _, name in rows)
