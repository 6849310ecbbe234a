"""The examples, and the adapter for Matchmaker."""

import subprocess
import sys
import unittest
from importlib.util import find_spec

import numpy as np
import soundfile
from common import EXAMPLES, MINUET, RATE, SAMPLES, Case
from numpy.testing import assert_equal

from collaparte import Score, align, replay


def run(example, *arguments):
    command = [sys.executable, EXAMPLES / "python" / example, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


class Examples(Case):
    def test_stream(self):
        lines = run("stream.py", MINUET, EXAMPLES / "minuet.ogg").stdout.splitlines()
        self.assertIn("bar 16", lines[-1])

    def test_an_archive_on_a_cluster_outlasts_a_bad_recording(self):
        for name in ("good", "bad"):
            (self.folder / name).mkdir()
            (self.folder / name / "score.mid").write_bytes(MINUET.read_bytes())
        soundfile.write(self.folder / "good/take.wav", SAMPLES, RATE, "FLOAT")
        (self.folder / "bad/take.wav").write_text("Not sound")
        done = run("align_archive.py", self.folder, self.folder / "out", "--workers=2")
        self.assertEqual(done.returncode, 1)
        self.assertIn("bad/take.wav", done.stderr)
        with np.load(self.folder / "out/good/take.wav.npz") as rows:
            assert_equal(dict(rows), align(Score(MINUET), SAMPLES, RATE))


@unittest.skipUnless(find_spec("matchmaker"), "pymatchmaker is not installed")
class InMatchmaker(Case):
    def test_its_evaluation_finds_us_on_time(self):
        from collaparte.matchmaker import Matchmaker

        score, wav = Score(MINUET), self.folder / "take.wav"
        soundfile.write(wav, SAMPLES, RATE)
        quarters = np.unique(score.notes["onset_quarter"])
        for kind, path, rows in (
            ("audio", wav, align(score, SAMPLES, RATE)),
            ("midi", MINUET, replay(score, MINUET)),
        ):
            onsets_s = rows["seconds"][[np.argmax(rows["quarter"] >= q - 1e-3) for q in quarters]]
            contest = Matchmaker(MINUET, path, kind)
            self.assertEqual(list(contest.run(verbose=False))[-1], quarters[-1])
            self.assertGreater(contest.run_evaluation(onsets_s)["ms"]["100ms"], 0.9)
