"""Drives a headless Chromium through the DevTools protocol, over a pipe."""
import base64
import json
import os
import shutil
import subprocess
import tempfile

CHROMIUM = shutil.which("chromium")
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--remote-debugging-pipe",
         "--disable-ipc-flooding-protection", "--host-resolver-rules=MAP * ~NOTFOUND"]
FLAGS += ["--no-sandbox"] * (os.geteuid() == 0)


class Chromium:
    def __init__(self, width=1200, height=800):
        self.folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        # It reads commands on descriptor 3 and answers on 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", CHROMIUM, *FLAGS,
             f"--user-data-dir={self.folder.name}", "about:blank"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.buffer, self.events, self.last_id, self.session = b"", [], 0, {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Runtime", "Network", "Log":
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.resize(width, height)

    def resize(self, width, height):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def close(self):
        self.process.communicate(timeout=60)  # It ends when its pipe does.
        self.folder.cleanup()

    def receive(self):
        while b"\0" not in self.buffer:
            piece = self.process.stdout.read1()
            if not piece:
                raise RuntimeError("Chromium has ended")
            self.buffer += piece
        message, self.buffer = self.buffer.split(b"\0", 1)
        return json.loads(message)

    def call(self, method, **params):
        self.last_id += 1
        message = {"id": self.last_id, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        while (answer := self.receive()).get("id") != self.last_id:
            self.events.append(answer)
        if "error" in answer:
            raise RuntimeError(f"{method}: {answer['error']}")
        return answer["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, url):
        for address in "about:blank", url:
            self.events = []
            self.call("Page.navigate", url=address)
            while not self.seen("Page.loadEventFired"):
                self.events.append(self.receive())
        self.drawn()

    def evaluate(self, expression):
        result = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        if "exceptionDetails" in result:
            raise RuntimeError(result["exceptionDetails"])
        return result["result"].get("value")

    def drawn(self):
        """Waits for the next frame, and returns the milliseconds since the page began to load."""
        return self.evaluate("""new Promise(done =>
            requestAnimationFrame(() => setTimeout(() => done(performance.now()))))""")

    def box(self, selector):
        return self.evaluate(f"document.querySelector({json.dumps(selector)}).getBoundingClientRect().toJSON()")

    def mouse(self, x, y, clicks=False):
        for kind in ["mouseMoved"] + ["mousePressed", "mouseReleased"] * clicks:
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, clickCount=1,
                      button="left" if clicks else "none")

    def click(self, selector):
        box = self.box(selector)
        self.mouse(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, clicks=True)

    def press(self, *keys):
        for key in keys:
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key, text=key if len(key) == 1 else "")
            self.call("Input.dispatchKeyEvent", type="keyUp", key=key)

    def screenshot(self, path):
        self.drawn()
        with open(path, "wb") as file:
            file.write(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
