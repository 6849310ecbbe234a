"""`align --report`, as Chromium shows it, on synthetic takes."""

import os
import random
import subprocess
import tempfile
import unittest
import wave
from pathlib import Path

import scores
from browser import Browser
from live import PROGRAM, RATE, Live, LiveTest, tone, wait_for, write_take

NOTE_S = 0.4
TITLE = "</script><script>window.ran = 1</script><!-- & Ünï"


def make_tune():
    chance, tune = random.Random(3), [67]
    while len(tune) < 48:
        scale = 60, 62, 64, 65, 67, 69, 71, 72
        tune.append(chance.choice([pitch for pitch in scale if pitch not in tune[-2:]]))
    return tune


TUNE = make_tune()


def write_score(folder):
    bars = [scores.notes(*TUNE[i : i + 3]) for i in range(0, len(TUNE), 3)]
    bars[0] = scores.words("Tempo", 'tempo="120"') + bars[0]
    (folder / "tune.xml").write_text(scores.musicxml({TITLE: bars}, TITLE))
    return folder / "tune.xml"


class Report(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.browser = cls.enterClassContext(Browser())
        cls.score = write_score(cls.folder)
        cls.page = cls.folder / "take.html"

    def run_program(self, command, take, *options):
        line = [PROGRAM, command, self.score, take, *options]
        return subprocess.run(line, capture_output=True, text=True, check=False)

    def record(self, pitches, name="take.wav"):
        write_take(self.folder / name, pitches, NOTE_S, before_s=1, after_s=1)
        return self.folder / name

    def show(self, take, *options):
        done = self.run_program("align", take, "--report", self.page, *options)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.browser.get(self.page.as_uri())
        self.assertEqual(self.browser.get_log("browser"), [])
        return self.browser.text("#summary")

    def bars_with(self, selector):
        return self.browser.each(f".engraving {selector}", "+e.closest('.measure').dataset.bar")

    def test_a_clean_take_is_not_accused_and_text_stays_text(self):
        summary = self.show(self.record(TUNE, "<img src=x>.wav"))
        self.assertIn("from bar 1 to bar 16 without stopping", summary)
        self.assertIn("No wrong or missed note", summary)
        self.assertIn("about ♩ = 150 (125% of the score's)", summary)
        self.assertEqual(self.bars_with(":is(.cents, .break, .ring, .unplayed)"), [])
        self.assertEqual(self.browser.text("h1"), TITLE)
        self.assertEqual(self.browser.text("#recording"), "<img src=x>.wav")
        self.assertIsNone(self.browser.execute_script("return window.ran"))

        self.browser.each("[data-bar='9']", "e.scrollIntoView()")
        self.browser.find("[data-bar='9']").click()
        self.assertEqual(wait_for(self.browser.marked_bar), 9)
        start_s = self.browser.each("audio", "e.played.start(0)")[0]
        self.assertAlmostEqual(start_s, 1 + 24 * NOTE_S, delta=0.2)

    def test_mistakes_are_shown_where_they_were_made(self):
        take = list(TUNE)
        take[7] += 1
        take[16] = None
        take[25] -= 0.3
        rest = [None] * 7
        summary = self.show(self.record(take[:21] + rest + take[21:39] + rest + take[27:45]))
        self.assertEqual(self.bars_with(".wrong"), [3])
        self.assertEqual(self.browser.text(".wrong .label"), "↑1")
        self.assertEqual(self.bars_with(".missed"), [6])
        self.assertEqual(self.bars_with(".cents"), [9])
        self.assertRegex(self.browser.text(".label.cents"), r"^−(2[89]|3[012])$")
        self.assertEqual(self.bars_with(".unplayed"), [16])
        self.assertEqual(self.browser.each(".break", "e.textContent"), ["stop 3 s", "back to 10"])
        self.assertIn("You stopped in bar 7 and went back in bar 13", summary)
        self.assertIn("1 wrong note and 1 missed note, in bars 3 and 6", summary)

    def write_midi_score(self, *meter):
        self.score = self.folder / "tune.mid"
        written = [(480 * i, 480 * i + 480, pitch) for i, pitch in enumerate(TUNE)]
        self.score.write_bytes(scores.midi(written, *meter))

    def test_tempo_is_in_the_beat_of_the_meter(self):
        take = self.record(TUNE)
        for meter, mark, bpm in ((6, 8), "♩.", 100), ((2, 2), "\ueca3", 75):
            self.write_midi_score(*meter)
            self.assertIn(f"about {mark} = {bpm}", self.show(take))
            self.assertIn(f"{mark} = {bpm}", self.browser.each(".pace", "e.textContent"))
            axis = self.browser.each("#tempo [text-anchor=end]", "+e.textContent")
            self.assertTrue(min(axis) <= bpm <= max(axis) < 150, axis)
        self.assertIn("minims", self.browser.text("#tempo h2"))

    def test_in_a_midi_score_a_held_note_is_no_stop_but_a_silence_is(self):
        self.write_midi_score()
        sounds = [tone(pitch, NOTE_S) for pitch in TUNE]
        sounds[15] = tone(TUNE[15], 2, fading=0) + tone(None, 0.3)
        sounds[31] += tone(None, 1.9)
        with wave.open(str(self.folder / "take.wav"), "wb") as take:
            take.setparams((1, 2, RATE, 0, "NONE", ""))
            take.writeframes(b"".join(sounds))
        self.assertIn("You stopped in bar 8.", self.show(self.folder / "take.wav"))

    def test_another_key_and_a_drift_are_no_wrong_notes(self):
        summary = self.show(self.record([pitch - 2 - i / 100 for i, pitch in enumerate(TUNE)]))
        self.assertIn("2 semitones below", summary)
        self.assertRegex(summary, r"drifted [23]\d cents flat")
        self.assertEqual(self.bars_with(":is(.cents, .ring)"), [])

    def test_a_phone_has_shorter_lines_with_the_same_marks(self):
        self.addCleanup(self.browser.resize, "laptop")
        self.browser.resize("laptop")
        self.show(self.record([pitch + (i == 7) for i, pitch in enumerate(TUNE)]))
        n_lines = len(self.browser.each(".system", "1"))
        self.browser.resize("phone")
        wait_for(lambda: len(self.browser.each(".system", "1")) > n_lines)
        self.assertEqual(self.bars_with(".wrong"), [3])
        self.assertEqual(self.browser.each("html", "e.scrollWidth - e.clientWidth"), [0])

    def test_one_part_of_a_duet_is_named_and_the_other_not_accused(self):
        low = [random.Random(i).choice((43, 46, 49, 54)) for i in range(len(TUNE))]
        bars = [[scores.notes(*t[i : i + 3]) for i in range(0, len(t), 3)] for t in (low, TUNE)]
        self.score = self.folder / "duet.xml"
        self.score.write_text(scores.musicxml({"Cello": bars[0], "<b>Oboe": bars[1]}))
        summary = self.show(self.record(TUNE))
        self.assertIn("Only part 2 (<b>Oboe) was heard", summary)
        self.assertIn("48 of 48 notes", summary)

    def test_a_take_of_midi_has_verdicts_and_earlier_takes_but_no_sound(self):
        take, earlier = self.folder / "take.mid", self.folder / "earlier.txt"
        played = [(480 * i, 480 * i + 400, pitch + (i == 10)) for i, pitch in enumerate(TUNE)]
        take.write_bytes(scores.midi(played))
        self.run_program("learn", take, "--rehearsals", earlier)
        self.show(take, "--rehearsals", earlier)
        self.assertEqual(self.bars_with(":is(.wrong, .missed)"), [4])
        self.assertIn("as fast as before", self.browser.text("#summary"))
        self.assertEqual(len(self.browser.each(".chart .earlier", "1")), 1)
        self.assertEqual(self.browser.each("audio, #tuning", "e.hidden"), [True, True])

    def test_silence_has_no_report(self):
        done = self.run_program("align", self.record([None]), "--report", self.folder / "none.html")
        self.assertEqual(done.returncode, 1)
        self.assertIn("take.wav: this music was not heard", done.stderr)
        self.assertEqual(list(self.folder.glob("*none.html*")), [])


class OnTheStand(LiveTest):
    def test_a_rehearsal_offers_the_report_on_a_run(self):
        take = TUNE[:24]
        take[13] += 1
        write_take(self.folder / "take.wav", take, 0.3, before_s=1, after_s=60)
        temporary = self.folder / "temporary"
        temporary.mkdir()
        browser = self.enterContext(Browser())
        os.environ |= {"TMPDIR": str(temporary), "XDG_DATA_HOME": str(self.folder)}
        self.addCleanup(os.environ.pop, "TMPDIR")
        options = "--input", self.folder / "take.wav"
        live = Live(self.folder / "log", write_score(self.folder), *options, command="rehearse")
        self.addCleanup(live.stop)
        wait_for(lambda: live.status()["n_reports"])
        self.assertEqual(list(temporary.iterdir()), [])

        browser.open_stand(live)
        browser.get(wait_for(lambda: browser.each("#report", "e.href")[0]))
        self.assertRegex(browser.text("#summary"), r"from bar 1 to bar 8.* 1 wrong note, in bar 5")
        self.assertGreater(wait_for(lambda: browser.each("audio", "e.duration")[0]), 7)


if __name__ == "__main__":
    unittest.main()
