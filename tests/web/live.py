"""`collaparte live --web` under a private JACK server, and a synthetic player for it."""

import json
import math
import os
import re
import subprocess
import tempfile
import time
import unittest
import wave
from array import array
from functools import cache
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

PROGRAM = os.environ["COLLAPARTE"]
RATE = 16000
PATIENCE_S = 40


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.03)
    return result


@cache
def tone(pitch, seconds, fading=3):
    """A struck string; or silence, for no pitch."""
    hz = 440 * 2 ** ((pitch - 69) / 12) if pitch else 0
    times = (i / RATE for i in range(round(seconds * RATE)))
    partials = (
        sum(math.sin(math.tau * k * hz * t) / k for k in (1, 2, 3, 4))
        * min(1, 200 * t, 50 * (seconds - t))
        * math.exp(-fading * t)
        for t in times
    )
    return array("h", (round(6000 * sample) for sample in partials)).tobytes()


def write_take(path, pitches, note_s, before_s, after_s):
    with wave.open(str(path), "wb") as take:
        take.setparams((1, 2, RATE, 0, "NONE", ""))
        take.writeframes(bytes(2 * RATE * before_s))
        take.writeframes(b"".join(tone(pitch, note_s) for pitch in pitches))
        take.writeframes(bytes(2 * RATE * after_s))


class Live:
    def __init__(self, log, *arguments, command="live"):
        self.log = log
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [PROGRAM, command, *arguments], stdin=subprocess.DEVNULL, stderr=output
            )
        self.address = wait_for(self.find_address)
        self.port = urlsplit(self.address).port
        self.query = urlsplit(self.address).query

    def find_address(self):
        assert self.process.poll() is None, self.log.read_text()
        found = re.search(r"(http://\S+)\s", self.log.read_text())
        return found and found[1]

    def open(self, path, body=None, headers=None, query=None):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)
        target = f"{path}{'&' if '?' in path else '?'}{self.query if query is None else query}"
        headers = {"Connection": "close"} | (headers or {})
        connection.request("GET" if body is None else "POST", target, body, headers)
        return connection.getresponse()

    def ask(self, *arguments, **options):
        with self.open(*arguments, **options) as response:
            return response.status, response.read().decode()

    def status(self):
        with self.open("/events") as events:
            return json.loads(events.readline().removeprefix(b"data: "))

    def stop(self):
        self.process.terminate()
        assert self.process.wait(PATIENCE_S) == 0, self.log.read_text()


class LiveTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        name = f"collaparte-web-{os.getpid()}"
        os.environ |= {"JACK_DEFAULT_SERVER": name, "JACK_NO_AUDIO_RESERVATION": "1"}
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        options = f"--name {name} --no-realtime --sync -d dummy --period 512".split()
        server = cls.enterClassContext(subprocess.Popen(["jackd", *options], **quiet))
        cls.addClassCleanup(server.terminate)
        subprocess.run(["jack_wait", "--wait", "--timeout", f"{PATIENCE_S}"], check=True, **quiet)

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name

    def start(self, *arguments, web="0"):
        live = Live(self.folder / "log", *arguments, "--web", web)
        self.addCleanup(live.stop)
        return live
