"""The example, and the program of the same commit, which $COLLAPARTE names."""

import os
import subprocess
import unittest
from pathlib import Path
from tempfile import TemporaryDirectory

import soundfile

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
MINUET = EXAMPLES / "minuet.mid"
SAMPLES, RATE = soundfile.read(EXAMPLES / "minuet.ogg", dtype="float32")


def program(*arguments):
    command = [os.environ["COLLAPARTE"], *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(TemporaryDirectory()))
