"""`evaluate`, on followers whose faults are known."""

import pickle
import unittest
from math import inf, log

import numpy as np

from collaparte import ArgumentError, evaluate

LABELS = [(1 + beat / 2, beat) for beat in range(21)]  # 120 a minute, from 1 s to 11 s
SECONDS = np.arange(100, 1300) / 100
NO_ROWS = np.empty((0, 2))


def fit(quarters, confidence=1.0):
    rows = {"seconds": SECONDS, "quarter": quarters, "confidence": np.full(1200, confidence)}
    return evaluate(rows, LABELS, since_s=1)


def late_by(delay_s):
    return 2 * (SECONDS - 1 - delay_s)


class Labels(unittest.TestCase):
    def test_early_and_late_are_both_errors(self):
        for delay_s in (-0.2, 0, 0.07):
            result = pickle.loads(pickle.dumps(fit(late_by(delay_s))))
            np.testing.assert_allclose(result.lateness_s, [delay_s] * 20, atol=1e-6)
            self.assertAlmostEqual(result.median_s, abs(delay_s))
            self.assertEqual(result.within(0.1), delay_s != -0.2)

    def test_a_label_that_is_not_reached_still_counts(self):
        self.assertEqual(fit(np.minimum(late_by(0), 10.5)).within(2), 0.5)
        self.assertEqual(evaluate(NO_ROWS, LABELS).errors_s.tolist(), [inf] * 20)

    def test_a_leap_far_past_a_label_is_no_arrival(self):
        self.assertEqual(evaluate([(1.0, 0), (1.5, 9)], LABELS).lateness_s[0], inf)

    def test_finding_takes_three_good_labels_in_a_row(self):
        for delays_s, find_s in (([0, 0, 0.4, 0, 0.29, 0], 2), ([0, 0, 0.4, 0, 0], inf)):
            rows = np.array(LABELS[1 : len(delays_s) + 1])
            rows[:, 0] += delays_s
            self.assertEqual(evaluate(rows, LABELS).find_s, find_s)

    def test_refuses_what_cannot_be_measured(self):
        for rows, labels in ((NO_ROWS, LABELS[:1]), (LABELS[::-1], LABELS), ({"time": []}, LABELS)):
            self.assertRaises(ArgumentError, evaluate, rows, labels)


class Hops(unittest.TestCase):
    def test_on_track_allows_300_ms_and_the_gap_between_labels(self):
        for sign in (1, -1):
            self.assertEqual(fit(late_by(sign * 0.25)).on_track, 1)
            self.assertLess(fit(late_by(sign)).on_track, 0.05)

    def test_silence_is_right_only_before_the_start(self):
        result = evaluate(NO_ROWS, LABELS)
        self.assertTrue(result.is_on_track[0])
        self.assertFalse(result.is_on_track[200:].any() or result.is_confident.any())

    def test_confident_means_nine_in_ten(self):
        self.assertFalse(fit(late_by(0), 0.89).is_confident.any())
        self.assertTrue(fit(late_by(0), 0.9).is_confident.all())


class Clock(unittest.TestCase):
    def test_a_stop_or_a_leap_is_a_break(self):
        self.assertEqual(fit(late_by(0)).breaks, 0)
        self.assertEqual(fit(np.minimum(SECONDS, 4) + np.maximum(SECONDS - 6, 0)).breaks, 1)
        self.assertEqual(fit(SECONDS + (SECONDS > 4) + (SECONDS > 6)).breaks, 2)

    def test_a_change_of_tempo_is_one_step(self):
        *others, largest = sorted(fit(SECONDS + np.maximum(SECONDS - 5, 0)).tick_steps)
        self.assertAlmostEqual(largest, log(2))
        self.assertAlmostEqual(max(others), 0)
