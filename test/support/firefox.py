"""Drives a headless Firefox through Marionette. It has the part of Chromium's interface that needs no input device."""
import json
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
# The system picks Marionette's port. With no names to look up, Firefox stays off the network.
PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True, "network.captive-portal-service.enabled": False,
               "network.connectivity-service.enabled": False, "dom.max_script_run_time": 0,
               "dom.navigation.locationChangeRateLimit.count": 0, "dom.navigation.navigationRateLimit.count": 0}


class Firefox:
    def __init__(self, width=1200, height=800):
        self.folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        profile = Path(self.folder.name)
        (profile / "user.js").write_text("".join(f"user_pref({json.dumps(name)}, {json.dumps(value)});\n"
                                                 for name, value in PREFERENCES.items()))
        self.process = subprocess.Popen(
            ["env", f"HOME={profile}", FIREFOX, "--headless", "--marionette", "--no-remote", "--profile", profile,
             f"--window-size={width},{height}"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        port, deadline = profile / "MarionetteActivePort", time.monotonic() + 120
        while not (port.exists() and port.read_text()):
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.process.kill()
                raise RuntimeError("Firefox did not start")
            time.sleep(0.1)
        with socket.create_connection(("127.0.0.1", int(port.read_text()))) as connection:
            self.stream = connection.makefile("rwb")
        self.receive()
        self.call("WebDriver:NewSession")
        self.call("WebDriver:SetTimeouts", script=600_000)

    def close(self):
        self.call("Marionette:Quit")
        self.stream.close()
        self.process.wait(60)
        self.folder.cleanup()

    def receive(self):
        size = b""
        while (byte := self.stream.read(1)) != b":":
            if not byte:
                raise RuntimeError("Firefox has ended")
            size += byte
        return json.loads(self.stream.read(int(size)))

    def call(self, command, **parameters):
        message = json.dumps([0, 1, command, parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        if error:
            raise RuntimeError(f"{command}: {error}")
        return result

    def open(self, url):
        for address in "about:blank", url:
            self.call("WebDriver:Navigate", url=address)
        self.drawn()

    def evaluate(self, expression):
        return self.call("WebDriver:ExecuteScript", script=f"return {expression}", args=[], sandbox=None)["value"]

    def drawn(self):
        return self.evaluate("""new Promise(done =>
            requestAnimationFrame(() => setTimeout(() => done(performance.now()))))""")
