"""The HTML page in headless Chromium: its size, the time to its first picture, and the time of a zoom."""
import importlib
import sys
import tempfile
from pathlib import Path

from measure import Bench, Table, output, summary

ZOOM = """new Promise(done => {
  const canvas = document.querySelector("canvas"), box = canvas.getBoundingClientRect(), start = performance.now();
  canvas.dispatchEvent(new MouseEvent("click", {clientX: box.x + 20, clientY: box.y + 18 * %d + 9}));
  requestAnimationFrame(() => setTimeout(() => done(location.hash.includes("zoom") && performance.now() - start)));
})"""


def run(bench: Bench) -> None:
    table = Table("The page of `service.data`", "Measure", "Result", "At most")
    browser = importlib.import_module("chromium").Chromium(1280, 800)
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder) / "page.html"
        output(bench.perfhist, "export", "-q", "--to", "html", "-i", bench.recording("service.data"), "-o", page)
        loads, zooms = [], []
        for _ in range(bench.runs):
            browser.open(page.as_uri())
            loads.append(browser.drawn())
            zooms += [browser.evaluate(ZOOM % depth) for depth in (10, 6, 8)]
        if not all(zooms):
            sys.exit("a click did not zoom")
        table.row("Size, MB", f"{page.stat().st_size / 1e6:.1f}", "5")
    browser.close()
    table.row("Until it is drawn, ms", summary(loads, 0), "1000")
    table.row("A zoom, ms", summary(zooms, 0), "100")
