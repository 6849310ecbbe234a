"""The stand's server: its events and commands, and what it refuses."""

import contextlib
import json
import re
import socket
import subprocess
import time
import unittest
from pathlib import Path

from live import PROGRAM, LiveTest, wait_for

EXAMPLES = Path(__file__).parents[2] / "examples"
MINUET, TAKE = EXAMPLES / "minuet.mid", EXAMPLES / "minuet.ogg"
PATHS = ["/", "/stand.js", "/stand.css", "/pieces", "/events", "/engraving", "/report", "/command"]


def events_of(stream):
    return (json.loads(line[len("data: ") :]) for line in stream if line.strip())


class Server(LiveTest):
    def test_many_stands_follow_while_one_stalls(self):
        live = self.start(MINUET, "--input", TAKE)
        stalled = self.enterContext(socket.socket())
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1)
        stalled.connect(("127.0.0.1", live.port))
        stalled.sendall(f"GET /events?{live.query} HTTP/1.1\r\nHost: x\r\n\r\n".encode())
        streams = [self.enterContext(live.open("/events")) for _ in range(63)]
        self.assertEqual(live.ask("/events")[0], 503)

        last = [next(e for e in events_of(stream) if e["bar"] >= 3) for stream in streams][-1]
        self.assertEqual(last["state"], "following")
        self.assertAlmostEqual(last["quarter"], 3 * last["bar"] + last["beat"] - 4, 2)
        rows = subprocess.run([PROGRAM, "replay", MINUET, TAKE], capture_output=True, text=True)
        self.assertLessEqual(set(rows.stdout.partition("\n")[0].split(",")), set(last))
        streams.pop().close()
        wait_for(lambda: self.enterContext(live.open("/events")).status == 200)

    def test_commands_and_their_rate(self):
        live = self.start(MINUET)
        self.assertEqual(live.ask("/command", "goto 9"), (200, "waiting at bar 9"))
        self.assertEqual(live.ask("/command", "hold")[0], 200)
        wait_for(lambda: (now := live.status())["bar"] == 9 and now["is_held"])
        for text in "", "dance", "goto 99", f"load {TAKE}":
            self.assertEqual(live.ask("/command", text)[0], 400, text)
        self.assertEqual(live.ask("/command")[0], 405)
        self.assertIn(429, (live.ask("/command", "hold")[0] for _ in range(2000)))
        self.assertEqual(live.ask("/pieces")[0], 200)
        time.sleep(0.1)
        self.assertEqual(live.ask("/command", "resume")[0], 200)

    def test_it_is_safe_by_default(self):
        live, other = self.start(MINUET), self.start(MINUET, "--name", "other")
        self.assertRegex(live.address, r"^http://127\.0\.0\.1:\d+/\?token=[\w-]{22}$")
        self.assertIn(f"0100007F:{live.port:04X} 00000000:0000", Path("/proc/net/tcp").read_text())
        for path in PATHS:
            body = "hold" if path == "/command" else None
            for query in "", "token=", live.query[:-1], live.query + "x", other.query:
                self.assertEqual(live.ask(path, body, query=query)[0], 403, (path, query))
            for origin in "http://other.test", "http://127.0.0.1:1", "null":
                self.assertEqual(live.ask(path, body, {"Origin": origin})[0], 403, (path, origin))
        self.assertEqual(live.ask("/stand.js", headers={"Sec-Fetch-Site": "cross-site"})[0], 403)
        self.assertFalse(live.status()["is_held"])

        with live.open("/", headers={"Sec-Fetch-Site": "cross-site"}) as page:  # By a link
            self.assertEqual(page.status, 200)
            self.assertIn("script-src 'self';", page.headers["Content-Security-Policy"])
        for path in str(MINUET), "/minuet.mid", "/../stand.js", "/%2e%2e/README.md", "/report":
            self.assertEqual(live.ask(path)[0], 404, path)
        for layout in "", "1,-1,900,900,0", "0,1,900,900,0", "0,0,9,900,0", "0,0,900,99999,0":
            self.assertEqual(live.ask(f"/engraving?layout={layout}")[0], 400, layout)

        self.assertEqual(live.ask("/command", "", {"Content-Length": "1025"})[0], 413)
        self.assertEqual(live.ask("/command", "", {"Transfer-Encoding": "chunked"})[0], 411)
        with contextlib.suppress(ConnectionError):  # It may hang up before the rest is sent
            self.assertEqual(live.ask("/", headers={"Padding": "x" * 33000})[0], 431)

    def test_an_address_for_the_network_is_shown_as_a_qr_code(self):
        live = self.start(MINUET, web="0.0.0.0:0")
        if "//127." in live.address:
            self.skipTest("this machine has no network")
        wait_for(lambda: "waiting" in live.log.read_text())
        lines = re.findall("^[ ▀▄█]{29,}$", live.log.read_text(), re.MULTILINE)
        rows = [[mark in dark for mark in line] for line in lines for dark in ("▀█", "▄█")]
        dots = "\n".join(" ".join(f"{dot:d} " * 4 for dot in row) for row in rows for _ in range(4))
        picture = self.write("code.pbm", f"P1\n{4 * len(rows[0])} {4 * len(rows)}\n{dots}\n")
        read = subprocess.run(["zbarimg", "--raw", "--nodbus", picture], capture_output=True)
        self.assertEqual(read.stdout.decode().strip(), live.address)

    def test_a_port_that_is_bad_or_taken_is_explained(self):
        taken = self.enterContext(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
        for port, cause in ("70000", "up to 65535"), ("x", "up to 65535"), (f"{taken}", "in use"):
            done = subprocess.run([PROGRAM, "live", MINUET, "--web", port], capture_output=True)
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(cause, done.stderr.decode())


unittest.main()
