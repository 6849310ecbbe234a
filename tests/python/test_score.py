"""Scores from files, bytes and note arrays."""

import pickle

import numpy as np
from common import MINUET, RATE, SAMPLES, Case
from numpy.testing import assert_equal

from collaparte import ArgumentError, FileError, FormatError, LimitError, Score, replay


class Scores(Case):
    def test_reads_a_file_or_its_bytes(self):
        for source in (MINUET, str(MINUET), MINUET.read_bytes()):
            score = Score(source)
            self.assertEqual((score.title, score.end_quarter), ("Minuet in G", 48))
            self.assertEqual((len(score.parts), score.find(5), score.find("2:3")), (1, 12, 5))

    def test_a_pickle_needs_no_file(self):
        path = self.folder / "müll.mid"
        path.write_bytes(MINUET.read_bytes())
        score = Score(path)
        path.unlink()
        for original in (score, Score.from_notes(score.notes, 90, (3, 4))):
            copy = pickle.loads(pickle.dumps(original))
            assert_equal(copy.notes, score.notes)
            self.assertEqual(copy.find(5), 12)

    def test_its_own_notes_are_followed_as_the_file_is(self):
        score, opening = Score(MINUET), SAMPLES[: 5 * RATE]
        bare = Score.from_notes(score.notes[::-1], 126, (3, 4))
        assert_equal(replay(bare, opening, RATE)["bar"], replay(score, opening, RATE)["bar"])

    def test_onsets_below_zero_are_a_pickup(self):
        score = Score.from_notes([(-1, 1, 60, 80, 1), (0, 6, 62, 80, 0)], meter=(3, 4))
        self.assertEqual(score.notes.tolist(), [(0, 1, 60, 80, 1), (1, 6, 62, 80, 0)])
        self.assertEqual((score.find(1), score.find(2), score.parts), (1, 4, ["", ""]))

    def test_errors_name_the_file(self):
        path = self.folder / "cut.mid"
        self.assertRaisesRegex(FileError, "cut.mid: No such file", Score, path)
        path.write_bytes(MINUET.read_bytes()[:100])
        self.assertRaisesRegex(FormatError, "cut.mid: ", Score, path)
        self.assertRaises(ValueError, Score, f"{MINUET}\0.txt")

    def test_refuses_bad_notes(self):
        for note in ((np.nan, 1, 60), (0, -1, 60), (0, 1, 60.5), (0, 1, 128), (0, 1, 2**32 + 60)):
            self.assertRaisesRegex(ArgumentError, "note 1", Score.from_notes, [(0, 1, 60), note])
        for options in ({"bpm": -1}, {"bpm": np.nan}, {"meter": (0, 4)}, {"meter": (1, 8)}):
            self.assertRaises(ArgumentError, Score.from_notes, [(-1, 1, 60)], **options)
        self.assertRaisesRegex(ArgumentError, "onset_quarter", Score.from_notes, {"pitch": [60]})
        self.assertRaises(FormatError, Score.from_notes, np.empty((0, 3)))
        self.assertRaises(LimitError, Score.from_notes, [(1e9, 1, 60)])
