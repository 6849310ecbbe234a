"""The repertoire benchmark's measures."""

import unittest
from math import inf

from repertoire_metrics import Naming, are_related, time_to_name_s


def namings(pieces):
    return [Naming(seconds - 1, piece) for seconds, piece in enumerate(pieces)]


def voice(pitch, duration="1"):
    return frozenset((str(quarter), str(pitch + quarter % 5), duration) for quarter in range(20))


class Measures(unittest.TestCase):
    def test_a_name_counts_only_once_it_stays(self):
        self.assertEqual(time_to_name_s(namings("baabaa"), {"a"}), 3)
        self.assertEqual(time_to_name_s(namings("aaaaab"), {"a"}), inf)
        self.assertEqual(time_to_name_s([], {"a"}), inf)

    def test_any_right_name_will_do_and_none_comes_before_the_first_note(self):
        self.assertEqual(time_to_name_s(namings("baabaa"), {"a", "b"}), 0)

    def test_a_part_is_related_to_its_ensemble_and_not_to_another_part(self):
        duet = voice(72) | voice(48)
        self.assertTrue(are_related(voice(72, "0.5"), duet))
        self.assertTrue(are_related(duet, voice(48)))
        self.assertFalse(are_related(voice(72), voice(48)))


if __name__ == "__main__":
    unittest.main()
