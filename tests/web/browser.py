"""Headless Chromium, and a network between it and the stand that can fail."""

import contextlib
import os
import select
import shutil
import socket
import threading

from live import wait_for
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

# Loopback is a secure context, which a tablet's page is not. No other name is looked up.
HOSTS = "MAP *.test 127.0.0.1, MAP * ~NOTFOUND"
SIZES = {
    "tablet": (820, 1110),
    "tablet-sideways": (1180, 750),
    "phone": (390, 750),
    "phone-sideways": (800, 360),
    "laptop": (1440, 800),
}


class Browser(webdriver.Chrome):
    def __init__(self):
        os.environ["SE_OFFLINE"] = "true"
        options = webdriver.ChromeOptions()
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        for flag in "headless=new", "no-sandbox", "disable-dev-shm-usage", "no-proxy-server":
            options.add_argument(f"--{flag}")
        options.add_argument(f"--host-resolver-rules={HOSTS}")
        super().__init__(service=Service(shutil.which("chromedriver")), options=options)

    def resize(self, size, scale=1):
        width, height = SIZES[size]
        metrics = {"width": width, "height": height, "deviceScaleFactor": scale, "mobile": False}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def open_stand(self, live, port=None):
        self.get(f"http://stand.test:{port or live.port}/?{live.query}")
        wait_for(self.marked_bar)

    def find(self, selector):
        return self.find_element("css selector", selector)

    def each(self, selector, expression):
        """What an expression of `e` gives for each element."""
        script = f"return [...document.querySelectorAll(arguments[0])].map((e) => {expression})"
        return self.execute_script(script, selector)

    def text(self, selector):
        return "".join(self.each(selector, "e.textContent"))

    def bars(self, selector=""):
        return self.each(f"[data-bar]{selector}", "Number(e.dataset.bar)")

    def marked_bar(self):
        return next(iter(self.bars("[aria-current]")), None)


class Network:
    """Passes connections on to a port. While it is down, what is sent vanishes with no error."""

    def __init__(self, port):
        self.server = socket.create_server(("127.0.0.1", 0))
        self.port = self.server.getsockname()[1]
        self.is_up = True
        threading.Thread(target=self.accept, args=[port], daemon=True).start()

    def accept(self, port):
        with contextlib.suppress(OSError):
            while True:
                ends = self.server.accept()[0], socket.create_connection(("127.0.0.1", port))
                threading.Thread(target=self.relay, args=ends, daemon=True).start()

    def relay(self, a, b):
        is_whole = True
        with a, b, contextlib.suppress(OSError):
            while data := (end := select.select([a, b], [], [])[0][0]).recv(1 << 16):
                is_whole &= self.is_up
                if is_whole:
                    (b if end is a else a).sendall(data)
