"""The stand in Chromium: what it shows while a synthetic take is played, and its controls."""

import random
import subprocess
import threading
import unittest
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import groupby, pairwise

from browser import SIZES, Browser, Network
from live import LiveTest, wait_for, write_take
from scores import BACKWARD, FORWARD, musicxml, note, notes, words
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

MARKUP = '<img src=x onerror="document.title=1"></svg>&amp;'
ORDER = [*range(1, 15), *range(3, 23), *range(1, 5)]  # A repeat, and a D.C. al Fine
NOTE_S = 0.2
SOUNDFONT = "/usr/share/sounds/sf2/TimGM6mb.sf2"

# Notes each change of the marks: the bar, the bars in sight, the half, and the notes that sound.
WATCH = """
window.seen = [];
const all = (selector) => [...document.querySelectorAll(selector)];
const inSight = (e) => (({top, bottom}) => top >= 0 && bottom <= innerHeight)(
  e.getBoundingClientRect());
new MutationObserver(() => all("[aria-current]").forEach((bar) => seen.push({
  state: document.body.dataset.state,
  bar: Number(bar.dataset.bar),
  sight: all("[data-bar]").filter(inSight).map((e) => Number(e.dataset.bar)),
  half: all(".half").indexOf(bar.closest(".half")),
  notes: all(".sounding").map((e) => Number(e.closest("[data-bar]").dataset.bar)),
}))).observe(document.querySelector("main"), {subtree: true, attributes: true, childList: true});
"""

# The number of each bar whose middle is not cut off or covered.
UNCOVERED = (
    "[data-bar] > .box",
    """((r) => document.elementFromPoint(r.x + r.width / 2, r.y + r.height / 2))(
      e.getBoundingClientRect())?.closest("[data-bar]") === e.parentNode
      && Number(e.parentNode.dataset.bar)""",
)


def tune(seed, n_bars):
    dice = random.Random(seed)
    return [dice.sample(range(low, low + 7), 3) for low in [60, 67, 74] * n_bars][:n_bars]


def minuet():
    bars = [notes(*bar) for bar in tune(1, 22)]
    bars[0] = words("Vivo", f'tempo="{60 / NOTE_S}"') + bars[0]
    bars[2], bars[13] = FORWARD + bars[2], bars[13] + BACKWARD
    bars[3] += words("Fine", 'fine="yes"')
    bars[21] += words("D.C. al Fine", 'dacapo="yes"')
    return musicxml({"Piano": bars}, "Minuet")


def duet():
    upper, lower = ([notes(*bar) for bar in tune(seed, 60)] for seed in (2, 3))
    upper[0] = words(MARKUP) + note(72, MARKUP) + notes(74, 76)
    return musicxml({MARKUP: upper, "Viola": lower}, MARKUP, first_number=101)


class Page(LiveTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.browser = cls.enterClassContext(Browser())

    def setUp(self):
        self.minuet, self.duet = self.write("a.xml", minuet()), self.write("b.xml", duet())
        self.browser.get("about:blank")
        self.browser.get_log("browser")
        self.browser.resize("tablet")

    def open(self, *arguments):
        live = self.start(*arguments)
        self.addCleanup(self.browser.execute_script, "localStorage.clear()")
        self.browser.open_stand(live)
        return live

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def test_the_present_and_the_next_bar_stay_in_sight_through_a_take(self):
        bars, take, browser = tune(1, 22), self.folder / "take.wav", self.browser
        write_take(take, [pitch for bar in ORDER for pitch in bars[bar - 1]], NOTE_S, 5, 60)
        browser.resize("phone-sideways")
        live = self.start(self.minuet, self.duet, "--input", take)
        self.addCleanup(browser.execute_script, "localStorage.clear()")
        browser.get(f"http://stand.test:{live.port}/stand.css?{live.query}")
        browser.execute_script("localStorage['collaparte-stand'] = '{\"zoom\": 200}'")
        browser.open_stand(live)
        browser.execute_script(WATCH)
        self.assertFalse(browser.execute_script("return isSecureContext"))
        self.assertIn("keep this screen awake", browser.text("#notice"))
        wait_for(lambda: browser.text("#state") == "Following")
        self.assertEqual(browser.text("#hearing"), "Input")
        wait_for(lambda: browser.text("#state") == "Finished")

        seen = [each for each in browser.execute_script("return seen") if each["notes"]]
        runs = [list(run) for _, run in groupby(seen, lambda each: each["bar"])]
        order = ORDER[-len(runs) :]  # A slow machine may open the page late
        self.assertGreater(len(runs), 30)
        self.assertEqual([run[0]["bar"] for run in runs], order)
        for run, following in zip(runs, [*order[1:], 101], strict=True):
            for each in run:
                self.assertLessEqual({each["bar"], following}, set(each["sight"]), each)
                self.assertEqual(each["notes"], [each["bar"]])
                self.assertEqual(each["half"], run[0]["half"])
        self.assertGreater(len({tuple(each["sight"]) for each in seen}), 5)
        wait_for(lambda: browser.text("#hearing") == "No sound")
        self.assertEqual(browser.get_log("browser"), [])

    def test_the_key_is_shown_and_the_page_stays_still_in_a_search(self):
        take, dice = self.folder / "take.wav", random.Random(4)
        strange = [dice.choice([41, 47, 52, 87, 93]) for _ in range(60)]
        write_take(
            take, [pitch + 2 for bar in tune(1, 8) for pitch in bar] + strange, NOTE_S, 2, 60
        )
        self.open(self.minuet, "--input", take)
        wait_for(lambda: self.browser.text("#key") == "+2 semitones")
        self.browser.execute_script(WATCH)
        wait_for(lambda: self.browser.text("#state") == "Searching…")
        for _ in range(50):
            self.browser.marked_bar()
        seen = self.browser.execute_script("return seen")
        self.assertEqual([each for each in seen if each["state"] == "searching"], [])

    def test_taps_drags_buttons_and_keys(self):
        live, browser = self.open(self.minuet, self.duet), self.browser
        box = {bar: browser.find(f"[data-bar='{bar}'] .box") for bar in (5, 6, 9)}
        ActionChains(browser).click(box[6]).perform()
        wait_for(lambda: browser.marked_bar() == 6)
        self.assertEqual(live.status()["quarter"], 15)

        ActionChains(browser).drag_and_drop(box[9], box[5]).perform()
        wait_for(lambda: browser.bars(".looped") == [5, 6, 7, 8, 9])
        self.assertEqual(live.status()["loop"], [12, 27])
        browser.find("#unloop").click()
        wait_for(lambda: not browser.bars(".looped"))

        self.press(Keys.SPACE)
        wait_for(lambda: browser.text("#state") == "On hold")
        browser.find("#hold").click()
        wait_for(lambda: browser.text("#state") == "Ready")

        browser.find("#more").click()
        browser.find("#bar").send_keys("99", Keys.ENTER)
        wait_for(lambda: "99" in browser.text("#notice"))
        self.press(Keys.HOME)
        wait_for(lambda: browser.marked_bar() == 1)

    def test_the_mark_goes_with_an_introduction_at_the_tempo_and_volume_that_are_set(self):
        rest = "<note><rest/><duration>3</duration></note>"
        parts = {"Voice": [rest] * 8 + [notes(72, 74, 76)], "Piano": [notes(48, 52, 55)] * 9}
        song = self.write("song.xml", musicxml(parts))
        self.open(song, "--follow", "Voice", "--soundfont", SOUNDFONT)
        for button, value, text in ("faster", "tempo", "105%"), ("softer", "volume", "−3 dB"):
            self.browser.find(f"#{button}").click()
            wait_for(lambda value=value, text=text: self.browser.text(f"#{value}") == text)
        self.browser.find("#start").click()
        # Until the start takes effect, the mark waits at the entry, in bar 9.
        wait_for(lambda: self.browser.marked_bar() in range(2, 9))
        self.assertEqual(self.browser.text("#state"), "Accompanying")

    def test_a_count_in_is_shown_beat_by_beat_and_ends_when_nobody_plays(self):
        song = musicxml({"Voice": [notes(72, 74, 76)] * 4, "Piano": [notes(48, 52, 55)] * 4})
        self.open(self.write("song.xml", song), "--follow", "Voice", "--count-in", "1")
        wait_for(lambda: self.browser.text("#state") == "Ready")
        self.browser.execute_script(
            """window.said = [];
            const state = document.getElementById("state");
            new MutationObserver(() => said.push(state.textContent))
              .observe(state, {childList: true});"""
        )
        self.browser.find("#start").click()
        expected = ["Count 1", "Count 2", "Count 3", "Ready"]
        wait_for(lambda: self.browser.execute_script("return said")[-4:] == expected)

    def test_parts_pieces_zoom_and_the_pedal(self):
        self.open(self.minuet, self.duet)
        browser = self.browser
        Select(browser.find("#piece")).select_by_index(1)
        wait_for(lambda: browser.marked_bar() == 101)
        self.assertEqual([browser.title, browser.text("h1")], [MARKUP] * 2)
        self.assertEqual(browser.text("main").count(MARKUP), 3)
        self.assertEqual(browser.each("#part option", "e.text"), ["Whole score", MARKUP, "Viola"])
        self.assertEqual(browser.each("img", "1"), [])

        first = browser.bars()
        self.press(Keys.PAGE_DOWN)
        self.assertEqual(browser.bars()[0], max(first) + 1)  # The top half has been turned
        self.assertEqual(browser.bars()[-1], max(first))
        self.press(Keys.ARROW_LEFT)
        self.assertEqual(browser.bars(), first)

        self.press("+", "+", "+")
        wait_for(lambda: 0 < len(browser.bars()) < len(first))
        browser.find("#more").click()
        Select(browser.find("#part")).select_by_visible_text("Viola")
        wait_for(lambda: len(browser.each("[aria-current] > .staff", "1")) == 1)
        self.assertNotIn(MARKUP, browser.text("main"))
        browser.refresh()
        wait_for(lambda: len(browser.each("[aria-current] > .staff", "1")) == 1)
        self.assertTrue(browser.each("#notice", "e.hidden")[0])  # Of staying awake, said once

    def test_the_part_that_is_played_is_chosen_apart_from_the_one_that_is_shown(self):
        live = self.open(self.duet, "--follow", "1", "--soundfont", SOUNDFONT)
        browser = self.browser
        for command in "goto 105", "tempo 80%", "volume -6":
            live.ask("/command", command)
        wait_for(lambda: browser.marked_bar() == 105)
        self.assertEqual(browser.text("#follow :checked"), MARKUP)
        Select(browser.find("#follow")).select_by_visible_text("Viola")
        now = wait_for(lambda: (now := live.status())["follow"] == [2] and now["seconds"] and now)
        self.assertEqual([now["bar"], now["tempo_percent"], now["volume_db"]], [105, 80, -6])
        wait_for(lambda: browser.text("#follow :checked") == "Viola")
        self.assertEqual(browser.text("#part :checked"), "Whole score")
        status, answer = live.ask("/command", "follow Tuba")
        self.assertTrue(status == 400 and "Viola" in answer, answer)

    def test_both_ways_are_in_sight_at_a_repeat_that_may_be_left_out(self):
        bars = [notes(*bar) for bar in tune(5, 90)]
        for size in "phone", "phone-sideways":
            self.browser.resize(size)
            live = self.start(self.write("long.xml", musicxml({"Piano": bars})))
            self.browser.open_stand(live)
            last = max(self.browser.bars())  # Of the second page
            live.stop()
            repeated = [*bars[: last - 1], bars[last - 1] + BACKWARD, *bars[last:]]
            live = self.open(self.write("repeat.xml", musicxml({"Piano": repeated})))
            live.ask("/command", f"goto {last}")
            wait_for(lambda last=last: self.browser.marked_bar() == last)
            wait_for(lambda last=last: {1, last, last + 1} <= set(self.browser.each(*UNCOVERED)))
            live.ask("/command", "goto 3")
            wait_for(lambda: self.browser.each("#fork", "e.hidden")[0])
            live.stop()

    def test_a_keyboard_is_not_taken_for_a_dead_microphone(self):
        self.open(self.minuet)
        wait_for(lambda: self.browser.text("#hearing") == "No sound")
        keyboard = ["jack_midiseq", "keys", "48000", "0", "60", "8000"]
        self.addCleanup(self.enterContext(subprocess.Popen(keyboard)).terminate)
        connect = ["jack_connect", "keys:out", "collaparte:midi_in"]
        wait_for(lambda: subprocess.run(connect, capture_output=True, check=False).returncode == 0)
        wait_for(lambda: self.browser.text("#hearing") == "MIDI")
        wait_for(lambda: self.browser.each("#level", "e.value")[0] > -40)

    def test_the_start_of_a_loop_is_in_sight_at_its_end(self):
        self.browser.resize("phone")
        live = self.open(self.duet)
        live.ask("/command", "loop 102-150")
        live.ask("/command", "goto 150")
        wait_for(lambda: self.browser.marked_bar() == 150 and 102 in self.browser.bars())

    def test_every_size_has_the_music_and_large_controls_within_it(self):
        live = self.open(self.duet)
        for command in "loop 102-150", "hold":  # The longest labels
            live.ask("/command", command)
        wait_for(lambda: self.browser.text("#hold") == "Resume")
        self.browser.each("#report", "e.hidden = false")
        for size, (width, height) in SIZES.items():
            self.browser.resize(size)
            shape = "e.viewBox.baseVal.width / e.viewBox.baseVal.height"
            error = f"Math.abs({shape} * e.clientHeight / e.clientWidth - 1)"
            wait_for(lambda error=error: max(self.browser.each(".half > svg", error)) < 0.05)
            for box in self.browser.each("footer :is(button, select)", "e.getBoundingClientRect()"):
                if box["width"]:
                    self.assertGreaterEqual(min(box["width"], box["height"]), 44, size)
                    self.assertTrue(box["right"] <= width and box["bottom"] <= height, size)
            spills = self.browser.each("header, nav, nav > *", "e.scrollWidth > e.clientWidth")
            self.assertNotIn(True, spills, size)

    def test_lyrics_do_not_collide_in_a_font_that_is_wider_than_times(self):
        bar = "".join(note(72, word) for word in ("mein", "schweres", "Loos"))
        self.open(self.write("song.xml", musicxml({"Voice": [bar] * 12})))
        self.browser.each(".engraving svg", "e.setAttribute('font-family', 'DejaVu Serif')")
        boxes = self.browser.each(".verse text", "e.getBoundingClientRect()")
        gaps = [b["left"] - a["right"] for a, b in pairwise(boxes) if a["left"] < b["left"]]
        self.assertGreater(min(gaps), 0)

    def test_a_stand_that_loses_the_network_comes_back_at_the_right_place(self):
        live = self.start(self.duet)
        network = Network(live.port)
        self.addCleanup(network.server.close)
        self.browser.open_stand(live, network.port)
        network.is_up = False
        wait_for(lambda: self.browser.text("#state") == "No connection")
        live.ask("/command", "goto 158")
        network.is_up = True
        wait_for(lambda: self.browser.marked_bar() == 158)

    def test_another_sites_page_can_do_nothing_even_with_the_token(self):
        live = self.start(self.minuet)
        files = partial(SimpleHTTPRequestHandler, directory=self.folder)
        site = self.enterContext(ThreadingHTTPServer(("127.0.0.1", 0), files))
        threading.Thread(target=site.serve_forever, daemon=True).start()
        self.addCleanup(site.shutdown)
        self.browser.get(f"http://other.test:{site.server_port}/")
        outcomes = self.browser.execute_script(
            """const [host, query] = arguments;
            const tries = [
              fetch(`${host}/pieces?${query}`),
              fetch(`${host}/command?${query}`, {method: "POST", mode: "no-cors", body: "hold"}),
            ];
            return Promise.allSettled(tries).then((all) => all.map((each) => each.status));""",
            f"http://stand.test:{live.port}",
            live.query,
        )
        self.assertEqual(outcomes, ["rejected"] * 2)
        live.ask("/command", "goto 2")
        self.assertFalse(wait_for(lambda: (now := live.status())["bar"] == 2 and now)["is_held"])


unittest.main()
