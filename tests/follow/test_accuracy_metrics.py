"""The accuracy benchmark's measures, on followers whose faults are known."""

import unittest
from math import inf, log

import accuracy_metrics as metrics
from accuracy_metrics import Label, Report

PASSAGE = [Label(1 + beat / 2, beat) for beat in range(21)]  # 120 a minute, from 1 s to 11 s


def reports(quarter_at, confidence=1.0):
    return [Report(hop / 100, quarter_at(hop / 100), confidence) for hop in range(100, 1300)]


def late_by(delay_s):
    return lambda seconds: 2 * (seconds - 1 - delay_s)


def share_on_track(rows):
    hops = [on_track for on_track, _ in metrics.watch(rows, PASSAGE, 1)]
    return sum(hops) / len(hops)


class Labels(unittest.TestCase):
    def test_pitch_netly_and_late_are_both_errors(self):
        for delay_s in (-0.2, 0, 0.07):
            errors = metrics.errors_s(reports(late_by(delay_s)), PASSAGE)
            self.assertEqual([round(error, 6) for error in errors], [abs(delay_s)] * 20)

    def test_a_label_that_is_not_reached_still_counts(self):
        stuck = reports(lambda seconds: min(late_by(0)(seconds), 10.5))
        self.assertEqual(metrics.errors_s(stuck, PASSAGE).count(inf), 10)
        self.assertEqual(metrics.errors_s([], PASSAGE), [inf] * 20)

    def test_a_leap_far_past_a_label_is_no_arrival(self):
        leap = [Report(1.0, 0), Report(1.5, 9)]
        self.assertEqual(metrics.lateness_s(leap, PASSAGE[1], 0), inf)

    def test_finding_takes_three_good_labels_in_a_row(self):
        self.assertEqual(metrics.time_to_find_s(PASSAGE, [0, 0, inf, 0, 0.3, 0]), 2)
        self.assertEqual(metrics.time_to_find_s(PASSAGE, [0, 0, 0.4, 0, 0]), inf)


class Hops(unittest.TestCase):
    def test_on_track_allows_300_ms_and_the_gap_between_labels(self):
        self.assertEqual(share_on_track(reports(late_by(0.25))), 1)
        self.assertEqual(share_on_track(reports(late_by(-0.25))), 1)
        self.assertLess(share_on_track(reports(late_by(1))), 0.05)
        self.assertLess(share_on_track(reports(late_by(-1))), 0.05)

    def test_silence_is_right_only_before_the_start(self):
        self.assertEqual(set(metrics.watch([], PASSAGE, 2)), {(False, False)})
        self.assertEqual(next(metrics.watch([], PASSAGE, 0)), (True, False))

    def test_confident_means_nine_in_ten(self):
        for confidence, is_confident in ((0.89, False), (0.9, True)):
            hops = metrics.watch(reports(late_by(0), confidence), PASSAGE, 1)
            self.assertEqual(set(hops), {(True, is_confident)})


class Clock(unittest.TestCase):
    def test_a_stop_or_a_leap_is_a_break(self):
        halted = reports(lambda seconds: min(seconds, 4) + max(seconds - 6, 0))
        leapt = reports(lambda seconds: seconds + (seconds > 4) + (seconds > 6))
        self.assertEqual(len(metrics.clock_runs(reports(late_by(0)))), 1)
        self.assertEqual(len(metrics.clock_runs(halted)), 2)
        self.assertEqual(len(metrics.clock_runs(leapt)), 3)

    def test_a_change_of_tempo_is_one_step(self):
        doubled = reports(lambda seconds: seconds + max(seconds - 5, 0))
        *others, largest = sorted(metrics.tick_steps(doubled))
        self.assertAlmostEqual(largest, log(2))
        self.assertAlmostEqual(max(others), 0)


if __name__ == "__main__":
    unittest.main()
