"""Usage: test_engraver.py ENGRAVE. The engraver's pages, and its map from the score to them."""

import json
import random
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path
from xml.etree.ElementTree import fromstring

from scores import BACKWARD, FORWARD, midi, musicxml, note, notes, words

ENGRAVE = sys.argv.pop(1)
SCALE = [notes(60 + i, 62 + i, 64 + i) for i in range(4)]


def run(score, part=-1, width=1500, height=900, is_opening=False, is_zipped=False):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "-a score's file")
        path.write_bytes(score if isinstance(score, bytes) else score.encode())
        if is_zipped:
            with zipfile.ZipFile(path, "w") as archive:
                root = '<rootfiles><rootfile full-path="a/b.xml"/></rootfiles>'
                archive.writestr("META-INF/container.xml", f"<container>{root}</container>")
                archive.writestr("a/b.xml", score)
        numbers = map(str, (part, width, height, int(is_opening)))
        return subprocess.run([ENGRAVE, path, *numbers], stdout=subprocess.PIPE, check=True).stdout


def engrave(score, **layout):
    return json.loads(run(score, **layout))


def column(engraving, name):
    return [bar[name] for bar in engraving["bars"]]


def text_of(engraving):
    return " ".join("".join(fromstring(page).itertext()) for page in engraving["pages"])


def printed(engraving):
    """Each note's start, end and pitch, once it is seen to be on its bar's page."""
    found = []
    for bar in engraving["bars"]:
        for name, start, end, pitch, _ in engraving["notes"][bar["measure"]]:
            assert f'id="{name}"' in engraving["pages"][bar["page"]], name
            found.append((round(bar["quarter"] + start, 2), round(bar["quarter"] + end, 2), pitch))
    return found


class Written(unittest.TestCase):
    def test_played_bars_lead_back_to_printed_measures(self):
        bars = [SCALE[0] + words("Fine", 'fine="yes"'), FORWARD + SCALE[1], SCALE[2] + BACKWARD]
        bars.append(SCALE[3] + words("D.C. al Fine", 'dacapo="yes"'))
        engraving = engrave(musicxml({"Flute": bars}, first_number=7), is_zipped=True)
        self.assertEqual(column(engraving, "measure"), [0, 1, 2, 1, 2, 3, 0])
        self.assertEqual(column(engraving, "number"), [7, 8, 9, 8, 9, 10, 7])
        self.assertEqual(printed(engraving)[9:11], [(9, 10, 61), (10, 11, 63)])

    def test_a_pickup_starts_its_measure_and_a_repeat_may_start_inside_one(self):
        inside = notes(60, 62) + FORWARD.replace("left", "middle") + note(64)
        engraving = engrave(musicxml({"": [note(67), inside, SCALE[1] + BACKWARD]}))
        self.assertEqual(column(engraving, "measure")[-2:], [1, 2])
        self.assertEqual(column(engraving, "offset")[0], 0)
        self.assertEqual(column(engraving, "offset")[-2:], [2, 0])

    def test_a_part_alone_keeps_the_top_parts_tempo_and_has_its_sounding_pitch(self):
        in_b_flat = "<attributes><transpose><chromatic>-2</chromatic></transpose></attributes>"
        parts = {
            "Tacet": [
                words("Andante", 'tempo="80"') + "<note><rest/><duration>3</duration></note>"
            ],
            "Flute": [words("dolce") + SCALE[0]],
            "Clarinet": [in_b_flat + notes(74, 76, 78)],
        }
        engraving = engrave(musicxml(parts), part=1)
        self.assertEqual([each[3:] for each in engraving["notes"][0]], [[72, 1], [74, 1], [76, 1]])
        self.assertIn("Andante", text_of(engraving))
        self.assertNotIn("dolce", text_of(engraving))

    def test_an_opening_is_the_first_pages_of_the_whole(self):
        score = musicxml({"": SCALE * 120})
        opening, whole = engrave(score, is_opening=True), engrave(score)
        self.assertEqual((opening["is_whole"], whole["is_whole"]), (False, True))
        n_drawn = column(opening, "page").index(-1)
        self.assertGreater(n_drawn, 100)
        self.assertEqual(opening["bars"][:n_drawn], whole["bars"][:n_drawn])
        self.assertEqual(len(printed(whole)), 3 * 480)

    def test_narrow_pages_are_more_and_no_height_gives_single_lines(self):
        score = musicxml({"": SCALE * 10})
        self.assertGreater(len(engrave(score, width=700)["pages"]), len(engrave(score)["pages"]))
        lines = [page.count('class="system"') for page in engrave(score, height=0)["pages"]]
        self.assertEqual(set(lines), {1})

    def test_a_small_page_takes_a_second_line_that_nearly_fits(self):
        score = musicxml({name: SCALE * 10 for name in ("Violin", "Viola", "Cello")})
        line = int(fromstring(engrave(score, height=0)["pages"][1]).get("viewBox").split()[3])
        for room, n_lines in (0.7, 1), (1.4, 1), (1.7, 2), (2.1, 2), (3.6, 3):
            page = engrave(score, height=round(room * line))["pages"][0]
            self.assertEqual(page.count('class="system"'), n_lines, room)
            width, height = map(int, fromstring(page).get("viewBox").split()[2:])
            self.assertAlmostEqual(height / width * 1500 / (room * line), 1, delta=0.2, msg=room)

    def test_text_stays_text(self):
        texts = ["</script><b>a&b", '<img src="x">', "<!--<script>"]
        parts = {texts[0]: [words(texts[1]) + note(60, texts[2])], "Other": [note(60)]}
        output = run(musicxml(parts))
        self.assertNotRegex(output, b"</|<!|<script|<img")
        for text in texts:
            self.assertIn(text, text_of(json.loads(output)))

    def test_staves_and_beams_that_a_file_leaves_out(self):
        low = note(48).replace("</type>", "</type><staff>2</staff>").replace("quarter", "eighth")
        halves = "<attributes><divisions>2</divisions></attributes>"
        page = engrave(musicxml({"": [halves + low * 6]}))["pages"][0]
        self.assertEqual([page.count(f'class="{kind}"') for kind in ("staff", "beam")], [2, 3])

    def test_an_encoding_of_several_bytes(self):
        score = '<?xml version="1.0" encoding="Shift_JIS"?>' + musicxml({"": [note(60, "さくら")]})
        self.assertIn("さくら", text_of(engrave(score.encode("shift_jis"))))

    def test_a_timewise_score_in_utf_16(self):
        bars = "".join(
            f'<measure number="{i + 1}"><part id="P">{bar}</part></measure>'
            for i, bar in enumerate(SCALE)
        )
        entries = '<part-list><score-part id="P"><part-name/></score-part></part-list>'
        score = f"<score-timewise>{entries}{bars}</score-timewise>".encode("utf-16")
        self.assertEqual(len(printed(engrave(score))), 12)


class Transcribed(unittest.TestCase):
    def test_triplets_dots_rests_and_ties(self):
        played = [(0, 150, 74), (160, 310, 76), (320, 470, 78), (480, 830, 79), (843, 950, 81)]
        played += [(960, 1080, 83), (1440, 2400, 73)]
        engraving = engrave(midi(played))
        expected = [(0, 0.33, 74), (0.33, 0.67, 76), (0.67, 1, 78), (1, 1.75, 79), (1.75, 2, 81)]
        self.assertEqual(printed(engraving), [*expected, (2, 3, 83), (3, 4, 73), (4, 5, 73)])
        page = engraving["pages"][0]
        counts = [page.count(f'class="{kind}"') for kind in ("tuplet", "tie", "keyAccid", "beam")]
        self.assertEqual(counts, [1, 1, 2, 2])

    def test_a_few_bass_notes_under_a_tune_get_their_own_staff(self):
        tune = [(240 * i, 240 * i + 240, 64 + i % 6) for i in range(7)]
        for bass, n_staves in ((0, 960, 43), 2), ((1680, 1920, 50), 1):
            page = engrave(midi([*tune, bass]))["pages"][0]
            self.assertEqual(page.count('class="staff"'), n_staves)

    def test_every_note_of_random_playing_is_printed_near_its_time(self):
        for meter in (4, 4), (6, 8), (7, 8), (5, 16), (3, 2):
            dice = random.Random(str(meter))
            starts = [dice.randrange(20000) for _ in range(80)]
            played = [(at, at + dice.randint(1, 900), 20 + i) for i, at in enumerate(starts)]
            found = printed(engrave(midi(played, *meter)))
            for start, _, pitch in played:
                first = min(each[0] for each in found if each[2] == pitch)
                self.assertAlmostEqual(first, start / 480, delta=0.13, msg=meter)


unittest.main()
