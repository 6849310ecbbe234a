"""Usage: measure.py SCORE [TAKE]. Times the stand's first page, and with a take its mark."""

import contextlib
import socket
import statistics
import struct
import sys
import threading
import time
import unittest
from http.client import HTTPException
from pathlib import Path

from browser import Browser
from live import LiveTest

PLAYING_S = 20
# Notes when each bar is first marked, once that has been painted.
WATCH = """
window.marked = {};
window.firstMark = new Promise((resolve) => (window.onMark = resolve));
new MutationObserver(() => {
  const bar = document.querySelector("[aria-current]")?.dataset.bar;
  requestAnimationFrame(() => setTimeout(() => onMark(marked[bar] ??= Date.now() / 1000)));
}).observe(document, {subtree: true, attributeFilter: ["aria-current"]});
"""


def cpu_s(pid):
    """Its own, and that of its children that have ended."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:13])) / 100, sum(map(int, fields[13:15])) / 100


def family_cpu_s(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    children = [child for each in lists for child in each.read_text().split()]
    return sum(cpu_s(pid)) + sum(map(family_cpu_s, children))


def note_bars(receiver, reached):
    while packet := receiver.recv(1024):
        if packet.startswith(b"/collaparte/position"):
            reached.setdefault(str(struct.unpack(">fif", packet[-12:])[1]), time.time())


def drain(stream):
    with contextlib.suppress(HTTPException):
        while stream.read1():
            pass


class Measure(LiveTest):
    def test(self):
        browser = self.enterContext(Browser())
        browser.resize("tablet")
        browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": WATCH})
        for _ in range(5):
            browser.get("about:blank")
            time.sleep(1)
            start, used_s = time.time(), family_cpu_s(browser.service.process.pid)
            live = self.start(sys.argv[1])
            browser.get(live.address.replace("127.0.0.1", "stand.test"))
            shown = browser.execute_async_script("firstMark.then(arguments[0])")
            browser_s = family_cpu_s(browser.service.process.pid) - used_s
            own_s, engraver_s = cpu_s(live.process.pid)
            print(f"first page {shown - start:.2f} s; {own_s=} {engraver_s=} {browser_s=:.2f}")
            live.stop()
        for n_others in (0, 32) if sys.argv[2:] else ():
            self.time_mark(browser, n_others)

    def time_mark(self, browser, n_others):
        receiver = self.enterContext(socket.socket(type=socket.SOCK_DGRAM))
        receiver.bind(("127.0.0.1", 0))
        reached = {}
        threading.Thread(target=note_bars, args=[receiver, reached], daemon=True).start()
        osc = f"127.0.0.1:{receiver.getsockname()[1]}"
        live = self.start(sys.argv[1], "--input", sys.argv[2], "--osc", osc)
        streams = [self.enterContext(live.open("/events")) for _ in range(n_others)]
        for stream in streams[1:]:  # The first stalls
            threading.Thread(target=drain, args=[stream], daemon=True).start()
        browser.open_stand(live)
        start, used_s = time.time(), cpu_s(live.process.pid)[0]
        time.sleep(PLAYING_S)
        share = (cpu_s(live.process.pid)[0] - used_s) / PLAYING_S
        marked = browser.execute_script("return marked")
        delays = [
            1000 * (at - reached[bar]) for bar, at in marked.items() if reached.get(bar, 0) > start
        ]
        live.stop()
        print(
            f"{n_others} others: {len(delays)} bars, median {statistics.median(delays):.0f} ms,"
            f" worst {max(delays):.0f} ms, {share:.1%} of a core;",
            live.log.read_text().splitlines()[-1],
        )


unittest.main(argv=sys.argv[:1])
