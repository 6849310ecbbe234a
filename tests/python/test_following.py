"""replay, align and Follower give the program's rows."""

import csv
import gc
import pickle
import sys
import threading
import unittest

import numpy as np
import soundfile
from common import EXAMPLES, MINUET, RATE, SAMPLES, Case, program
from numpy.testing import assert_allclose, assert_equal

import collaparte
from collaparte import ArgumentError, Follower, Score, align, replay

SCORE = Score(MINUET)
OPENING = SAMPLES[: 6 * RATE]
ROUNDING = {"beat": 1e-3, "bpm": 5e-3, "confidence": 5e-4}  # Of the CSV; the others have 5e-5


def joined(blocks):
    return {name: np.concatenate([rows[name] for rows in blocks]) for name in blocks[0]}


def played(bpm=110):
    """The score's own notes, after a second, as rows of seconds, duration and pitch."""
    notes, pace = SCORE.notes, 60 / bpm
    onsets, lengths = 1 + notes["onset_quarter"] * pace, notes["duration_quarter"] * pace
    return np.column_stack([onsets, 0.9 * lengths, notes["pitch"]])


class AsTheProgram(Case):
    def check(self, rows, *arguments):
        table = list(csv.DictReader(program(*arguments).splitlines()))
        self.assertEqual(list(rows), list(table[0]))
        self.assertIn("following", rows["state"])
        assert_equal(rows["state"], [row["state"] for row in table])
        for name in rows.keys() - {"state"}:
            cells = [float(row[name] or "nan") for row in table]
            assert_allclose(rows[name], cells, 0, 1.001 * ROUNDING.get(name, 5e-5), err_msg=name)

    def saved(self, samples, subtype="FLOAT"):
        soundfile.write(self.folder / "take.wav", samples, RATE, subtype)
        return self.folder / "take.wav"

    def test_audio(self):
        for run in (replay, align):
            self.check(run(SCORE, SAMPLES, RATE), run.__name__, MINUET, self.saved(SAMPLES))

    def test_midi(self):
        for run in (replay, align):
            self.check(run(SCORE, MINUET), run.__name__, MINUET, MINUET)

    def test_options(self):
        samples = SAMPLES[6 * RATE : 13 * RATE]
        for options in (
            {"start": 5, "tempo": 100, "tuning": 443, "smoothness": 0.1, "offset": 40},
            {"start": "5:2", "transpose": 12},
            {"method": "remas", "beta": 1},
        ):
            flags = [f"--{name.replace('start', 'from')}={options[name]}" for name in options]
            rows = replay(SCORE, samples, RATE, **options)
            self.check(rows, "replay", MINUET, self.saved(samples), *flags)

    def test_one_part_of_a_duet(self):
        flute, rate = soundfile.read(EXAMPLES / "flute.ogg", frames=8 * RATE)
        for run in (replay, align):
            rows = run(Score(EXAMPLES / "duet.mid"), flute, rate, follow=1)
            self.check(rows, run.__name__, EXAMPLES / "duet.mid", self.saved(flute), "--follow=1")

    def test_integers_from_a_miswired_pair_of_microphones(self):
        pair = (np.column_stack([OPENING, -OPENING]) * 30000).astype(np.int16)
        self.check(replay(SCORE, pair, RATE), "replay", MINUET, self.saved(pair, "PCM_16"))


class Streaming(unittest.TestCase):
    def test_audio_in_blocks_of_any_length(self):
        cuts = np.sort(np.random.default_rng(1).integers(0, len(OPENING), 200))
        follower = Follower(SCORE, RATE, device="cpu", start=None)
        blocks = [follower.hear(block) for block in np.split(OPENING, [0, *cuts])]
        assert_equal(joined(blocks), replay(SCORE, OPENING, RATE))

    def test_midi_message_by_message(self):
        notes = played()
        messages = [(onset, 0x90, pitch, 64) for onset, _, pitch in notes]
        messages += [(onset + length, 0x80, pitch, 0) for onset, length, pitch in notes]
        follower = Follower(SCORE)
        blocks = [follower.play([message], message[0]) for message in sorted(messages)]
        blocks.append(follower.play([], max(messages)[0] + 2))
        assert_equal(joined(blocks), replay(SCORE, notes))

    def test_locate(self):
        follower = Follower(SCORE, RATE)
        follower.locate(9)
        self.assertEqual(
            follower.play([(0.1, 0x90, 74, 80), (0.1, 0x90, 59, 80)], 0.3)["bar"][-1], 9
        )

    def test_keeps_its_score_alive(self):
        follower = Follower(Score(MINUET), RATE, follow=1)
        gc.collect()
        self.assertEqual(follower.hear(OPENING)["state"][-1], "following")


class Results(unittest.TestCase):
    def test_notes_are_followed_within_50_ms(self):
        quarters = np.unique(SCORE.notes["onset_quarter"])
        labels = {"seconds": 1 + quarters * 60 / 110, "quarter": quarters}
        for run in (replay, align):
            rows = pickle.loads(pickle.dumps(run(SCORE, played())))
            self.assertGreater(collaparte.evaluate(rows, labels).within(0.05), 0.9)

    def test_a_list_of_scores_adds_the_piece(self):
        scale = Score.from_notes([(i, 1, 40 + i) for i in range(30)])
        self.assertEqual(replay([scale, SCORE], OPENING, RATE)["piece"][-1], 1)

    def test_nothing_heard_gives_no_rows(self):
        for run in (replay, align):
            self.assertEqual(len(run(SCORE, np.zeros(0), RATE)["quarter"]), 0)

    def test_other_threads_run_meanwhile(self):
        follower, lengths = Follower(SCORE, RATE), []
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1000)  # So that this thread runs only when the other lets it
        thread = threading.Thread(target=lambda: lengths.append(len(follower.hear(SAMPLES)["bar"])))
        thread.start()
        self.assertEqual(lengths, [])
        thread.join()
        self.assertEqual(lengths, [len(SAMPLES) * 100 // RATE])

    @unittest.skipIf(collaparte.devices() == ["cpu"], "there is no GPU")
    def test_a_gpu_agrees_with_the_cpu(self):
        gpu, cpu = (replay(SCORE, SAMPLES, RATE, device=name)["quarter"] for name in ("gpu", "cpu"))
        self.assertGreater(np.isclose(gpu, cpu, 0, 0.05, equal_nan=True).mean(), 0.98)


class Refusals(unittest.TestCase):
    def test_bad_options(self):
        for options, words in (
            ({"tuning": 5}, "a tuning of 5 Hz"),
            ({"smoothness": 2}, "smoothness"),
            ({"follow": "Tuba"}, "Tuba"),
            ({"start": 99}, "99"),
            ({"method": "dtw"}, "lattice, remas"),
            ({"beta": 1}, "remas"),
            ({"device": "cpu:1"}, "gpu:N"),
            ({"offset": np.nan}, "offset"),
        ):
            self.assertRaisesRegex(ArgumentError, words, replay, SCORE, OPENING, RATE, **options)
        self.assertRaisesRegex(TypeError, "bpm", Follower, SCORE, bpm=100)
        self.assertRaisesRegex(TypeError, "Score", Follower, MINUET)
        self.assertRaises(collaparte.DeviceError, Follower, SCORE, device="gpu:99")

    def test_bad_performances(self):
        for arguments, words in (
            ((OPENING,), "rate"),
            ((EXAMPLES / "minuet.ogg",), "minuet.ogg: only a MIDI file"),
            ((OPENING, 44100.5), "whole number"),
            ((np.zeros((2, 1000)), RATE), "transpose"),
            ((np.zeros(9, complex), RATE), "real numbers"),
            (([1, 2, 3], RATE), "full scale"),
            (([(-1, 1, 60)],), "from 0 s"),
        ):
            self.assertRaisesRegex(ArgumentError, words, replay, SCORE, *arguments)

    def test_bad_messages(self):
        for message in ((0.5, 60, 60, 60), (0.5, 0x90, 200, 1), (2, 0x90, 60, 1), (0.5, 0x90, 60)):
            self.assertRaises(ArgumentError, Follower(SCORE).play, [message], 1)
        self.assertRaisesRegex(ArgumentError, "a day ahead", Follower(SCORE).play, [], 1.8e9)
