"""collaparte-bench on shrunken work. No figure is held to a bar."""

import os
import subprocess
import unittest
from math import inf


def bench(*arguments):
    command = [os.environ["BENCH"], "--small", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


class Rows(unittest.TestCase):
    def rows(self, *arguments):
        done = bench(*arguments)
        self.assertEqual(done.returncode, 0, done.stderr)
        return dict(line.split("\t") for line in done.stdout.splitlines())

    def test_every_row_passes_its_checks_and_has_a_figure(self):
        rows = self.rows()
        self.assertTrue(rows.pop("device"))
        expected = {f"remas_{seconds}s_hop_us" for seconds in (150, 1800, 7200)}
        expected |= {"follow_hop_us", "follow_paced_p99_us", "repertoire_hop_ms", "replay_hour_ms"}
        self.assertLessEqual(expected, set(rows))
        for name, value in rows.items():
            self.assertTrue(0 < float(value) < inf, name)

    def test_a_prefix_selects_rows(self):
        rows = self.rows("--device", "cpu", "repl")
        self.assertEqual(list(rows), ["device", "replay_hour_ms", "replay_setup_ms"])
        self.assertEqual(rows["device"], "CPU")

    def test_mistakes_are_refused_before_any_work(self):
        for arguments, status, cause in (
            (["replay", "nothing"], 2, "no row starts with 'nothing'"),
            (["--device", "gpu:"], 2, "--device takes"),
            (["--device", "gpu:999"], 1, "GPU"),
        ):
            done = bench(*arguments)
            self.assertEqual((done.returncode, done.stdout), (status, ""))
            self.assertIn(cause, done.stderr)


if __name__ == "__main__":
    unittest.main()
